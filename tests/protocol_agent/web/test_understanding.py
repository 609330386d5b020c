"""The path of a message with a model: opening, intent, prompt, tools, and the filing afterwards."""

import json

import pytest

from core import jobs
from core.models import Job
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.domain.prompts import built_in_prompt
from tests.protocol_agent.boards import COMPLETE, confirm, entry
from tests.scripted_model import Call, Status, Stream

pytestmark = pytest.mark.django_db(transaction=True)  # a reply is streamed from a second thread
RICH = "做老年冠心病患者的队列研究，主要看 6 个月后的出血事件发生率"


def perform(kind, which=0):
    jobs.perform(list(Job.objects.filter(kind=kind, state="queued").order_by("pk"))[which].pk)


def test_a_novice_is_guided_to_the_question(talk):
    assert talk.say("你好")["stage"] == "scientific_question"
    assert built_in_prompt("opening_novice", "en") in talk.prompt


def test_a_rich_opening_fills_several_stages_and_asks_for_the_largest_gap(talk, pi):
    talk.route = f"/api/v1/protocols/{create_protocol(by=pi, name='T', language='zh-hans').pk}/"
    reply = talk.say(RICH)
    assert (reply["intent"], reply["stage"]) == ("multi_stage_input", "pico")
    assert built_in_prompt("opening_rich", "zh-hans") in talk.prompt
    assert "干预或暴露、对照。" in talk.prompt.split("## 本次回复")[1]
    assert talk.draft("pico")["population"] == "老年冠心病患者"
    assert talk.draft("study_design") == {"study_type": "队列研究"}
    assert "出血" in talk.draft("endpoints")["primary"][0]


def test_a_skip_goes_there_gathers_what_is_missing_and_offers_the_rest(talk):
    reply = talk.say("PICO is settled, go to the design")
    assert (reply["stage"], talk.board["focus"]) == ("study_design", "study_design")
    assert [offer["stage"] for offer in reply["offers"]] == ["scientific_question", "pico", "topic_evaluation"]
    assert built_in_prompt("gathering", "en") in talk.prompt
    assert "Missing background: Population, Outcome." in talk.prompt


@pytest.mark.parametrize(
    ("answers", "intent"), [([{"intent": "generate"}], "generate"), (["what?", {"intent": "x"}], "provide_info")]
)
def test_the_model_settles_what_the_rules_leave_open(talk, answers, intent):
    talk.intents.extend(answers)
    talk.say("ship it")
    assert [turn["intent"] for turn in talk.turns] == [intent, intent]


@pytest.mark.parametrize("text", ["先不要确认", "how do I confirm?"])
def test_a_negation_or_question_is_no_command(talk, text):
    assert (talk.say(text)["offers"], len(talk.asked_for_replies)) == ([], 1)


def test_the_prompt_holds_only_that_stages_turns(talk):
    talk.say("Hello", "First reply.")
    talk.focus("endpoints")
    talk.say("Why have one endpoint?")
    assert talk.asked_for_replies[-1].messages[1:] == [{"role": "user", "content": "Why have one endpoint?"}]


def test_filing_is_a_separate_call_over_three_turns_and_all_stages(talk):
    talk.say("Hello", "One.")
    reply = talk.say(
        "The comparator is placebo", "I propose the outcome: pain at rest.", [entry("pico.outcome", "pain at rest")]
    )
    asked = talk.model.requests[-1]
    assert asked.body["temperature"] == 0.1
    assert [turn["text"][:4] for turn in json.loads(asked.messages[1]["content"])["turns"]] == ["One.", "The ", "I pr"]
    assert all(f"- {code}." in asked.text for code in COMPLETE)
    assert talk.board["stages"]["pico"]["sources"] == {
        "comparison": {"origin": "user", "turn": 3, "quotes": ["comparator is placebo"]},
        "outcome": {"origin": "assistant", "turn": 4, "quotes": ["pain at rest"]},
    }
    assert (reply["filing"], sorted(reply["filed"])) == ("done", ["pico.comparison", "pico.outcome"])


def test_the_board_shows_quotes_and_marks_proposals(talk, browser_as, pi, protocol):
    talk.say(
        "The comparator is <i>placebo</i>",
        "Outcome: pain.",
        [entry("pico.outcome", "pain"), entry("pico.comparison", "placebo", "<i>placebo</i>")],
    )
    for path in ("board/", "stages/pico/edit/"):
        page = browser_as(pi).get(f"/protocols/{protocol.pk}/{path}").content.decode()
        assert "<q>&lt;i&gt;placebo&lt;/i&gt;</q>" in page
        assert page.count("Proposed by the assistant") == 1


def test_the_next_reply_does_not_wait_for_a_filing_and_a_late_one_loses(talk, api, route):
    for text in ("The comparator is placebo", "Change the comparator to usual care"):
        api.post(f"{route}messages/", {"text": text})
        perform("protocol.reply")
    assert [turn["state"] for turn in talk.turns] == ["done"] * 4
    talk.filings.extend({"entries": [entry("pico.comparison", value)]} for value in ("usual care", "placebo"))
    perform("protocol.file", -1)
    perform("protocol.file")
    assert talk.draft("pico") == {"comparison": "usual care"}


def test_a_late_filing_never_overwrites_a_hand_edit(talk, api, route):
    api.post(f"{route}messages/", {"text": "Change the comparator to placebo"})
    perform("protocol.reply")
    api.put(f"{route}stages/pico/draft/", {"data": {"comparison": "Sham"}, "revision": talk.board["revision"]})
    talk.filings.append({"entries": [entry("pico.comparison", "placebo")]})
    perform("protocol.file")
    assert talk.draft("pico") == {"comparison": "Sham"}


