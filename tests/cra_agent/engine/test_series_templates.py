import json

from cra_agent.engine.design import Event
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.outcomes import Outcome, Read, Target
from cra_agent.engine.plan import Plan
from cra_agent.engine.setup import parse_setup
from tests.cra_agent.engine.studies import NOW, at, design, field, frame
from tests.cra_agent.engine.templated import (
    FAIL,
    PASS,
    SKIPPED,
    blank,
    coded,
    from_template,
    judged,
    messages,
    partial,
    said,
    unexported,
)

FIELDS = field("day"), field("kg", "number", maximum="300"), field("unit", codes="1 2")
EVENTS = ("v1", "v2", "v3", "v4", "extra")
FLAT = design(*FIELDS, missing_codes=("UNK",))
STUDY = FLAT.changed(events=tuple(Event(name=name) for name in EVENTS), designations=dict.fromkeys(EVENTS, ("main",)))
ORDER = from_template("visit_order", "day")
CHANGE = from_template("visit_change", "kg", most=10)
OUTLIER = from_template("outlier", "kg")


def visits(name, *values, subject="A"):
    return [at(subject, event, **{name: value}) for event, value in zip(EVENTS, values, strict=False)]


def weights(*values, **more):
    return [{"kg": str(value)} | more for value in values]


def test_a_visit_is_compared_with_the_last_dated_one_whatever_the_order_of_the_rows():
    rows = visits("day", "2025-03-05", "2025-03-05", "UNK", "2025-03-04")
    assert said(STUDY, ORDER, rows[::-1]) == [FAIL, coded("day"), PASS, SKIPPED]
    [failure] = [each for each in judged(STUDY, ORDER, rows) if each.outcome == FAIL]
    assert str(failure.message) == (
        "day is recorded as “2025-03-04”, before the date of the earlier visit v2 (2025-03-05)."
    )
    assert failure.read == (Read("day", "v4", 0, "2025-03-04"), Read("day", "v2", 0, "2025-03-05"))


def test_subjects_are_not_compared_with_each_other_and_a_partial_date_is_an_interval():
    rows = visits("day", "2025-03", "2025-03-20", "2025-02") + visits("day", "", "2020-01-01", subject="B")
    assert said(STUDY, ORDER, rows) == [SKIPPED, partial("day"), FAIL, SKIPPED, SKIPPED]


def test_an_unscheduled_visit_is_in_no_order():
    planned = [{"event": event, "date": "day", "day": day} for event, day in (("v2", 7), ("v1", 1))]
    setup = parse_setup({"enrolment_date": "day", "visits": planned})
    rows = [*visits("day", "2025-03-01", "2025-03-08"), at("A", "extra", day="2025-03-03")]
    assert said(STUDY, ORDER, rows, setup) == [SKIPPED, PASS, SKIPPED]
    assert said(STUDY, from_template("visit_order", "day", events=["v2", "v1"]), rows) == [FAIL, SKIPPED, SKIPPED]


def test_events_in_no_known_order_cannot_be_evaluated():
    study = FLAT.changed(designations=STUDY.designations)
    [reason] = said(study, ORDER, visits("day", "2025-03-05", "2025-03-04"))
    assert reason.startswith("The order of the events is not known.")


def test_instances_follow_their_numbers():
    rows = [at("A", None, "main", number, kg=kg) for number, kg in ((10, "90"), (2, "70"), (1, "70"))]
    assert messages(FLAT.changed(repeats=(("", "main"),)), CHANGE, rows) == [
        "kg is recorded as “90”, and as “70” at #2. The change is more than 10."
    ]


def test_a_change_of_exactly_the_limit_passes():
    assert said(STUDY, CHANGE, visits("kg", "60.4", "70.4", "60.3", "")) == [SKIPPED, PASS, FAIL, blank("kg")]


def test_one_wrong_value_is_one_finding():
    assert said(STUDY, CHANGE, visits("kg", "70", "170", "71", "72")) == [SKIPPED, FAIL, PASS, PASS]
    beyond = "“kg” is outside the limits that the data dictionary gives it."
    assert said(STUDY, CHANGE, visits("kg", "70", "700", "71")) == [SKIPPED, beyond, PASS]


def test_a_change_in_per_cent():
    rule = from_template("visit_change", "kg", most=10, in_percent=True)
    zero = "The earlier value of “kg” is zero, so a change has no percentage."
    assert said(STUDY, rule, visits("kg", "0", "50", "55", "61")) == [SKIPPED, zero, PASS, FAIL]


def test_blanking_the_earlier_value_resolves_nothing():
    target = Target("R", "A", "v2", "main", 0, "kg")
    evaluation = evaluate(Plan(STUDY, [CHANGE]), frame(visits("kg", "", "170")), now=NOW, watch=[target])
    assert evaluation.watched == {target: Outcome.UNKNOWN}


def test_a_series_that_was_not_exported_cannot_be_evaluated():
    assert said(STUDY, CHANGE, visits("kg", ..., ...)) == [unexported("kg")] * 2


def test_outliers_do_not_hide_each_other():
    assert messages(FLAT, OUTLIER, weights(*range(60, 80), *[290] * 4, 7)) == [
        *["kg is recorded as “290”, far above most values in the study."] * 4,
        "kg is recorded as “7”, far below most values in the study.",
    ]


def test_too_few_subjects_or_no_spread_give_no_outlier():
    too_few = "Fewer than 20 subjects have a value to compare with."
    assert set(said(FLAT, OUTLIER, weights(*range(60, 78), 290))) == {too_few}
    many_rows = [row for n in range(10) for row in visits("kg", "60", "61", str(62 + 25 * n), subject=str(n))]
    assert set(said(STUDY, OUTLIER, many_rows)) == {too_few}
    flat = "Most values are the same, so there is no spread to compare with."
    assert set(said(FLAT, OUTLIER, weights(*[70] * 20, 71))) == {flat}


def test_a_skewed_value_is_judged_by_its_ratio():
    rows = weights(*(round(8 * 1.1**n) for n in range(24)), 160, 0)
    assert said(FLAT, OUTLIER, rows)[-2] == FAIL
    assert said(FLAT, from_template("outlier", "kg", skewed=True), rows)[-2:] == [PASS, "“kg” is not above zero."]


def test_each_unit_has_its_own_median():
    rows = [*weights(*range(60, 80), unit="1"), *weights(*range(150, 170), 70, unit="2"), *weights(70)]
    assert said(FLAT, from_template("outlier", "kg", by="unit"), rows) == [*[PASS] * 40, FAIL, blank("unit")]


def test_one_subject_is_judged_by_the_stored_figures_of_the_whole_study():
    plan, rows = Plan(FLAT, [OUTLIER], builtin=False), frame(weights(*range(60, 80), 290))
    whole = evaluate(plan, rows, now=NOW)
    alone = evaluate(plan, rows.tail(1), now=NOW, statistics=json.loads(json.dumps(whole.statistics)))
    assert len(whole.failures) == 1
    assert alone.failures == whole.failures
