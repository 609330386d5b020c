from dataclasses import replace

import pytest

from core.documents.blocks import Figure, Flow, Items, Table, plain
from protocol_agent.document import todo
from protocol_agent.document.outline import outline
from protocol_agent.domain.sample_size.describe import justification
from protocol_agent.domain.stage_data import with_defaults
from tests.protocol_agent.document.reading import block_of, protocol, section, words
from tests.protocol_agent.document.studies import LANGUAGES, STUDIES, answered, changed, study

TRIAL = study("randomised")


def boxes(facts):
    return [[plain(box) for box in step] for step in block_of(facts, "flow", Flow).steps]


def test_a_trial_has_the_chapters_of_ich_m11_in_their_order():
    assert [found.code for found in outline(TRIAL) if found.level == 1] == [
        *("summary", "introduction", "aims", "study_design", "participants", "treatment", "withdrawal", "assessments"),
        *("safety", "statistics", "oversight", "administration", "abbreviations", "references"),
    ]


@pytest.mark.parametrize(
    ("kind", "has", "lacks"),
    [
        ("randomised", "allocation blinding estimand schedule", "exposure bias index_test"),
        ("interventional", "intervention estimand safety", "allocation exposure"),
        ("cohort", "exposure confounding bias follow_up", "treatment estimand schedule safety withdrawal"),
        ("case_control", "cases_controls exposure confounding", "treatment follow_up schedule"),
        ("cross_sectional", "bias recruitment", "treatment confounding follow_up"),
        ("diagnostic", "index_test reference_standard reading", "treatment exposure follow_up"),
    ],
)
def test_the_kind_of_study_decides_the_sections(kind, has, lacks):
    codes = {found.code for found in outline(study(kind))}
    assert codes & {*has.split(), *lacks.split()} == set(has.split())


@pytest.mark.parametrize("kind", STUDIES)
def test_no_section_is_empty_and_no_code_repeats(kind):
    sections = outline(study(kind))
    parents = {found.number.split(".")[0] for found in sections if found.level == 2}
    assert [found.code for found in sections if not found.text and found.number not in parents] == []
    assert len({found.code for found in sections}) == len(sections)


@pytest.mark.parametrize("kind", [kind for kind in STUDIES if kind not in ("randomised", "interventional")])
def test_a_study_that_assigns_nothing_never_speaks_of_allocation(kind):
    text = "\n".join(found.text for found in outline(answered(study(kind)))).lower()
    assert [word for word in ("randomis", "placebo", "study intervention", "concealment") if word in text] == []


def test_a_change_makes_stale_only_the_sections_that_draw_on_it():
    def stale(other):
        return {new.code for old, new in zip(outline(TRIAL), outline(other), strict=True) if old != new}

    def refingered(other):
        pairs = zip(outline(TRIAL), outline(other), strict=True)
        return {new.code for old, new in pairs if old.fingerprint != new.fingerprint}

    narrower, funded = changed(TRIAL, "pico", exclusion=["Dialysis"]), replace(TRIAL, answers={"funding": "A charity"})
    assert stale(narrower) == refingered(narrower) == {"synopsis", "population", "exclusion"}
    assert stale(funded) == refingered(funded) == {"funding"}


def test_the_primary_objective_names_what_is_compared_and_the_framework():
    text = section(changed(TRIAL, "study_design", framework="non_inferiority"), "objectives").text
    assert "whether “Home monitoring with nurse calls” is non-inferior to “Usual clinic care”" in text


def test_a_label_does_not_repeat_its_heading():
    assert section(TRIAL, "follow_up").text == "24 weeks"


def test_an_unequal_ratio_names_its_arms():
    assert "1:2 (Clinic : Home)" in section(TRIAL, "synopsis").text


def test_the_flow_gives_each_arm_its_own_size_though_the_control_is_listed_first():
    assert ["Clinic\nUsual visits\nn = 54", "Home\nDaily readings\nn = 107"] in boxes(TRIAL)


def test_the_flow_guesses_no_size_for_unequal_arms_without_roles():
    assert ["A", "B"] in boxes(changed(TRIAL, "study_design", arms=[{"name": "A"}, {"name": "B"}]))


def test_a_case_control_study_flows_from_outcome_to_exposure():
    *_, groups, [last] = boxes(study("case_control"))
    assert [box.split("\n")[-1] for box in groups] == ["n = 126", "n = 252"]
    assert last == "Earlier exposure ascertained\nFive years of night work"


def test_a_diagnostic_study_does_not_split_its_participants_between_the_tests():
    assert [len(step) for step in boxes(study("diagnostic"))] == [1] * 5


