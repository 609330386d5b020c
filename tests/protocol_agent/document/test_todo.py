from dataclasses import replace

import pytest

from protocol_agent.document import guidelines, todo
from protocol_agent.document.checklist import Status, coverage
from protocol_agent.document.facts import Facts
from protocol_agent.document.topics import board
from protocol_agent.domain.stages import STAGES
from tests.protocol_agent.document.studies import STUDIES, answered, changed, study

TRIAL = study("randomised")


def open_keys(facts):
    return {item.key for item in todo.open_items(facts)}


def proposed(facts, key):
    return [str(option) for item in todo.items(facts) if item.key == key for option in item.options]


def statuses(facts, prose=None):
    return {row.number: row.status for row in coverage(facts, prose)}


@pytest.mark.parametrize("kind", STUDIES)
def test_six_confirmed_stages_leave_the_facts_of_the_world_open_with_nothing_proposed(kind):
    items = {item.key: item for item in todo.open_items(study(kind))}
    for key in ("investigator", "ethics_approval", "registration", "funding", "conflicts", "references", "sites"):
        assert (items[key].kind, items[key].options) == ("blank", ())


@pytest.mark.parametrize("answer", ["", " \u200b\n", "Grant [TO COMPLETE: number]", "编号【待填写：编号】"])
def test_an_answer_that_is_empty_or_holds_a_blank_settles_nothing(answer):
    assert "funding" in open_keys(replace(TRIAL, answers={"funding": answer}))


def test_what_the_design_says_in_words_is_not_asked_again():
    fields = {f"study_design.{name}" for name in ("blinding", "framework", "allocation_ratio")}
    bare = replace(TRIAL, stages={**TRIAL.stages, "study_design": {"study_type": "RCT"}})
    assert fields <= open_keys(bare)
    worded = changed(bare, "study_design", design_features=["Double-blind", "Superiority", "Randomised 1:1"])
    assert not fields & open_keys(worded)


@pytest.mark.parametrize(
    ("facts", "method"),
    [
        (TRIAL, "linear regression"),
        (changed(TRIAL, "study_design", allocation_unit="cluster"), "random effect for cluster"),
        (changed(TRIAL, "study_design", design_features=["Crossover"]), "within participants"),
        (study("interventional"), "allows for the two stages"),
        (study("cross_sectional"), "exact confidence interval"),
        (study("cohort"), "risk ratio"),
        (study("case_control"), "Logistic regression"),
        (changed(study("case_control"), "study_design", design_features=["Matched on age"]), "Conditional logistic"),
        (study("diagnostic"), "Sensitivity, specificity"),
    ],
)
def test_the_one_analysis_proposed_fits_the_design(facts, method):
    [wording] = proposed(facts, "analysis")
    assert method in wording


@pytest.mark.parametrize(("framework", "start"), [("non_inferiority", "Non-inf"), ("equivalence", "Equiv")])
def test_a_margin_brings_its_rule_and_its_justification(framework, start):
    facts = changed(TRIAL, "study_design", framework=framework)
    [wording] = proposed(facts, "margin_rule")
    assert wording.startswith(start)
    assert open_keys(facts) - open_keys(TRIAL) == {"margin_rule", "margin_justification"}


def test_the_question_about_abbreviations_names_them():
    [item] = [item for item in todo.open_items(study("cohort")) if item.key == "abbreviations"]
    assert str(item.question).endswith(": PPI.")


def test_a_waiver_of_consent_is_never_proposed_for_a_trial():
    assert "waiver" in str(proposed(study("cohort"), "consent"))
    assert "waiver" not in str(proposed(TRIAL, "consent"))


def test_every_guideline_item_rests_on_keys_that_exist():
    known = {*todo.CATALOGUE, *(topic.key for topic in board.TOPICS), *(f"stage.{code}" for code in STAGES)}
    items = [item for one in (guidelines.SPIRIT, guidelines.STROBE, guidelines.STARD) for item in one.requirements]
    assert {key for item in items for key in item.needs} - known == set()


@pytest.mark.parametrize(("kind", "name"), [("randomised", "SPIRIT"), ("cohort", "STROBE"), ("diagnostic", "STARD")])
def test_the_guideline_fits_the_study(kind, name):
    assert coverage(study(kind))[0].guideline.startswith(name)


def test_six_stages_fill_few_of_the_34_items_and_the_answers_fill_the_rest():
    before = statuses(TRIAL)
    assert list(before) == [str(number) for number in range(1, 35)]
    filled = [number for number, status in before.items() if status is Status.FILLED]
    assert filled == ["1", "10", "12", "14", "16", "18", "19"]
    assert (before["15"], before["30"]) == (Status.PARTIAL, Status.BLANK)
    assert set(statuses(answered(TRIAL)).values()) == {Status.FILLED}


def test_an_empty_board_fills_no_item():
    assert set(statuses(Facts("", "en", {})).values()) == {Status.BLANK}


def test_randomisation_does_not_apply_to_one_arm():
    assert {statuses(study("interventional"))[number] for number in ("21", "22", "23")} == {Status.NOT_APPLICABLE}


def test_a_blank_in_the_prose_or_a_stage_in_review_keeps_an_item_partial():
    done = answered(TRIAL)
    assert statuses(done, {"background": "Rates are [TO COMPLETE: rate]."})["9"] is Status.PARTIAL
    assert statuses(replace(done, needs_review=["pico"]))["10"] is Status.PARTIAL
