from datetime import date, timedelta
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cra_agent.engine.setup import parse_setup
from tests.cra_agent.engine.studies import at, design, field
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
    refused,
    said,
    unexported,
    unreadable,
)

TIMES = ("aware", "reported")
FIELDS = (
    *(field(name) for name in ("consent", "began", "left")),
    field("why", codes="1 2", branching="[left] <> ''"),
    *(field(name, form="labs") for name in ("drawn", "alt", "uln")),
    field("flag", form="labs", codes="0 1"),
    field("start", form="meds"),
    field("reason", form="meds", codes="1 2"),
    field("any", form="ae", codes="0 1"),
    *(field(name, form="ae") for name in ("term", "onset", "end")),
    *(field(name, form="ae", codes="0 1", type="yesno") for name in ("serious", "admitted")),
    field("criteria", form="ae", codes="0 1 2", type="checkbox"),
    field("outcome", form="ae", codes="1 2 3"),
    field("cause", form="ae", codes="0 1"),
)
LOGS = tuple(("", form) for form in ("labs", "meds", "ae"))
STUDY = design(*FIELDS, *(field(name, form="ae") for name in TIMES), repeats=LOGS, missing_codes=("UNK",))
NAMED = {name: name for name in ("term", "onset", "end", "outcome")}
EVENTS = NAMED | {"serious": {"field": "serious", "codes": [1]}, "causality": "cause"}
SETUP = parse_setup(
    {
        "consent_date": "consent",
        "enrolment_date": "began",
        "withdrawal_date": "left",
        "adverse_events": EVENTS | {"aware_at": "aware", "reported_at": "reported"},
    }
)
DEADLINE = from_template("sae_deadline")
ENROLLED = at("A", consent="2025-01-03", began="2025-01-10")
RUNNING = "No report is recorded, and the time allowed may not have passed yet."
INEXACT = "The dates are not exact enough to tell."


def log(form, *entries, subject="A"):
    return [at(subject, None, form, number, **entry) for number, entry in enumerate(entries, 1)]


def events(*entries, subject="A"):
    return log("ae", *({"term": "Rash"} | entry for entry in entries), subject=subject)


@pytest.mark.parametrize(
    ("aware", "reported", "timeliness", "awareness"),
    [
        ("2026-01-10 16:30", "2026-01-11 16:30", PASS, PASS),
        ("2026-01-10 16:30", "2026-01-11 16:31", FAIL, PASS),
        ("2026-01-10", "2026-01-10", PASS, PASS),
        ("2026-01-10", "2026-01-11", INEXACT, PASS),
        ("2026-01-10", "2026-01-12", FAIL, PASS),
        ("2026-01-10 16:30", "2026-01-10", PASS, PASS),
        ("2026-01-10 16:30", "2026-01-11", INEXACT, PASS),
        ("2026-01-10 16:30", "2026-01-10 16:00", FAIL, PASS),
        ("2025-11", "2026-01-10", FAIL, PASS),
        ("2026-01", "2026-01-10", partial("aware"), PASS),
        ("UNK", "2026-01-10", coded("aware"), PASS),
        ("", "2026-01-10", blank("aware"), FAIL),
        ("2026-01-10", "UNK", coded("reported"), PASS),
        # Unreported at 08:30 on 31 January
        ("2026-01-30 08:30", "", RUNNING, PASS),
        ("2026-01-30 08:29", "", FAIL, PASS),
        ("2026-01-31", "", RUNNING, PASS),
        ("2026-01-30", "", RUNNING, PASS),
        ("2026-01-29", "", FAIL, PASS),
        # A clock that cannot run is itself a finding
        ("", "", blank("aware"), FAIL),
        ("UNK", "", coded("aware"), FAIL),
        ("Monday", "", unreadable("aware"), FAIL),
        ("2026", "", RUNNING, FAIL),
        ("2062-01-10", "", RUNNING, FAIL),
    ],
)
def test_the_reporting_deadline(aware, reported, timeliness, awareness):
    rows = events({"serious": "1", "onset": "2025-06-01", "aware": aware, "reported": reported})
    assert said(STUDY, DEADLINE, rows, SETUP) == [awareness, timeliness]


