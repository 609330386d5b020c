import pytest

from tests.cra_agent.engine.studies import design, field
from tests.cra_agent.engine.templated import (
    FAIL,
    PASS,
    SKIPPED,
    blank,
    coded,
    from_template,
    messages,
    partial,
    refused,
    said,
    unexported,
    unreadable,
)

STUDY = design(
    field("x", "number"),
    field("y", "number"),
    field("smoker", codes="0 1"),
    field("packs", "integer", branching="[smoker] = '1'"),
    field("kit"),
    field("chart", identifier=True),
    field("start"),
    field("end"),
    field("ticks", codes="1 2", type="checkbox"),
    missing_codes=("UNK", "-99"),
)


def column(name, *values):
    return [{name: value} for value in values]


def test_a_range_includes_its_ends_and_never_reads_a_missing_code_as_a_number():
    rule = from_template("value_range", "x", minimum=30, maximum=200)
    rows = column("x", "30", "200", "200.5", "-99", "7..2", "")
    assert said(STUDY, rule, rows) == [PASS, PASS, FAIL, coded("x"), unreadable("x"), blank("x")]
    assert messages(STUDY, rule, rows) == ["x is recorded as “200.5”, outside the expected range (30 to 200)."]


def test_a_hidden_blank_is_not_asked_about():
    rows = [{"smoker": "0"}, {"smoker": "1"}, {"smoker": "0", "packs": "90"}]
    assert said(STUDY, from_template("value_range", "packs", maximum=9), rows) == [SKIPPED, blank("packs"), FAIL]


def test_a_value_is_required_where_it_is_shown_on_a_started_form():
    rows = [{"smoker": "1"}, {"smoker": "0"}, {"smoker": "1", "packs": "0"}, {"smoker": "1", "packs": "UNK"}]
    assert said(STUDY, from_template("required_value", "packs"), rows) == [FAIL, SKIPPED, PASS, PASS]
    assert messages(STUDY, from_template("required_value", "packs", no_missing_codes=True), rows) == [
        "packs is blank, and an answer is required here.",
        "packs is recorded as “UNK”, and an answer is required here.",
    ]
    rows = [{"main_complete": "0"}, {"main_complete": "2"}]
    assert said(STUDY, from_template("required_value", "x"), rows) == [SKIPPED, FAIL]
    assert said(STUDY, from_template("required_value", "x", even_if_not_started=True), rows) == [FAIL, FAIL]


def test_a_required_value_that_was_not_exported_is_not_missing():
    assert said(STUDY, from_template("required_value", "x"), [{"x": ..., "y": "1"}]) == [unexported("x")]


def test_a_mask_covers_the_whole_value_and_its_other_signs_are_literal():
    rows = column("kit", "K.A-07", " K.b-12 ", "KxA-07", "K.A-071", "K.A-07\nK.A-08", "K.A-０７", "UNK", "")
    outcomes = said(STUDY, from_template("text_format", "kit", pattern="K.@-##"), rows)
    assert outcomes == [PASS, PASS, FAIL, FAIL, FAIL, FAIL, coded("kit"), blank("kit")]


def test_a_regular_expression_cannot_hang_a_run_or_show_an_identifier():
    rule = from_template("text_format", "chart", pattern="(a+)+|b", notation="regex")
    assert messages(STUDY, rule, column("chart", "a" * 5000 + "b", "b")) == [
        "chart is recorded as “***”, which does not have the form (a+)+|b."
    ]


@pytest.mark.parametrize("pattern", ["(", "a)|(b", "(?=a)", "(?x)a#", "(a{1000}){1000}", "a" * 501])
def test_a_pattern_that_cannot_work_is_refused(pattern):
    assert refused(STUDY, from_template("text_format", "kit", pattern=pattern, notation="regex")) == "inputs.pattern"


@pytest.mark.parametrize(
    ("template", "relation", "expected"),
    [
        *(("compare_numbers", *case) for case in [("below", "pff"), ("at_most", "ppf"), ("equal", "fpf")]),
        *(("compare_numbers", *case) for case in [("different", "pfp"), ("at_least", "fpp"), ("above", "ffp")]),
        *(("compare_dates", *case) for case in [("before", "pff"), ("not_after", "ppf"), ("same_day", "fpf")]),
        *(("compare_dates", *case) for case in [("not_before", "fpp"), ("after", "ffp")]),
    ],
)
def test_each_relation(template, relation, expected):
    values = ["9", "10", "11"] if template == "compare_numbers" else ["2025-03-09", "2025-03-10 08:00", "2025-03-11"]
    rows = [{"start": value, "end": values[1][:10]} for value in values]
    outcomes = said(STUDY, from_template(template, "start", relation=relation, other="end"), rows)
    assert "".join(outcome[0] for outcome in outcomes) == expected


def test_a_comparison_names_both_values_and_needs_both():
    rule = from_template("compare_numbers", "x", relation="below", other="y")
    rows = [{"x": "148", "y": "94"}, {"x": "80"}]
    assert said(STUDY, rule, rows) == [FAIL, blank("y")]
    assert messages(STUDY, rule, rows) == [
        "x is recorded as “148” and y is recorded as “94”. x is expected to be less than y."
    ]
    hidden = from_template("compare_numbers", "x", relation="below", other="packs")
    assert said(STUDY, hidden, [{"x": "1", "smoker": "0"}]) == [SKIPPED]


def test_a_date_in_the_future():
    dates = ("2026-01-31", "2026-01-31 08:30", "2026-01-31 08:31", "2026-02-01", "2026-02", "2026-01", "2026", "soon")
    outcomes = said(STUDY, from_template("future_date", "start"), column("start", *dates))
    assert outcomes == [PASS, PASS, FAIL, FAIL, FAIL, PASS, partial("start"), unreadable("start")]


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        (from_template("value_range", "x"), "inputs.minimum"),
        (from_template("text_format", "ticks", pattern="#"), "field"),
        (from_template("compare_numbers", "x", relation="equal", other="x"), "inputs.other"),
        (from_template("future_date", "x"), "field"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, key):
    assert refused(STUDY, rule) == key


@pytest.mark.parametrize(
    ("validation", "rule", "values"),
    [
        ("integer", from_template("value_range", "v", maximum=9), ("9", "+10", " 10 ", "-99")),
        ("number", from_template("value_range", "v", maximum=9), ("9.0", "9,5", "1e1", ".5", "-99")),
        ("date_ymd", from_template("future_date", "v"), ("2026-01-31", "2026-2-1", " 2026-02-01", "UNK")),
        ("datetime_ymd", from_template("future_date", "v"), ("2026-01-31 8:30", "2026-01-31T08:30:01", "UNK")),
    ],
)
def test_an_unreadable_value_in_one_row_changes_nothing_for_the_others(validation, rule, values):
    study, rows = design(field("v", validation), missing_codes=("UNK", "-99")), column("v", *values, "")
    alone = said(study, rule, rows)
    assert {PASS, FAIL, coded("v"), blank("v")} == set(alone)
    assert said(study, rule, [*rows, {"v": "nan"}]) == [*alone, unreadable("v")]
