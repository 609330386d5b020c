import pytest

from tests.cra_agent.judge.conftest import ADULTS, DOSE, NOTES, SOFT, load, read
from tests.cra_agent.web.limited import limit
from tests.scripted_model import Status

pytestmark = pytest.mark.django_db
SWALLOW = "(2) Able to swallow tablets."
CEILING = {"id": "ceiling", "template": "dose", "field": "dose", "inputs": {"maximum": 20}}


@pytest.fixture
def mapped(api, upload_protocol):
    load(api, "Fell.")
    upload_protocol()
    read(api, "requirements")
    return {line["passage"]: line["id"] for line in lines(api)}


def lines(api, **query):
    return api.get("requirements/", **query).json()["results"]


def covers(api):
    return {line["passage"]: line["cover"] for line in lines(api)}


def change(api, number, **body):
    return api.client.patch(f"{api.root}requirements/{number}/", body)


def test_with_no_model_code_finds_the_criteria_and_duties_once(mapped, api, page):
    assert covers(api) == dict.fromkeys([ADULTS, SWALLOW, DOSE], "uncovered")
    change(api, mapped[SWALLOW], mark="dismissed")
    assert read(api, "requirements")["added"] == 0
    assert (ADULTS in page("coverage/"), SWALLOW in page("coverage/")) == (True, False)


def test_the_model_adds_only_what_the_protocol_says(mapped, api, model):
    model.queue({"requirements": ["each note says what treatment", "Visits are weekly.", DOSE, ""]})
    assert read(api, "requirements")["added"] == 1
    assert [(line["passage"], line["origin"]) for line in lines(api)][2:] == [(DOSE, "code"), (NOTES, "model")]


def test_what_code_found_stays_when_the_model_fails(api, model, upload_protocol):
    upload_protocol()
    model.respond = Status(500)
    assert (read(api, "requirements")["state"], len(lines(api))) == ("failed", 3)


def test_a_requirement_is_covered_only_while_an_approved_rule_quotes_it(mapped, api, api_for):
    api_for("data_manager").post("rules/", CEILING | {"source": {"passage": DOSE.upper()}})
    assert covers(api)[DOSE] == "uncovered"
    api.post("rules/ceiling/versions/1/approve/")
    assert [line["passage"] for line in lines(api, cover="covered")] == [DOSE]
    assert change(api, mapped[DOSE], rules=[]).json()["cover"] == "uncovered"
    assert change(api, mapped[DOSE], rules=["ceiling"]).json()["cover"] == "covered"
    api.post("rules/ceiling/versions/1/retire/")
    assert covers(api)[DOSE] == "uncovered"


@pytest.mark.parametrize("rule", [{"id": "age", "template": "eligibility_age", "inputs": {"minimum": 18}}, SOFT])
def test_a_rule_that_cannot_be_evaluated_covers_nothing(mapped, api, page, rule):
    assert api.post("rules/", rule | {"source": {"passage": ADULTS}}).status_code == 201
    assert (covers(api)[ADULTS], "Cannot be evaluated" in page("coverage/")) == ("uncovered", True)


def test_a_person_marks_and_links_on_the_page(mapped, api, api_for, study, pi, browser_as, page):
    api.post("rules/", CEILING)
    for passage, body in (
        (ADULTS, {"mark": "manual"}),
        (SWALLOW, {"mark": "not_collected"}),
        (DOSE, {"rules": "ceiling"}),
    ):
        browser_as(pi).post(f"/studies/{study.pk}/coverage/{mapped[passage]}/", body)
    assert list(covers(api).values()) == ["manual", "not_collected", "covered"]
    assert [change(api, mapped[DOSE], **body).status_code for body in ({"mark": "covered"}, {"rules": ["no"]})] == [
        400
    ] * 2
    assert change(api_for("coordinator"), mapped[DOSE], mark="manual").status_code == 403
    assert "Write a rule for it" in page(f"coverage/{mapped[DOSE]}/")
    assert DOSE in page(f"rules/new/dose/?requirement={mapped[DOSE]}")


def test_a_person_adds_requirements_with_or_without_a_protocol(api, upload_protocol, study, pi, browser_as):
    browser_as(pi).post(f"/studies/{study.pk}/coverage/", {"passage": "Visits are weekly.", "page": 4})
    assert [(line["page"], line["in_protocol"]) for line in lines(api)] == [(4, None)]
    upload_protocol()
    assert api.post("requirements/", {"passage": NOTES}).json()["heading"].endswith("Treatment")
    assert [line["in_protocol"] for line in lines(api)] == [True, False]
    assert [api.post("requirements/", {"passage": text}).status_code for text in (NOTES, "...", "x" * 2001)] == [
        400
    ] * 3


def test_a_full_map_says_so(api, upload_protocol, monkeypatch):
    monkeypatch.setattr("cra_agent.actions.requirements.MOST_REQUIREMENTS", 2)
    upload_protocol()
    assert ("at most" in read(api, "requirements")["problem"], len(lines(api))) == (True, 2)


def test_a_blinded_member_neither_sees_nor_unlinks_a_hidden_rule(mapped, api, api_for, study, pi):
    api.post("rules/", CEILING | {"when": "[arm] = '1'"})
    change(api, mapped[DOSE], rules=["ceiling"])
    member = api_for("data_manager")
    limit(study, pi, study.memberships.get(role="data_manager").user, blinded=True)
    line = change(member, mapped[DOSE], rules=[]).json()
    assert (line["cover"], line["rules"]) == ("covered", [])