def test_only_a_serious_event_has_a_deadline():
    rows = events({"serious": "0"}, {}, {"term": "", "any": "0"})
    assert said(STUDY, DEADLINE, rows, SETUP, on="reported") == [SKIPPED, blank("serious"), SKIPPED]


def test_the_deadline_says_what_was_recorded():
    rows = events(
        *({"serious": "1", "aware": "2026-01-10", "reported": day} for day in ("", "2026-01-14", "2026-01-13"))
    )
    assert messages(STUDY, from_template("sae_deadline", hours=72), rows, SETUP) == [
        "The site became aware of this serious event on 2026-01-10. More than 72 hours have passed, and no report is "
        "recorded.",
        "The site became aware of this serious event on 2026-01-10. Its report is dated 2026-01-14, more than 72 hours "
        "later.",
    ]


@pytest.mark.parametrize("name", TIMES)
def test_a_time_that_was_not_exported_is_not_a_late_report(name):
    rows = events({"serious": "1", "aware": "2026-01-10", "reported": "2026-01-10", name: ...})
    assert said(STUDY, DEADLINE, rows, SETUP, on=name) == [unexported(name)]
    assert messages(STUDY, DEADLINE, rows, SETUP) == []


def test_a_report_on_a_form_of_its_own():
    study = STUDY.changed(
        fields=(*STUDY.fields[:-2], *(field(n, form="sae") for n in TIMES)), repeats=(*LOGS, ("", "sae"))
    )
    rows = [
        *events({"serious": "1"}, subject="no form"),
        *events({"serious": "0"}, {"serious": "1"}, subject="in time"),
        *log("sae", {"aware": "2026-01-10", "reported": "2026-01-10"}, subject="in time"),
        *log("sae", {"aware": "2026-01-10"}, subject="overdue"),
    ]
    failed = [each.target for each in judged(study, DEADLINE, rows, SETUP) if each.outcome not in (PASS, SKIPPED)]
    assert {(each.subject, each.field) for each in failed} == {("no form", "serious"), ("overdue", "reported")}


def test_any_criterion_makes_an_event_serious():
    rule = from_template("ae_seriousness", yes_no=["admitted"], answer={"field": "criteria", "codes": [1, 2]})
    unticked = {f"criteria___{code}": "0" for code in range(3)}
    entries = [
        ({"admitted": "1", "serious": "1"}, PASS),
        ({"admitted": "1", "serious": "0"}, FAIL),
        ({"admitted": "1"}, FAIL),
        ({"admitted": "1", "serious": "UNK"}, FAIL),
        ({"criteria___2": "1", "serious": "0"}, FAIL),
        ({"admitted": "0", "criteria___0": "1", "serious": "0"}, SKIPPED),
        ({"serious": "0"}, blank("admitted")),
        ({"term": "", "any": "0"}, SKIPPED),
    ]
    rows = events(*(unticked | entry for entry, _ in entries))
    assert said(STUDY, rule, rows, SETUP) == [outcome for _, outcome in entries]
    assert messages(STUDY, rule, rows, SETUP)[1] == (
        "admitted is recorded as “1 (Option 1)”, which may mean a serious event, and serious is blank."
    )


def test_an_event_ends_after_its_onset():
    ends = ("2025-03-05", "2025-03-04", "2025-03", "")
    rows = [ENROLLED, *events(*({"onset": "2025-03-05", "end": end} for end in ends))]
    assert said(STUDY, from_template("ae_dates"), rows, SETUP) == [PASS, FAIL, partial("end"), SKIPPED]


def test_an_onset_before_consent_is_asked_about_if_the_rule_says_so():
    rows = [ENROLLED, *events({"onset": "2025-01-03"}, {"onset": "2024"})]
    assert messages(STUDY, from_template("ae_dates"), rows, SETUP) == []
    assert messages(STUDY, from_template("ae_dates", after_consent=True), rows, SETUP) == [
        "onset is recorded as “2024”, which is before consent (2025-01-03)."
    ]


