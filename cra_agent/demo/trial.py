"""The synthetic trial as the files that REDCap would export, with a declared table of planted errors."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import NamedTuple

from cra_agent.demo.forms import BASELINE, FORMS, RULES, SAFETY, SCREENING, VISITS, WEEK_4, WEEK_8, WEEK_12, Variable
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, PLACE_COLUMNS, SITE
from cra_agent.redcap.formats.choices import parse_choices
from cra_agent.redcap.formats.files import File
from cra_agent.redcap.formats.kinds import DICTIONARY_COLUMNS

MISSING_CODES = ("UNK", "NASK")
_SITES = {"01": "demo_north", "02": "demo_east", "03": "demo_south"}
_SUBJECTS_PER_SITE = 20
_SCREEN_FAILURES = {"01-009", "02-013", "03-006", "03-017"}
_TERMS = ("Headache", "Dizziness", "Dry cough", "Ankle swelling", "Nausea", "Fatigue", "Common cold")

Row = dict[str, object]


class Planted(NamedTuple):
    """One error: the finding that it must give, and the cells to change. A timedelta moves a date."""

    check: str
    subject: str
    event: str
    field: str
    changes: Row
    instance: int = 0


PLANTED = (
    Planted("required", "01-002", WEEK_4, "pulse", {"pulse": ""}),
    Planted("required", "03-003", SCREENING, "cigarettes", {"smoker": 1, "cigarettes": ""}),
    Planted("required", "03-005", SCREENING, "history", {f"history___{code}": 0 for code in range(4)}),
    Planted("required", "03-008", SAFETY, "ae_severity", {"ae_severity": ""}, instance=1),
    Planted("type", "02-003", WEEK_12, "potassium", {"potassium": "4..2"}),
    Planted("type", "03-010", WEEK_4, "alt", {"alt": "<5"}),
    Planted("range", "01-007", WEEK_8, "sbp", {"sbp": 1420}),
    Planted("range", "03-002", WEEK_4, "creatinine", {"creatinine": 1}),
    Planted("choice", "02-006", SCREENING, "consent_version", {"consent_version": 3}),
    Planted("hidden", "02-010", SCREENING, "pregnancy_test", {"sex": 2, "pregnancy_test": 0}),
    Planted("calculation", "01-011", SCREENING, "bmi", {"height": 170, "weight": 82, "bmi": 24.9}),
    Planted("duplicate", "03-011", BASELINE, "subject_id", {}),
    Planted("adult", "02-005", SCREENING, "age", {"age": 17}),
    Planted("kidney-function", "03-007", SCREENING, "egfr", {"egfr": 38, "creatinine": 168}),
    Planted("consent-first", "03-001", SCREENING, "consent_date", {"consent_date": timedelta(days=5)}),
    Planted("week-4-window", "01-005", WEEK_4, "visit_date", {"visit_date": timedelta(days=9)}),
    Planted("week-4-window", "03-009", WEEK_4, "visit_date", {"visit_date": timedelta(days=12)}),
    Planted("adherence", "02-002", WEEK_8, "adherence", {"adherence": 61}),
    Planted("pressure-order", "01-003", BASELINE, "dbp", {"sbp": 94, "dbp": 148}),
    Planted(
        "admission-is-serious",
        "02-004",
        SAFETY,
        "ae_serious",
        {"ae_term": "Syncope", "ae_severity": 3, "ae_admitted": 1},
        instance=2,
    ),
    Planted("ends-after-onset", "01-008", SAFETY, "ae_end", {"ae_end": timedelta(days=-15)}, instance=1),
)


def demo_files(today: date, *, planted: bool = True) -> dict[str, File]:
    """The same trial whatever the day, with its dates moved so that it is still recruiting on `today`."""
    rows = [row for site in _SITES for n in range(1, _SUBJECTS_PER_SITE + 1) for row in _subject(site, n, today)]
    for error in PLANTED if planted else ():
        _plant(rows, error)
    columns = ["subject_id", *PLACE_COLUMNS, *(name for form in FORMS for name in _columns(form))]
    return {
        "dictionary": _csv(
            "dictionary",
            list(DICTIONARY_COLUMNS.values()),
            (_definition(form, variable) for form, variables in FORMS.items() for variable in variables),
        ),
        "records": _csv("records", columns, ([row.get(name, "") for name in columns] for row in rows)),
        "events": _csv(
            "events",
            ["event_name", "arm_num", "unique_event_name", "day_offset"],
            ([visit.label, 1, event, visit.day] for event, visit in VISITS.items()),
        ),
        "designations": _csv(
            "designations",
            ["arm_num", "unique_event_name", "form"],
            ([1, event, form] for event, visit in VISITS.items() for form in visit.forms),
        ),
        "rules": File("synthetic-rules.yaml", RULES.encode()),
    }


def _subject(site: str, number: int, today: date) -> Iterator[Row]:
    subject = f"{site}-{number:03}"
    random = Random(subject)  # noqa: S311
    baseline = today - timedelta(days=230 - 11 * number + random.randint(0, 8))
    enrolled = subject not in _SCREEN_FAILURES
    pressure, kidneys = random.randint(146, 168), random.randint(68, 105) if enrolled else random.randint(32, 40)
    for event in [SCREENING, BASELINE, WEEK_4, WEEK_8, WEEK_12] if enrolled else [SCREENING]:
        visit = VISITS[event]
        day = baseline + timedelta(days=visit.day + (random.randint(-2, 2) if visit.day else 0))
        if day > today:
            break
        values = _measurements(random, day, pressure - max(visit.day, 0) // 6, kidneys)
        if event == SCREENING:
            values |= _screening(random, subject, day, baseline if enrolled else None)
        yield _row(subject, event, values)
    if enrolled and number % 4 == 0 and number < _SUBJECTS_PER_SITE:
        for instance in range(1, 3 if number < 10 else 2):
            onset = baseline + timedelta(days=instance * 14 + random.randint(0, 9))
            values = _adverse_event(random, onset, ongoing=number > 12)
            yield _row(subject, SAFETY, values) | {INSTRUMENT: "adverse_events", INSTANCE: instance}


def _row(subject: str, event: str, values: Row) -> Row:
    row: Row = {"subject_id": subject, EVENT: event, SITE: _SITES[subject[:2]]}
    for form in VISITS[event].forms:
        row |= {name: values.get(name, "") for name in _columns(form)} | {f"{form}_complete": 2}
    return row


def _screening(random: Random, subject: str, day: date, randomised_on: date | None) -> Row:
    female, smoker = random.random() < 0.5, random.random() < 0.25
    height = random.randint(152, 172) if female else random.randint(163, 188)
    weight = round(random.uniform(21, 32) * height**2 / 10_000, 1)
    history = [int(random.random() < share) for share in (0.25, 0.35, 0.1)]
    return {
        "consent_date": day - timedelta(days=random.randint(0, 2)),
        "consent_version": 1 if int(subject[-3:]) <= 12 else 2,
        "hospital_number": f"DEMO-{random.randint(100_000, 999_999)}",
        "age": random.randint(38, 76),
        "sex": 1 if female else 2,
        "height": height,
        "weight": weight,
        "bmi": (Decimal(str(weight)) * 10_000 / height**2).quantize(Decimal("0.1"), ROUND_HALF_UP),
        "smoker": int(smoker),
        "cigarettes": random.choice([5, 10, 15, 20, "UNK"]) if smoker else "",
        **{f"history___{code}": ticked for code, ticked in enumerate([int(not any(history)), *history])},
        "pregnancy_test": 0 if female else "",
        "eligible": int(randomised_on is not None),
        "randomised": int(randomised_on is not None),
        "randomisation_date": randomised_on or "",
    }


def _measurements(random: Random, day: date, pressure: int, kidneys: int) -> Row:
    egfr = kidneys + random.randint(-4, 4)
    return {
        "visit_date": day,
        "sbp": pressure + random.randint(-5, 5),
        "dbp": round(pressure * 0.6) + random.randint(-5, 5),
        "pulse": random.randint(58, 92),
        "alt": random.randint(11, 42),
        "creatinine": 6400 // egfr,
        "potassium": round(random.uniform(3.6, 5.0), 1),
        "egfr": egfr,
        "adherence": random.randint(86, 104),
    }


def _adverse_event(random: Random, onset: date, *, ongoing: bool) -> Row:
    return {
        "ae_term": random.choice(_TERMS),
        "ae_onset": onset,
        "ae_severity": random.choice([1, 1, 2]),
        "ae_admitted": 0,
        "ae_serious": 0,
        "ae_outcome": 2 if ongoing else 1,
        "ae_end": "" if ongoing else onset + timedelta(days=random.randint(1, 9)),
    }


def _plant(rows: list[Row], error: Planted) -> None:
    place = (error.subject, error.event, error.instance)
    [row] = [row for row in rows if (row["subject_id"], row[EVENT], row.get(INSTANCE, 0)) == place]
    for name, change in error.changes.items():
        value = row[name]
        row[name] = value + change if isinstance(value, date) and isinstance(change, timedelta) else change
    if error.check == "duplicate":
        rows.insert(rows.index(row), dict(row))


def _columns(form: str) -> Iterator[str]:
    for variable in FORMS[form]:
        if variable.type == "checkbox":
            yield from (f"{variable.name}___{choice.code}" for choice in parse_choices(variable.options))
        elif variable.name != "subject_id":
            yield variable.name
    yield f"{form}_complete"


def _definition(form: str, variable: Variable) -> list[str]:
    cells = {
        "field_name": variable.name,
        "form_name": form,
        "field_type": variable.type,
        "field_label": variable.label,
        "select_choices_or_calculations": variable.options,
        "text_validation_type_or_show_slider_number": variable.validation,
        "text_validation_min": variable.minimum,
        "text_validation_max": variable.maximum,
        "identifier": "y" if variable.identifier else "",
        "branching_logic": variable.branching,
        "required_field": "y" if variable.required else "",
    }
    return [cells.get(column, "") for column in DICTIONARY_COLUMNS]


def _csv(name: str, header: list[str], rows: Iterable[Sequence[object]]) -> File:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return File(f"synthetic-{name}.csv", text.getvalue().encode())
