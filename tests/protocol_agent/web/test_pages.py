import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.audit import SYSTEM
from protocol_agent.actions.board import save_draft
from protocol_agent.actions.replies import Written, finish_reply
from protocol_agent.actions.turns import post_turn
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.selectors import protocols as selectors
from tests.protocol_agent.boards import COMPLETE, confirm
from tests.protocol_agent.domain.sample_size.examples import USUAL, size


@pytest.fixture
def client(browser_as, pi):
    return browser_as(pi)


@pytest.fixture
def here(protocol):
    return f"/protocols/{protocol.pk}/"


@pytest.fixture
def submit(client, protocol, here):
    def post(code, do="confirm", **typed):
        body = {"revision": selectors.board(protocol).revision, "do": do, **typed}
        response = client.post(f"{here}stages/{code}/edit/", body)
        assert response.status_code == 200
        return response.text

    return post


def test_the_list_counts_the_stages_that_stand_confirmed(client, protocol, pi):
    confirm(protocol, pi, "scientific_question", "pico", "study_design")
    confirm(protocol, pi, "pico", outcome="Stroke")
    assert "2 / 6" in client.get("/protocols/").text


def test_lists_are_typed_one_to_a_line_and_extra_keys_survive(submit, protocol, pi):
    confirm(protocol, pi, "pico", "study_design", sites=2)
    submit("study_design", study_type="Cohort", design_features=" Prospective\r\n\r\n多中心 ", details="a\r\nb")
    assert selectors.board(protocol).confirmed["study_design"] == {
        "study_type": "Cohort",
        "design_features": ["Prospective", "多中心"],
        "details": "a\nb",
        "sites": 2,
    }


def test_not_applicable_is_an_answer_and_comes_back_ticked(submit, client, here, protocol):
    submit("pico", **{**COMPLETE["pico"], "comparison": ""}, comparison_not_applicable="on")
    assert selectors.board(protocol).confirmed["pico"]["comparison"] == "Not applicable"
    assert client.get(f"{here}stages/pico/edit/").text.count(" checked") == 1


def test_each_refusal_keeps_what_was_typed(submit, protocol, pi):
    assert "at least 30 characters" in (page := submit("scientific_question", content="Too short"))
    assert "Too short</textarea>" in page
    assert 'data-open-form="pico"' in (page := submit("study_design", study_type="Cohort"))
    assert "Cohort</textarea>" in page
    confirm(protocol, pi, "pico", population="Someone else's words")
    page = submit("study_design", study_type="Cohort", revision=0)
    for kept in ("Cohort</textarea>", "Someone else&#x27;s words", 'name="revision" value="1"'):
        assert kept in page
    assert list(selectors.board(protocol).confirmed) == ["pico"]


def test_a_later_draft_is_shown_apart_and_can_be_discarded(submit, protocol, pi):
    confirm(protocol, pi, "pico")
    assert "A later draft" in submit("pico", "draft", population="Children")
    assert "A later draft" not in submit("pico", "discard")
    assert selectors.board(protocol).entries["pico"].draft == COMPLETE["pico"]


def test_the_preview_is_what_gets_confirmed(submit, protocol, pi):
    confirm(protocol, pi, "pico", "study_design", "endpoints")
    typed = {"design": "two-means", "input_difference": "５", "input_sd": "10", "input_dropout": "0.1"}
    assert "If you mean 10%, enter 0.1." in submit("sample_size", "", **{**typed, "input_dropout": "10"})
    assert '"result-total">144<' in submit("sample_size", "", **typed)
    assert selectors.board(protocol).entries["sample_size"].draft == {}
    submit("sample_size", **typed)
    stored = selectors.board(protocol).confirmed["sample_size"]
    assert (stored["total"], stored["inputs"]) == (144, COMPLETE["sample_size"]["inputs"])
    submit("sample_size", design="external", total="200", source="Our statistician", input_sd="10")
    external = {"design": "external", "total": 200, "source": "Our statistician"}
    assert selectors.board(protocol).confirmed["sample_size"] == external


def test_each_shape_of_result_is_confirmed_through_the_form(submit, protocol, pi):
    confirm(protocol, pi, "pico", "study_design", "endpoints")
    for design in ("anova", "logrank-accrual", "cluster-proportions", "diagnostic", "simon"):
        typed = {f"input_{name}": value for name, value in USUAL[design].items()}
        card = submit("sample_size", design=design, input_dropout="0.1", **typed)
        total = size(design, dropout=0.1).total
        assert selectors.board(protocol).confirmed["sample_size"]["total"] == total
        for shown in (f'"result-total">{total}<', "Before dropout", "As planned", "<figure", DESIGNS[design].reference):
            assert shown in card


def test_the_form_says_why_a_design_is_not_offered(client, here):
    page = client.get(f"{here}stages/sample_size/edit/").text
    assert "<strong>A crossover trial</strong>: the variation within a subject" in page


@pytest.mark.parametrize("design", ["two-means", "unknown", "external", ""])
def test_any_sample_size_draft_from_the_api_opens(client, here, protocol, pi, design):
    data = {"design": design, "inputs": {"sd": [1], "sides": {}, "other": None}, "total": 5, "sensitivity": 3}
    save_draft(protocol, by=pi, stage="sample_size", data=data, revision=0)
    assert [client.get(here + part).status_code for part in ("", "stages/sample_size/edit/")] == [200, 200]


def test_a_persons_text_stays_text_and_a_reply_is_markdown(client, here, protocol, pi):
    confirm(protocol, pi, "pico", population="<i>Adults</i>")
    _, reply = post_turn(protocol, by=pi, text="**mine** <i>too</i>")
    finish_reply(protocol, by=SYSTEM, reply=reply, written=Written("**theirs** <i>too</i>", by_model=True))
    page = client.get(here).text
    assert "**mine** &lt;i&gt;" in page
    assert "<strong>theirs</strong>" in page
    assert "<i>" not in page


def test_a_viewer_reads_the_same_page_and_a_stranger_nothing(browser_as, make_user, here, protocol, pi):
    confirm(protocol, pi, "pico")
    _, reply = post_turn(protocol, by=pi, text="Hello")
    viewer, stranger = browser_as(make_user("v", member_of=protocol), "zh-hans"), browser_as(make_user("s"))
    page = viewer.get(here).text
    assert "安慰剂" in page
    assert "<textarea" not in page
    assert "/edit/" not in page
    for part in ("", "board/", "stages/pico/", "turns/from/1/", "export.docx"):
        assert [who.get(here + part).status_code for who in (viewer, stranger)] == [200, 404]
    for part in ("focus/", "turns/", f"turns/{reply.pk}/retry/", "stages/pico/edit/"):
        assert [who.post(here + part, {"stage": "pico"}).status_code for who in (viewer, stranger)] == [403, 404]


def test_a_long_conversation_costs_no_more_queries(client, here, protocol, pi):
    def queries():
        with CaptureQueriesContext(connection) as made:
            page = client.get(here).text
        return len(made), page

    post_turn(protocol, by=pi, text="The very first")
    few, _ = queries()
    for _ in range(30):
        post_turn(protocol, by=pi, text="More")
    many, page = queries()
    assert many == few
    assert "The very first" not in page
    assert "The very first" in client.get(f"{here}?all").text