def test_a_trial_that_may_stop_after_its_first_stage_shows_its_size_as_a_limit():
    assert ["Screening and enrolment\nn ≤ 46"] in boxes(study("interventional"))


def test_a_survey_shows_no_box_for_an_exposure_that_it_lacks():
    assert "Not applicable" not in str(boxes(study("cross_sectional")))


def test_the_schedule_orders_visits_and_joins_spellings_of_one_assessment():
    visits = [
        {"name": "End", "day": 28, "days_before": 1, "days_after": 3, "assessments": ["ecg.", " "]},
        {"name": "Start", "day": -7, "assessments": ["Consent", "ECG"]},
    ]
    table = block_of(changed(TRIAL, "endpoints", visits=visits), "schedule", Table)
    assert [[plain(cell) for cell in row] for row in table.rows] == [
        ["Procedure or assessment", "Start\nDay −7", "End\nDay 28\n(−1/+3 d)"],
        ["Consent", "X", ""],
        ["ECG", "X", "X"],
    ]


@pytest.mark.parametrize(("count", "columns", "landscape"), [(5, [5], False), (6, [6], True), (23, [8, 8, 7], True)])
def test_a_wide_schedule_turns_the_page_and_then_splits(count, columns, landscape):
    visits = [{"name": f"V{n}", "day": n, "assessments": ["Weight"]} for n in range(count)]
    blocks = section(changed(TRIAL, "endpoints", visits=visits), "schedule").blocks
    tables = [(len(block.rows[0]) - 1, block.landscape) for block in blocks if isinstance(block, Table)]
    assert tables == [(width, landscape) for width in columns]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_sample_size_has_its_paragraph_and_its_curve(language):
    facts = study("randomised", language)
    assert justification(with_defaults(facts.stages["sample_size"]), language) in section(facts, "sample_size").text
    assert block_of(facts, "sample_size", Figure).png.startswith(b"\x89PNG")


def test_a_size_from_elsewhere_is_marked_wherever_it_is_justified():
    for code in ("synopsis", "sample_size"):
        assert "212 subjects. This figure was not computed by Trialwright." in section(study("unknown"), code).text


def test_with_two_primary_endpoints_the_one_behind_the_size_is_not_guessed():
    text = section(changed(TRIAL, "endpoints", primary=["Pain", "Stroke"]), "sample_size").text
    assert text.startswith("[TO COMPLETE: Endpoint that the size is for]")


@pytest.mark.parametrize("typed", ["[1] First.\n\n[2] Second.", "1. First.\n2. Second.", "First.\nSecond."])
def test_references_are_numbered_once(typed):
    listed = block_of(replace(TRIAL, answers={"references": typed}), "references", Items)
    assert (listed.numbered, [plain(line) for line in listed.lines]) == (True, ["First.", "Second."])


def test_references_out_of_order_keep_the_numbers_that_the_text_cites():
    assert section(replace(TRIAL, answers={"references": "[2] B\n[5] E"}), "references").text == "[2] B\n[5] E"


def test_an_abbreviation_with_several_meanings_is_asked_about_and_never_guessed():
    cohort = study("cohort")
    assert "eGFR\nestimated glomerular filtration rate\nPPI\n[TO COMPLETE" in section(cohort, "abbreviations").text
    explained = replace(cohort, answers={"abbreviations": "PPI：proton pump inhibitor"})
    assert "PPI\nproton pump inhibitor" in section(explained, "abbreviations").text


@pytest.mark.parametrize(
    ("study_type", "comparison", "is_confounded"),
    [
        ("Observational study", "No exposure", True),
        ("Observational study", "None", False),
        ("Case series", "None", False),
    ],
)
def test_a_loosely_named_observational_study_has_an_outline_that_can_be_finished(study_type, comparison, is_confounded):
    facts = changed(
        study("cohort"), "study_design", study_type=study_type, design_features=[], details="In usual care."
    )
    facts = changed(facts, "pico", comparison=comparison)
    asked = {item.key: item for item in todo.items(facts)}
    assert "study_design.study_type" not in asked
    assert {"sampling", "bias", "data_source"} <= set(asked)
    assert ("confounder_handling" in asked) == is_confounded
    assert asked["analysis"].options
    assert "The kind of study" not in words(protocol(facts))


def test_a_visit_named_by_its_day_does_not_say_it_twice():
    facts = changed(TRIAL, "endpoints", visits=[{"name": "Day 7", "day": 7}, {"name": "Week 2", "day": 14}])
    assert [plain(cell) for cell in block_of(facts, "schedule", Table).rows[0][1:]] == ["Day 7", "Week 2\nDay 14"]