def test_the_outcome_agrees_with_the_end_date():
    rule = from_template("ae_outcome", "outcome", ended=[1], ongoing=[2])
    rows = events(
        *({"outcome": code, "end": end} for code, end in product(("1", "2", "3", ""), ("2025-03", "", "UNK")))
    )
    expected = [PASS, FAIL, PASS, FAIL, PASS, PASS, *[SKIPPED] * 3, *[blank("outcome")] * 3]
    assert said(STUDY, rule, rows, SETUP) == expected


def test_each_event_has_a_causality():
    rows = events({"cause": "0"}, {}, {"cause": "UNK"}, {"term": "", "any": "0"})
    assert said(STUDY, from_template("ae_causality"), rows, SETUP) == [PASS, FAIL, coded("cause"), SKIPPED]


LAB = from_template("lab_without_ae", "alt", date="drawn", above=120)
HIGH = {"drawn": "2025-03-10", "alt": "260"}


@pytest.mark.parametrize(
    ("onset", "end", "outcome"),
    [
        ("2025-03-17", "", PASS),
        ("2025-03-18", "", FAIL),
        ("2025-02-01", "2025-03-03", PASS),
        ("2025-02-01", "2025-03-02", FAIL),
        ("2025-02-01", "", PASS),
        ("2025-03-09", "UNK", PASS),
        ("2025-02-01", "UNK", coded("end")),
        ("2025-02", "2025-04", PASS),
        ("2025-03", "", partial("onset")),
        ("", "", blank("onset")),
        ("", "2025-02-01", FAIL),
        ("2025-03-09", "2024-03-12", PASS),
    ],
)
def test_a_sign_needs_an_event_within_a_week(onset, end, outcome):
    rows = [ENROLLED, *log("labs", HIGH), *events({"onset": onset, "end": end})]
    assert said(STUDY, LAB, rows, SETUP) == [outcome]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 60), st.none() | st.integers(0, 20)), max_size=3), st.integers(0, 9))
def test_overlap_agrees_with_counting_the_days(spells, days):
    def day(number):
        return str(date(2025, 3, 1) + timedelta(days=number))

    ill = {n for onset, length in spells for n in range(onset, 100 if length is None else onset + length + 1)}
    recorded = ({"onset": day(onset), "end": "" if length is None else day(onset + length)} for onset, length in spells)
    rows = [ENROLLED, *log("labs", *({"drawn": day(n), "alt": "260"} for n in range(70))), *events(*recorded)]
    rule = from_template("lab_without_ae", "alt", date="drawn", above=120, days=days)
    assert said(STUDY, rule, rows, SETUP) == [PASS if any(abs(n - m) <= days for m in ill) else FAIL for n in range(70)]


def test_neither_an_empty_page_nor_another_subject_s_event_covers_a_sign():
    rows = [ENROLLED, *log("labs", HIGH), *log("ae", {"any": "0"}), *events({"onset": "2025-03-10"}, subject="B")]
    assert messages(STUDY, LAB, rows, SETUP) == [
        "alt is recorded as “260”, and no matching adverse event is recorded within 7 days of 2025-03-10."
    ]


def test_an_event_log_that_was_not_exported_is_not_an_empty_one():
    rows = [ENROLLED | dict.fromkeys(NAMED, ...), *log("labs", HIGH)]
    assert said(STUDY, LAB, rows, SETUP) == [unexported("onset")]


@pytest.mark.parametrize(
    ("term", "outcome"), [("Headache", FAIL), ("Raised ALT", PASS), ("肝损伤", PASS), ("", blank("term"))]
)
def test_words_keep_an_unrelated_event_from_covering_a_sign(term, outcome):
    rule = from_template("lab_without_ae", "alt", date="drawn", above=120, words="alt，肝")
    assert said(STUDY, rule, [ENROLLED, *log("labs", HIGH), *events({"term": term, "onset": "2025-03-10"})], SETUP) == [
        outcome
    ]


