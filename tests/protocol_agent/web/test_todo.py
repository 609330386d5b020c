import pytest

from tests.protocol_agent.boards import confirm
from tests.protocol_agent.web.drafts import asked, words
from tests.scripted_model import Status


def test_only_what_a_person_saved_reaches_the_document(desk, writer):
    writer.queue({"options": ["**A nurse** watches the falls.", "An independent monitor visits.", "x" * 2000]})
    item = desk.propose("monitoring")
    assert item["proposals"] == ["A nurse watches the falls.", "An independent monitor visits."]
    assert not item["answered"]
    before = words(desk.export())
    assert not any(option in before for option in (*item["options"], *item["proposals"]))
    assert desk.answer("monitoring", item["proposals"][1]).json()["answered"]
    assert "An independent monitor visits." in words(desk.export())
    assert not desk.answer("monitoring", " \u200b").json()["answered"]


def test_an_invented_number_in_a_proposal_keeps_the_item_open(desk, writer):
    writer.queue({"options": ["A monitor checks 37% of the records."]})
    [proposal] = desk.propose("monitoring")["proposals"]
    assert "37% [TO COMPLETE: check “37%”" in proposal
    assert not desk.answer("monitoring", proposal).json()["answered"]


def test_nothing_is_proposed_for_a_fact_and_no_name_goes_to_the_model(desk, writer):
    items = desk.get("todo/?page_size=200")["results"]
    assert not any(item["options"] for item in items if item["kind"] != "ask")
    for key in ("ethics_approval", "pico.inclusion"):
        assert desk.api.post(f"{desk.route}todo/{key}/propose/").json()["code"] == "fact"
    desk.answer("contact", "The duty investigator of Ward Seven")
    desk.answer("risks", "Dizziness")
    desk.propose("consent")
    [request] = writer.requests
    assert "Ward Seven" not in request.text
    assert "Dizziness" in asked(request)["study"].values()


@pytest.mark.parametrize(("fault", "reason"), [(Status(401), "API key"), ({"options": ["# "]}, "form that was asked")])
def test_when_the_model_fails_the_built_in_options_remain(desk, writer, fault, reason):
    writer.queue(fault)
    item = desk.propose("dmc")
    assert (item["proposals"], item["proposing"], len(item["options"])) == (None, False, 2)
    assert reason in item["failure"]
    assert desk.propose("dmc")["failure"] is None


def test_an_answer_is_not_overwritten_unseen_or_put_in_place_of_the_board(desk):
    seen = desk.item("funding")["revision"]
    desk.answer("funding", "None.", seen)
    assert desk.answer("funding", "A grant.", seen).json()["code"] == "stale"
    assert desk.answer("pico.inclusion", "Adults").json()["code"] == "board"
    assert desk.api.get(f"{desk.route}todo/nothing/").status_code == 404


def test_an_answer_and_prose_outlast_a_change_of_design(desk, protocol, pi, browser_as):
    desk.answer("sequence", "By computer.")
    desk.edit("allocation", "Sealed and central.")
    confirm(protocol, pi, "study_design", study_type="Cohort study", design_features=["Prospective"], details="")
    assert "By computer." not in words(desk.export())
    assert "Sealed and central." in browser_as(pi).get(f"/protocols/{protocol.pk}/document/").text
    confirm(protocol, pi, "study_design")
    assert "By computer." in words(desk.export())
    assert desk.section("allocation")["stale_because"] == []


def test_the_page_walks_on_and_the_model_starts_on_the_next_decision(desk, writer, browser_as, pi, protocol):
    browser, todo = browser_as(pi), f"/protocols/{protocol.pk}/document/todo/"
    typed = {"text": "Next year.", "revision": desk.item("period")["revision"]}
    assert browser.post(f"{todo}period/edit/", typed).url == f"{todo}involvement/edit/"
    assert desk.item("involvement")["proposing"]
    refused = browser.post(f"{todo}period/edit/", typed | {"text": "<b>This</b> year."})
    assert refused.status_code == 409
    assert "&lt;b&gt;This&lt;/b&gt; year.</textarea>" in refused.text
    browser.post(f"{todo}involvement/skip/")
    assert browser.post(f"{todo}sites/skip/").url == f"{todo}recruitment/edit/"
    assert not desk.item("sites")["answered"]
