"""Each way in which a conversation can lose its thread, against a model that misbehaves on purpose."""

import re

import pytest

from tests.protocol_agent.boards import COMPLETE, confirm, entry
from tests.scripted_model import Call, Stream

pytestmark = pytest.mark.django_db(transaction=True)  # a reply is streamed from a second thread


@pytest.fixture
def page(browser_as, pi, protocol):
    return lambda path="": browser_as(pi).get(f"/protocols/{protocol.pk}/{path}").content.decode()


def test_list_items_all_numbered_one_count_up(talk, page):
    talk.say("What are my options?", "1. Cohort\n\nCheap.\n\n1. Trial\n\nDear.\n\n1. Survey")
    assert re.findall(r'<ol(?: start="(\d)")?>', page()) == ["", "2", "3"]


def test_a_reply_brings_no_markup_or_remote_image_to_the_page(talk, page):
    talk.say("Hello", "<script>x()</script> ![a](https://example.org/a.png) [b](javascript:x())")
    shown = page().split('class="turn turn-assistant"')[1].split("</article>")[0]
    assert not re.search(r"<script|<img|href=\"javascript", shown)


@pytest.mark.parametrize(
    "quote", ["a cohort study", "randomised controlled trial", "Not an RCT", "It is a randomised controlled trial"]
)
def test_a_cohort_never_becomes_a_trial(talk, quote):
    wrong = entry("study_design.study_type", "Randomised controlled trial", quote)
    talk.say("Not an RCT. It will be a cohort study.", "I suggest a randomised controlled trial.", [wrong])
    assert talk.draft("study_design") == {"study_type": "cohort study"}


def test_invented_parameters_reach_no_draft_and_no_calculation(talk, protocol, pi):
    confirm(protocol, pi, "pico", "study_design", "endpoints")
    talk.focus("sample_size")
    call = Call("calculate_sample_size", {"design": "two-means", "inputs": {"difference": 5, "sd": 10}})
    reply = talk.say(
        "I expect a difference of 5",
        [Stream(call), "Assume an SD of 10. You need 64 per group."],
        [
            entry("sample_size.design", "two-means", "a difference of 5"),
            entry("sample_size.inputs.difference", 5, "a difference of 5"),
            entry("sample_size.inputs.sd", 10, "Assume an SD of 10"),
            entry("sample_size.inputs.sd", 10, "a difference of 5"),
            entry("sample_size.inputs.sd", 5, "a difference of 5"),
            entry("sample_size.total", 64, "64 per group"),
        ],
    )
    stage = talk.board["stages"]["sample_size"]
    assert (stage["draft"], stage["ready"]) == ({"design": "two-means", "inputs": {"difference": 5}}, False)
    assert reply["calculation"] is None
    assert "(64) was not computed" in reply["text"]


def test_a_settled_fact_is_in_the_prompt_and_flagged_if_asked_again(talk, protocol, pi):
    confirm(protocol, pi, "pico")
    reply = talk.say("Let's go to the study design", "What is your study population?")
    assert 'Population: "Adults"' in talk.prompt
    assert reply["notes"] == ["You need not answer that again. The board has it, under Population: Adults"]


def test_the_endpoints_talk_does_not_drift_to_the_sample_size(talk):
    talk.focus("endpoints")
    reply = talk.say("I am unsure what to measure", "Let's move on to the sample size. You need 200 patients.")
    assert reply["notes"] == ["The chat stays with “Endpoints” until you choose to move on."]
    assert "(200) was not computed" in reply["text"]
    assert (talk.board["focus"], talk.say("Pain, perhaps")["stage"]) == ("endpoints", "endpoints")
    assert "Current stage: Endpoints" in talk.prompt
    assert [tool["function"]["name"] for tool in talk.asked_for_replies[-1].body["tools"]] == ["search_methodology"]


def test_a_time_point_given_under_pico_is_not_asked_again_under_design(talk):
    talk.focus("pico")
    talk.say("The outcome is bleeding at 6 months", files=[entry("pico.outcome", "bleeding at 6 months")])
    reply = talk.say("Go to the study design", "How long will you follow them?")
    assert 'The time point is settled as "6 months"' in talk.prompt
    assert reply["notes"] == ["You need not answer that again. The board has it, under Outcome: bleeding at 6 months"]