def test_a_result_is_a_sign_only_on_treatment_and_when_worse_than_at_baseline():
    rule = from_template("lab_without_ae", "alt", date="drawn", above=120, below=5)
    before = [{"drawn": "2025-01-04", "alt": "900"}, {"drawn": "2025-01-10", "alt": "150"}]
    after = [HIGH | {"alt": value} for value in ("150", "151", "4", "5", ">999", "")]
    rows = [
        ENROLLED,
        *log("labs", *before, *after, {"alt": "260"}),
        at("never treated"),
        *log("labs", HIGH, subject="never treated"),
    ]
    expected = [
        SKIPPED,
        SKIPPED,
        SKIPPED,
        FAIL,
        FAIL,
        SKIPPED,
        unreadable("alt"),
        blank("alt"),
        blank("drawn"),
        SKIPPED,
    ]
    assert said(STUDY, rule, rows, SETUP) == expected


def test_a_limit_may_be_a_multiple_of_the_laboratory_s_own():
    rule = from_template(
        "lab_without_ae", "alt", date="drawn", above=3, times="uln", significant={"field": "flag", "codes": [1]}
    )
    entries = [("2.1", "0.7", "0"), ("121", "40", "0"), ("500", "", "0"), ("50", "40", "1")]
    rows = [ENROLLED, *log("labs", *(HIGH | {"alt": alt, "uln": uln, "flag": flag} for alt, uln, flag in entries))]
    assert said(STUDY, rule, rows, SETUP) == [SKIPPED, FAIL, blank("uln"), FAIL]


def test_a_new_medication():
    rule = from_template("medication_without_ae", "start", **{"except": {"field": "reason", "codes": [1]}})
    entries = [
        ("2025-03-10", "2", FAIL),
        ("2025-06-01", "2", PASS),
        ("2025-03-10", "1", SKIPPED),
        ("2025-01-10", "2", SKIPPED),
        ("2019", "2", SKIPPED),
        ("2025-01", "2", partial("start")),
        ("2025-03-10", "", blank("reason")),
    ]
    medicines = log("meds", *({"start": start, "reason": reason} for start, reason, _ in entries))
    rows = [ENROLLED, *medicines, *events({"onset": "2025-05-30"})]
    assert said(STUDY, rule, rows, SETUP) == [outcome for *_, outcome in entries]


def test_a_withdrawal_for_a_safety_reason():
    rule = from_template("withdrawal_without_ae", "why", codes=[1])
    reasons = {"A": "1", "B": "1", "C": "2", "D": ""}
    rows = [at(subject, left="2025-03-10", why=why) for subject, why in reasons.items()]
    rows += [at("E", began="2025-01-10"), at("F", left="UNK", why="1"), *events({"onset": "2025-03-01"})]
    assert said(STUDY, rule, rows, SETUP) == [PASS, FAIL, SKIPPED, blank("why"), SKIPPED, FAIL]


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        (from_template("ae_seriousness"), "inputs.answer"),
        (from_template("ae_seriousness", answer={"field": "admitted"}), "inputs.answer"),
        (from_template("ae_seriousness", yes_no=["outcome"]), "inputs.yes_no"),
        (from_template("ae_outcome", "outcome", ended=[1, 2], ongoing=[2]), "inputs.ongoing"),
        (from_template("lab_without_ae", "alt", date="drawn"), "inputs.above"),
        (from_template("lab_without_ae", "alt", date="drawn", above=3, below=5.5), "inputs.below"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, key):
    assert refused(STUDY, rule, SETUP) == key


@pytest.mark.parametrize("rule", [DEADLINE, LAB, from_template("ae_causality"), from_template("ae_dates")])
def test_without_a_set_up_nothing_passes(rule):
    [reason] = said(STUDY, rule, [ENROLLED, *log("labs", HIGH)])
    assert reason.startswith("The study set-up does not give this yet")
