"""Terse answers, second thoughts and confirmations in the middle of the guided interview."""

import pytest

from tests.protocol_agent.boards import confirm

QUESTION = "Whether a nap room makes night work less tiring"
PICO = ("Night nurses", "A nap room", "No nap room", "Fatigue score at 8 weeks")


def answering(interview, stage, *answers):
    interview.focus(stage)
    return [interview.say(said) for said in ("What next?", *answers)][-1]


def test_a_confirmation_between_question_and_answer_does_not_misfile_it(interview, protocol, pi):
    answering(interview, "study_design")
    confirm(protocol, pi, "scientific_question")
    interview.say("Observational")
    assert (interview.draft("study_design"), interview.draft("pico")) == ({"study_type": "Observational"}, {})


def test_a_stage_that_is_clicked_takes_the_answer(interview):
    answering(interview, "study_design")
    interview.focus("pico")
    interview.say("Night nurses")
    assert (interview.draft("study_design"), interview.draft("pico")) == ({}, {"population": "Night nurses"})


def test_a_brief_first_message_answers_the_stage_that_was_clicked(interview):
    interview.focus("topic_evaluation")
    interview.say("可行，风险是入组慢")
    assert interview.draft("topic_evaluation") == {"summary": "可行，风险是入组慢"}
    assert interview.draft("scientific_question") == {}


def test_confirm_opens_the_stage_just_completed_and_the_question_stands(interview):
    answering(interview, "scientific_question", QUESTION, *PICO)
    assert interview.say("confirm")["offers"][0] == {"kind": "preview", "stage": "pico"}
    interview.say("可以做")
    assert interview.draft("topic_evaluation") == {"summary": "可以做"}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("no wait, make it usual care", "usual care"),
        ("Sorry, Warfarin", "Warfarin"),
        ("I meant apixaban, not aspirin", "apixaban"),
        ("不对，是氯吡格雷", "氯吡格雷"),
        ("换成氯吡格雷吧", "氯吡格雷"),
        ("sorry, I don't know", "Aspirin"),
        ("sorry, what do you mean?", "Aspirin"),
        ("undo that", "Aspirin"),
    ],
)
def test_a_correction_that_names_no_field_is_about_the_last_answer(interview, said, meant):
    answering(interview, "pico", "Night nurses", "Aspirin", said)
    assert interview.draft("pico") == {"population": "Night nurses", "intervention": meant}


def test_a_number_is_corrected_and_the_new_size_told(interview):
    reply = answering(interview, "sample_size", "1", "5", "12", "sorry, 10")
    assert "The computed sample size is 128" in reply["text"]


@pytest.mark.parametrize("said", ["把握度改成90%", "把把握度改成90%", "change the power to 90%"])
def test_an_assumption_is_changed_by_its_name(interview, said):
    answering(interview, "sample_size", "1", "5", "10", said)
    assert interview.draft("sample_size")["inputs"] == {"difference": 5, "sd": 10, "power": 0.9}


def test_a_polite_request_to_move_is_no_question(interview):
    assert "cannot answer" not in interview.say("Can we skip to the sample size?")["text"]


def test_a_change_that_is_not_understood_offers_the_form_of_the_last_answer(interview):
    assert answering(interview, "pico", *PICO, "undo that")["offers"] == [{"kind": "form", "stage": "pico"}]


@pytest.mark.parametrize(("said", "kind"), [("病例对照", "病例对照"), ("sorry, cohort", "cohort")])
def test_a_second_study_type_replaces_the_first_and_is_no_endpoint(interview, said, kind):
    assert "primary endpoint" in answering(interview, "study_design", "RCT", said)["text"]
    assert (interview.draft("study_design"), interview.draft("endpoints")) == ({"study_type": kind}, {})


@pytest.mark.parametrize("said", ["yes", "ok", "嗯", "继续", "?", "先不要确认"])
def test_a_nod_neither_skips_the_question_nor_is_taken_for_one(interview, said):
    text = answering(interview, "topic_evaluation", said)["text"]
    assert ("worth doing" in text, "cannot answer" in text) == (True, False)


def test_a_skipped_question_waits_for_the_rest_of_its_stage(interview):
    assert "compared with" in answering(interview, "pico", "skip", "Aspirin")["text"]
    interview.say("Placebo")
    assert "Which patients" in interview.say("Stroke")["text"]


@pytest.mark.parametrize("said", ["same", "Same as above.", "yes", "同上", "和结局一样"])
def test_the_outcome_need_not_be_typed_again_as_the_endpoint(interview, said):
    assert "“same”" in answering(interview, "pico", *PICO, "skip", "RCT")["text"]
    interview.say(said)
    assert interview.draft("endpoints") == {"primary": [PICO[-1]]}


@pytest.mark.parametrize(
    ("said", "design"),
    [
        ("the second one", "two-proportions"),
        ("第3个", "logrank"),
        ("两组率比较", "two-proportions"),
        ("means", "two-means"),
        ("non-inferiority, proportions", "noninferiority-proportions"),
        ("paired means please", None),
        ("每组100例", None),
    ],
)
def test_a_calculation_is_chosen_in_words_or_the_reply_says_that_it_was_not(interview, said, design):
    reply = answering(interview, "sample_size", said)
    assert (interview.draft("sample_size").get("design"), "could not tell" in reply["text"]) == (design, not design)


@pytest.mark.parametrize("said", ["对照组30%，试验组20%", "control 0.3, treatment 20%"])
def test_both_rates_are_given_at_once(interview, said):
    answering(interview, "sample_size", "2", said)
    assert interview.draft("sample_size")["inputs"] == {"p0": 0.3, "p1": 0.2}


def test_what_is_missing_is_listed(interview):
    assert "Still missing: Research question" in answering(interview, "pico", "What's missing?")["text"]


@pytest.mark.parametrize(
    ("said", "endpoints"),
    [
        (
            "An RCT in obese adolescents, primary outcome BMI change at 6 months",
            {"primary": ["BMI change at 6 months"]},
        ),
        ("做脓毒症患者的队列研究，主要终点28天死亡率", {"primary": ["28天死亡率"]}),
        ("An RCT in obese adolescents, primary outcome may change", {}),
        ("Also add bleeding as a safety endpoint", {"safety": ["bleeding"]}),
        ("增加再入院率作为次要终点", {"secondary": ["再入院率"]}),
    ],
)
def test_an_endpoint_is_read_as_people_jot_it(interview, said, endpoints):
    interview.say(said)
    assert interview.draft("endpoints") == endpoints