def test_parameters_are_remembered_after_twenty_messages(talk):
    talk.focus("sample_size")
    talk.say("The SD is 12.5", files=[entry("sample_size.inputs.sd", 12.5, "SD is 12.5")])
    for n in range(10):
        talk.say(f"Why is that, point {'abcdefghij'[n]}?")
    system, *history = talk.asked_for_replies[-1].messages
    assert len(history) == 15
    assert "12.5" not in str(history)
    assert "= 12.5" in system["content"]


def test_a_finished_stage_announced_as_starting_is_corrected(talk, protocol, pi):
    confirm(protocol, pi, "pico")
    reply = talk.say("What next?", "Let's start with PICO. I have saved your design.")
    assert "PICO (Confirmed)" in talk.prompt
    assert reply["notes"] == [
        "“PICO” is already confirmed. There is no need to go over it again.",
        "The assistant cannot confirm anything. A stage is confirmed only by its button on the board.",
    ]


def test_a_correction_is_not_undone_one_message_later(talk):
    talk.focus("endpoints")
    talk.say("Follow-up is 6 months", files=[entry("endpoints.follow_up", "6 months")])
    talk.say(
        "Change the follow-up from 6 months to 12 months",
        "So follow-up is 6 months.",
        [entry("endpoints.follow_up", "12 months"), entry("endpoints.follow_up", "6 months")],
    )
    assert talk.draft("endpoints") == {"follow_up": "12 months"}
    talk.say("Thanks", "With 6 months of follow-up, go on.", [entry("endpoints.follow_up", "6 months")])
    assert talk.draft("endpoints") == {"follow_up": "12 months"}


def test_a_finished_topic_is_not_reopened(talk, protocol, pi):
    confirm(protocol, pi, "pico")
    before = talk.board
    talk.say(
        "Children would be interesting one day",
        "Then the population is children.",
        [entry("pico.population", "Children"), entry("pico.population", "children", "population is children")],
    )
    talk.say("Why does PICO matter?")
    after = talk.board
    assert after["stages"]["pico"]["alternatives"].pop("population")["value"] == "Children"
    assert (after["stages"]["pico"], after["focus"]) == (before["stages"]["pico"], before["focus"])


def test_what_is_stored_is_what_was_previewed(talk, page, browser_as, pi, protocol):
    text = "Does  <b>drug X</b> & “exercise” lower\nblood pressure in older adults?"
    talk.say(f"My question: {text}", files=[entry("scientific_question.content", text)])
    calls = len(talk.model.requests)
    reply = talk.say("确认")
    assert (reply["offers"], talk.board["stages"]["scientific_question"]["confirmed"]) == (
        [{"kind": "preview", "stage": "scientific_question"}],
        None,
    )
    assert "lower\nblood pressure" in page("stages/scientific_question/edit/")
    posted = {"do": "confirm", "revision": talk.board["revision"], "content": text.replace("\n", "\r\n")}
    browser_as(pi).post(f"/protocols/{protocol.pk}/stages/scientific_question/edit/", posted)
    assert talk.board["stages"]["scientific_question"]["confirmed"] == {"content": text}
    assert len(talk.model.requests) == calls


def test_a_size_that_differs_from_the_computed_one_is_flagged(talk, protocol, pi):
    confirm(protocol, pi, *COMPLETE)
    right = "You need 72 per group, 144 in total."
    assert talk.say("How many patients do I need?", right)["text"] == right
    assert "(150) differs from the computed one, 144 in all" in talk.say("Sure?", "You need 150 patients.")["text"]


def test_a_citation_of_nothing_is_flagged(talk):
    assert talk.say("Why blind?", "It limits bias [2].")["notes"] == [
        "No source was looked up for [2]. Check the claim yourself."
    ]


def test_a_remark_beside_the_entries_does_not_lose_them(talk):
    entry = {"path": "pico.comparison", "value": "placebo", "quote": "placebo", "confidence": 0.9}
    talk.filings.append({"reasoning": "The doctor names a comparator.", "entries": [entry]})
    assert talk.say("placebo")["filing"] == "done"
    assert talk.draft("pico") == {"comparison": "placebo"}
