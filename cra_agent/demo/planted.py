"""The errors planted in the synthetic trial, and the data that look like errors and are not."""

from datetime import timedelta
from typing import NamedTuple

from cra_agent.demo.forms import BASELINE, END, SAFETY, SCREENING, WEEK_4, WEEK_8, WEEK_12
from cra_agent.demo.subjects import Day, Edit, Row, Whole, unopened


class Planted(NamedTuple):
    """One error: the finding that it must give, and the change that makes it."""

    check: str
    subject: str
    event: str
    field: str
    changes: Row | Whole
    instance: int = 0

    @property
    def edit(self) -> Edit:
        return Edit(self.subject, self.event, self.changes, self.instance)


def _event(term: str, onset: int, end: int | None, **more: object) -> Row:
    ending: Row = {"ae_outcome": 2} if end is None else {"ae_end": Day(end)}
    return {"ae_term": term, "ae_onset": Day(onset)} | ending | more


def _admission(term: str, onset: int, aware: Day | str, reported: Day | str, description: str) -> Row:
    times = {"ae_aware": aware, "ae_reported": reported, "ae_description": description}
    return _event(term, onset, onset + 6, ae_severity=3, ae_admitted=1, ae_serious=1, **times)


def _medicine(name: str, start: Day, **more: object) -> Row:
    return {"med_name": name, "med_start": start} | more


# In the trial and in its clean twin, beside the screen failures, withdrawals and future visits of `subjects`.
INNOCENTS = (
    # On the edge of a limit
    Edit("01-001", SCREENING, {"age": 18, "egfr": 45, "creatinine": 142, "sbp": 140}),
    Edit("01-001", WEEK_4, {"visit_date": Day(31), "adherence": 80, "missed_reason": "Left the tablets at home"}),
    Edit("02-007", WEEK_4, {"visit_date": Day(30)}),  # the day of withdrawal
    Edit("01-001", WEEK_8, {"visit_date": Day(53)}),
    Edit("02-001", WEEK_12, {"alt": 120, "potassium": 5.5}),
    # Not entered yet, with time still allowed
    Edit("01-018", WEEK_4, Whole.REMOVED),
    Edit("02-018", WEEK_4, unopened("labs")),
    # Missing-data codes
    Edit("01-010", WEEK_8, {"pulse": "NASK"}),
    Edit("02-009", WEEK_4, {"alt": "UNK", "adherence": "UNK"}),
    Edit("03-012", SCREENING, {"diagnosis_date": "UNK"}),
    # Abnormal before treatment and no worse on it, or in somebody who was never treated
    Edit("02-014", SCREENING, {"alt": 141}),
    Edit("02-014", WEEK_4, {"alt": 128}),
    Edit("01-009", SCREENING, {"potassium": 5.9, "age": 17, "sbp": 186}),
    # Signs that have their adverse event
    Edit("01-013", WEEK_4, {"alt": 163}),
    Edit("01-013", SAFETY, _event("ALT increased", 30, 55, ae_severity=2, ae_causality=1), 1),
    Edit("03-016", WEEK_4, {"potassium": 5.7}),  # its event is ongoing
    Edit("01-006", END, {"withdrawal_reason": 1}),
    Edit("01-006", SAFETY, _event("Dizziness", 21, 36, ae_severity=2, ae_causality=2), 1),
    Edit("02-001", SAFETY, _event("Low back pain", 20, None), 1),
    Edit("02-001", SAFETY, _medicine("Paracetamol", Day(75, month_only=True)), 1),
    # Medicines that need none
    Edit("01-002", SAFETY, _medicine("Metformin", Day(-900, month_only=True), med_reason=1), 1),
    Edit("03-002", SAFETY, _medicine("Influenza vaccine", Day(44), med_reason=2), 1),
    Edit("03-014", SAFETY, _medicine("Loratadine", Day(-4)), 1),
    # Severe is not serious
    Edit("03-015", SAFETY, _event("Migraine", 9, 10, ae_severity=3, ae_description="Treated at home with rest."), 1),
    # Reported in exactly 24 hours, although the site heard of it long after its onset
    Edit(
        "01-014",
        SAFETY,
        _admission(
            "Appendicitis",
            17,
            Day(26, "16:30"),
            Day(27, "16:30"),
            "Admitted with abdominal pain. The appendix was removed that night.",
        ),
        1,
    ),
    # Not reported yet, but the site heard of it only today
    Edit(
        "02-015",
        SAFETY,
        _admission(
            "Kidney stone",
            57,
            Day(0, "00:00", from_today=True),
            "",
            "Admitted with flank pain. Given fluids and pain relief, and the stone passed.",
        ),
        1,
    ),
)

