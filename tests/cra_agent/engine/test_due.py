"""What the set-up excuses from `required` and from logic rules."""

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cra_agent.engine import evaluate as evaluating
from cra_agent.engine.data_quality import rule_from_data_quality
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.plan import Plan
from tests.cra_agent.engine.scheduled import (
    BASELINE,
    LOGS,
    SCREENING,
    STUDY,
    WEEK_4,
    WEEK_8,
    ago,
    day,
    enrolled,
    judged,
    plan_of,
    rows_of,
    run,
    template,
    withdrawn,
)
from tests.cra_agent.engine.studies import NOW, at, found, rule

HAS_EGFR = rule("[egfr] <> ''", "egfr")
FAILED_SCREENING = at("A", SCREENING, eligible="0")
NO = "not_applicable"


@pytest.mark.parametrize(
    ("others", "seen", "is_owed"),
    [
        ([enrolled()], day(28), True),
        ([enrolled(ago(25))], "", True),
        ([enrolled(ago(24))], "", False),
        ([enrolled(ago(10))], ago(0), True),
        ([enrolled(ago(26))], ago(-2), False),
        ([enrolled()], "2052-06-29", True),
        ([enrolled("")], "", True),
        ([FAILED_SCREENING], day(28), False),
        ([enrolled(), withdrawn(day(27))], day(28), False),
        ([enrolled(), withdrawn(day(28))], day(28), True),
        ([enrolled(), withdrawn(day(24))], "", False),
        ([enrolled(), withdrawn(day(25))], "", True),
        ([enrolled(), withdrawn("")], day(28), True),
    ],
)
def test_a_required_value_on_a_started_form(others, seen, is_owed):
    rows = rows_of([*others, at("A", WEEK_4, seen=seen, dose="1")])
    missing = ("A", "weight", "required")
    assert missing in found(evaluate(Plan(STUDY), rows, now=NOW))
    assert (missing in found(evaluate(plan_of(), rows, now=NOW))) == is_owed


@pytest.mark.parametrize(
    ("others", "visit", "outcome"),
    [
        ([enrolled()], {"seen": day(28)}, "fail"),
        ([enrolled(ago(30))], {"seen": ago(2)}, NO),
        ([enrolled(ago(38))], {}, NO),
        ([enrolled(ago(39))], {}, "fail"),
        ([enrolled("")], {}, "unknown"),
        ([enrolled()], {"done": "0"}, NO),
        ([FAILED_SCREENING], {}, NO),
        ([at("A", SCREENING, eligible="1")], {}, NO),
        ([enrolled(), withdrawn(day(31))], {}, NO),
        ([enrolled(), withdrawn(day(32))], {}, "fail"),
    ],
)
def test_a_rule_that_asks_for_a_value_on_an_unopened_form(others, visit, outcome):
    assert judged(HAS_EGFR, [*others, at("A", WEEK_4, **visit)], WEEK_4).outcome == outcome


def test_a_recorded_value_is_checked_even_where_nothing_was_due():
    rows = [enrolled(), withdrawn(day(2)), at("A", WEEK_4, seen=day(28), egfr="900")]
    assert judged(rule("[egfr] < 200", "egfr"), rows, WEEK_4).outcome == "fail"


def test_screening_and_safety_forms_stay_due_after_a_screen_failure():
    rows = [FAILED_SCREENING | {"seen": day(0)}, at("A", WEEK_4, "ae", 1, term="Rash"), at("A", BASELINE, dose="1")]
    assert found(run(HAS_EGFR, rows)) == [("A", "weight", "required"), ("A", "egfr", "R"), ("A", "onset", "required")]
    assert found(run(HAS_EGFR, rows, always_due=["visit"])).count(("A", "weight", "required")) == 2


def test_a_data_quality_rule_about_a_visit_waits_until_it_is_due():
    absent = rule_from_data_quality("R", "No weight", f"[{WEEK_8}][weight] = ''", STUDY)
    assert [judged(absent, [enrolled(ago(days))], WEEK_8).outcome for days in (66, 67)] == [NO, "fail"]


def test_a_set_up_that_no_longer_fits_excuses_nothing_and_says_so():
    rows = [enrolled(ago(1)), at("A", WEEK_4, dose="1")]
    evaluation = run(template("missed_visit"), rows, withdrawal_date="renamed")
    assert found(evaluation) == [("A", "weight", "required")]
    [entry] = evaluation.unevaluated
    assert str(entry.reason).startswith("Study set-up, “withdrawal_date”: The data dictionary has no field “renamed”.")


DATES = st.sampled_from(["", "UNK", "?", "2025-06", "2025", *map(day, (-5, 0, 25, 32, 56)), *map(ago, (30, 0, -9))])
CODES, NUMBERS = st.sampled_from(["", "0", "1", "2", "UNK"]), st.sampled_from(["", "0", "50", "x"])
VISIT = {"seen": DATES, "done": CODES, "weight": NUMBERS, "dose": NUMBERS}
SUBJECTS = st.fixed_dictionaries(
    {},
    optional={
        SCREENING: st.fixed_dictionaries({"consent": DATES, "born": DATES, "eligible": CODES, "egfr": NUMBERS} | VISIT),
        BASELINE: st.fixed_dictionaries({"randomised": st.just("1") | CODES, "rand_date": st.just(day(0)) | DATES}),
        WEEK_4: st.fixed_dictionaries({"egfr": NUMBERS} | VISIT),
        LOGS: st.fixed_dictionaries({"status": CODES, "left": DATES}),
    },
).filter(bool)
RULES = [
    *map(template, ("visit_window", "missed_visit", "missing_form", "before_consent", "after_withdrawal")),
    *(template("consent_recorded"), template("eligibility_age", minimum=18), template("eligibility_recorded", "egfr")),
    *(template("eligibility_range", "egfr", minimum=45), template("dose", "dose", maximum=0.5, per="weight"), HAS_EGFR),
]
PLAN = plan_of(*(each.model_copy(update={"id": str(number)}) for number, each in enumerate(RULES)))


@settings(derandomize=True, max_examples=8, deadline=None, phases=[Phase.generate])
@given(st.lists(SUBJECTS, min_size=3, max_size=5), st.randoms(use_true_random=False))
def test_one_subject_gets_the_same_answers_alone_in_slices_and_in_any_order(subjects, random):
    listed = [at(str(n), event, **values) for n, subject in enumerate(subjects) for event, values in subject.items()]
    rows = rows_of(random.sample(listed, len(listed)))
    whole = evaluate(PLAN, rows, now=NOW)
    alone = [evaluate(PLAN, rows_of(listed).filter(pl.col("id") == str(n)), now=NOW) for n in range(len(subjects))]
    assert set(whole.failures) == {failure for each in alone for failure in each.failures}
    assert whole.counts == sum((each.counts for each in alone[1:]), alone[0].counts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluating, "SLICE_CELLS", rows.width * 4)
        assert set(evaluate(PLAN, rows, now=NOW).failures) == set(whole.failures)