def test_a_failed_filing_is_tried_for_the_focus_alone_then_reported_and_can_be_retried(talk, api, route):
    talk.focus("pico")
    talk.filings.extend([Status(400)] * 2)
    reply = talk.say("They are night nurses")
    assert "- endpoints." in talk.model.requests[-2].text
    assert "- endpoints." not in talk.model.requests[-1].text
    assert (reply["state"], reply["filing"]) == ("done", "failed")
    assert "Not all of this could be put on the board" in reply["notes"][0]
    talk.filings.extend(
        ["rubbish", "more", {"entries": [entry("pico.population", "night nurses"), {"path": "pico.x"}]}]
    )
    assert api.post(f"{route}messages/{reply['id']}/retry/").status_code == 202
    talk.run_jobs()
    assert (talk.turns[-1]["notes"], talk.draft("pico")) == ([], {"population": "night nurses"})


def test_a_revision_in_chat_is_a_draft_until_confirmed_and_then_has_a_history(
    talk, api, route, protocol, pi, browser_as
):
    confirm(protocol, pi, *COMPLETE)
    reply = talk.say("Change the population to children", files=[entry("pico.population", "children")])
    stage = talk.board["stages"]["pico"]
    assert (reply["stage"], stage["confirmed"], stage["draft"]["population"]) == ("pico", COMPLETE["pico"], "children")
    api.post(f"{route}stages/pico/confirm/", {"data": stage["draft"], "revision": talk.board["revision"]})
    assert talk.board["stages"]["sample_size"]["status"] == "needs_review"
    assert talk.board["suggestion"]["reason"].endswith("because of a change to PICO (Population).")
    newest, _first = api.get(f"{route}stages/pico/history/").json()["results"]
    assert newest["changes"] == [{"field": "population", "removed": ["Adults"], "added": ["children"]}]
    page = browser_as(pi).get(f"/protocols/{protocol.pk}/stages/pico/history/").content.decode()
    assert "</span>Adults</del>" in page


@pytest.mark.parametrize(("do", "kept"), [("take", "adults with knee pain"), ("leave", "sore knees")])
def test_the_assistants_wording_waits_beside_the_users(talk, browser_as, pi, protocol, do, kept):
    files = [entry("pico.population", "sore knees"), entry("pico.population", "adults with knee pain")]
    talk.say("People with sore knees", "I propose: adults with knee pain.", files)
    assert talk.draft("pico") == {"population": "sore knees"}
    url = f"/protocols/{protocol.pk}/stages/pico/wording/population/2/"
    assert [browser_as(pi).post(url, {"do": do}).status_code for _ in range(2)] == [200, 409]
    assert talk.draft("pico") == {"population": kept}


def test_the_chat_computes_with_the_users_numbers(talk, browser_as, pi, protocol):
    talk.focus("sample_size")
    call = Call("calculate_sample_size", {"design": "two-means", "inputs": {"difference": 5, "sd": 10, "dropout": 0.1}})
    reply = talk.say(
        "What if the gap is 5, the spread 10, and 10% leave?", [Stream("Let me see.", call), "72 per group."]
    )
    assert (reply["text"], reply["calculation"]["total"]) == ("Let me see.\n\n72 per group.", 144)
    assert "144" in talk.asked_for_replies[-1].messages[-1]["content"]
    form = browser_as(pi).get(f"/protocols/{protocol.pk}/stages/sample_size/edit/?calculation=2").content.decode()
    assert 'name="input_sd" value="10"' in form
    assert "total" not in talk.draft("sample_size")


def test_the_chat_searches_the_library_and_cites_it(talk):
    search = Stream(Call("search_methodology", {"query": "allocation concealment"}), Call("nonsense", "{"))
    reply = talk.say("What is allocation concealment?", [search, "It hides the next assignment [1]."])
    (cited,) = reply["citations"]
    assert "conceal" in cited["passage"].lower()
    assert reply["notes"] == []


def test_a_model_that_never_stops_calling_tools_is_made_to_answer(talk):
    call = Call("search_methodology", {"query": "bias"})
    assert talk.say("What is bias?", [*[Stream(call)] * 3, "Enough."])["text"] == "Enough."
    assert "tools" not in talk.asked_for_replies[-1].body


def test_a_server_that_refuses_tools_still_replies(talk):
    assert talk.say("Hello", [Status(400), "Hello."])["text"] == "Hello."


def test_generate_says_what_is_missing_and_writes_nothing(talk, protocol, pi):
    confirm(protocol, pi, "pico", "study_design")
    reply = talk.say("Generate the protocol")
    assert "Scientific question, Topic evaluation, Endpoints, Sample size" in reply["text"]
    assert (reply["offers"][0]["kind"], talk.model.requests) == ("generate", [])


def test_confirm_names_the_stages_in_the_way(talk):
    reply = talk.say("Confirm the endpoints")
    assert [offer["stage"] for offer in reply["offers"]] == ["endpoints", "pico", "study_design"]


def test_the_assistants_own_proposal_never_moves_the_focus(talk):
    question = "In adults after surgery, does chewing gum reduce nausea?"
    talk.say(
        question, files=[{"path": "scientific_question.content", "value": question, "quote": question, "confidence": 1}]
    )
    proposal = {"path": "pico.comparison", "value": "usual care", "quote": "usual care", "confidence": 1}
    talk.say("That is fine by me", "I suggest usual care as the comparison.", files=[proposal])
    assert (talk.draft("pico")["comparison"], talk.board["focus"]) == ("usual care", "scientific_question")