PLANTED = (
    # The built-in checks
    Planted("required", "01-002", WEEK_4, "pulse", {"pulse": ""}),
    Planted("required", "03-003", SCREENING, "cigarettes", {"smoker": 1, "cigarettes": ""}),
    Planted("required", "03-005", SCREENING, "history", {f"history___{code}": 0 for code in range(4)}),
    Planted("required", "03-008", SAFETY, "ae_severity", {"ae_severity": ""}, 1),
    Planted("type", "02-003", WEEK_12, "potassium", {"potassium": "4..2"}),
    Planted("type", "03-010", WEEK_4, "alt", {"alt": "<5"}),
    Planted("range", "01-007", WEEK_8, "sbp", {"sbp": 1420}),
    Planted("range", "03-002", WEEK_4, "creatinine", {"creatinine": 1}),
    Planted("choice", "02-006", SCREENING, "consent_version", {"consent_version": 3}),
    Planted("hidden", "02-010", SCREENING, "pregnancy_test", {"sex": 2, "pregnancy_test": 0}),
    Planted("calculation", "01-011", SCREENING, "bmi", {"height": 170, "weight": 82, "bmi": 24.9}),
    Planted("duplicate", "03-011", BASELINE, "subject_id", Whole.DOUBLED),
    # Variables
    Planted("plausible-bmi", "02-017", SCREENING, "bmi", {"height": 170, "weight": 181, "bmi": 62.6}),
    Planted("missed-tablets-explained", "03-014", WEEK_4, "missed_reason", {"adherence": 82}),
    Planted("hospital-number", "01-015", SCREENING, "hospital_number", {"hospital_number": "DEMO-4417"}),
    Planted("pressure-order", "01-003", BASELINE, "dbp", {"sbp": 142, "dbp": 148}),
    Planted("diagnosed-first", "02-008", SCREENING, "diagnosis_date", {"diagnosis_date": Day(70, month_only=True)}),
    Planted(
        "medication-not-in-future",
        "01-017",
        SAFETY,
        "med_start",
        _medicine("Atorvastatin", Day(340, from_today=True), med_reason=1),
        1,
    ),
    Planted("visits-in-order", "02-012", WEEK_8, "visit_date", {"visit_date": Day(22)}),
    Planted("visit-windows", "02-012", WEEK_8, "visit_date", {}),  # the same wrong date
    Planted("pressure-change", "03-004", WEEK_8, "sbp", {"sbp": 84, "dbp": 60}),
    Planted("unusual-pulse", "01-012", WEEK_12, "pulse", {"pulse": 168}),
    # Eligibility
    Planted("adult", "02-005", SCREENING, "age", {"age": 17}),
    Planted("hypertension", "01-019", SCREENING, "sbp", {"sbp": 131}),
    Planted("kidney-function", "03-007", SCREENING, "egfr", {"egfr": 38, "creatinine": 168}),
    Planted("kidney-function-known", "03-019", SCREENING, "egfr", {"egfr": "NASK"}),
    Planted("not-pregnant", "02-019", SCREENING, "pregnancy_test", {"sex": 1, "age": 34, "pregnancy_test": 1}),
    # Deviations
    Planted("consent-first", "03-001", SCREENING, "visit_date", {"consent_date": timedelta(days=5)}),
    Planted("visit-windows", "01-005", WEEK_4, "visit_date", {"visit_date": Day(32)}),
    Planted("visit-windows", "03-009", WEEK_4, "visit_date", {"visit_date": Day(40)}),
    Planted("missed-visits", "03-003", WEEK_8, "visit_date", Whole.REMOVED),
    Planted("missing-forms", "03-005", WEEK_12, "labs_complete", unopened("labs")),
    Planted("nothing-after-withdrawal", "02-007", WEEK_4, "visit_date", {"visit_date": Day(31)}),
    Planted("one-tablet", "01-004", WEEK_8, "daily_tablets", {"daily_tablets": 2}),
    Planted(
        "adherence",
        "02-002",
        WEEK_8,
        "adherence",
        {"adherence": 61, "missed_reason": "Stopped for ten days because of dizzy spells"},
    ),
    Planted(
        "prohibited-medication",
        "03-010",
        SAFETY,
        "med_class",
        _medicine("Spironolactone", Day(35), med_class=2, med_reason=1),
        1,
    ),
    # Adverse events
    Planted(
        "sae-reported-in-time",
        "03-009",
        SAFETY,
        "ae_reported",
        _admission("Pneumonia", 47, Day(49, "09:15"), Day(52, "11:00"), "Admitted with fever. Given antibiotics."),
        1,
    ),
    Planted(
        "sae-reported-in-time",
        "03-018",
        SAFETY,
        "ae_reported",
        _admission("Wrist fracture", 20, Day(-2, "14:00", from_today=True), "", "Fell."),
        1,
    ),
    Planted(
        "sae-reported-in-time",
        "01-011",
        SAFETY,
        "ae_aware",
        _admission("Gastroenteritis", 61, "", Day(64, "10:00"), "Admitted with vomiting. Given fluids."),
        1,
    ),
    Planted(
        "admission-is-serious",
        "02-004",
        SAFETY,
        "ae_serious",
        {
            "ae_term": "Syncope",
            "ae_severity": 3,
            "ae_admitted": 1,
            "ae_causality": 0,
            "ae_description": "Fainted an hour after the morning tablet, with a pressure of 82/50. Kept overnight.",
        },
        2,
    ),
    Planted("event-dates", "01-008", SAFETY, "ae_end", {"ae_end": timedelta(days=-15)}, 1),
    Planted("event-dates", "02-020", SAFETY, "ae_onset", _event("Knee pain", -60, None), 1),
    Planted("event-outcome", "03-012", SAFETY, "ae_outcome", {"ae_end": ""}, 1),
    Planted("event-outcome", "02-016", SAFETY, "ae_outcome", {"ae_end": Day(30)}, 1),
    Planted("causality", "01-016", SAFETY, "ae_causality", {"ae_causality": ""}, 1),
    Planted("liver-signal", "02-006", WEEK_12, "alt", {"alt": 260}),
    Planted("potassium-signal", "01-004", WEEK_12, "potassium", {"potassium": 5.9}),  # its events ended long before
    Planted("new-medication", "01-007", SAFETY, "med_start", _medicine("Amoxicillin", Day(38)), 1),
    Planted("withdrawal-signal", "03-013", END, "withdrawal_reason", {"withdrawal_reason": 1}),
)
