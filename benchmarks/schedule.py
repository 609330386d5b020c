"""Times the schedule's templates on a synthetic trial, and checks their findings against those that were planted.

Run `python -m benchmarks.schedule` in the checkout.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta

import polars as pl

from cra_agent.engine.design import Design, Event, Field
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.plan import Plan
from cra_agent.engine.rows import EVENT, PLACE_COLUMNS
from cra_agent.engine.rules import parse_rule
from cra_agent.engine.setup import parse_setup

NOW = datetime(2026, 1, 31, 8)  # noqa: DTZ001
DAYS = {f"week_{weeks}_arm_1": weeks * 7 for weeks in range(0, 40, 4)}
FIRST = next(iter(DAYS))
MARGIN, GRACE, ERROR_RATE = 3, 7, 0.01
FORMS = {"entry": ("id", "consent", "born", "entered", "left"), "visit": ("seen",), "labs": ("egfr",)}
VALIDATIONS = {"id": "", "egfr": "number"}
DESIGN = Design(
    fields=tuple(
        Field(name=name, form=form, type="text", validation=VALIDATIONS.get(name, "date_ymd"))
        for form, names in FORMS.items()
        for name in names
    ),
    events=tuple(Event(name=name) for name in DAYS),
    designations={name: tuple(FORMS)[name != FIRST :] for name in DAYS},
    repeats=(),
)
SETUP = parse_setup(
    {"consent_date": "consent", "birth_date": "born", "enrolment_date": "entered", "withdrawal_date": "left"}
    | {
        "visits": [
            {"event": e, "date": "seen", "day": day, "before": MARGIN, "after": MARGIN} for e, day in DAYS.items()
        ]
    }
)
RULES = [
    parse_rule({"id": name, "template": name, "inputs": {"minimum": 18} if name == "eligibility_age" else {}})
    for name in (
        "visit_window",
        "missed_visit",
        "missing_form",
        "before_consent",
        "after_withdrawal",
        "eligibility_age",
    )
]

Planted = set[tuple[str, str, str]]


def _subject(name: str, chance: random.Random, planted: Planted) -> list[dict[str, object]]:
    def plant(rule: str, event: str) -> bool:
        if wanted := chance.random() < ERROR_RATE:
            planted.add((rule, name, event))
        return wanted

    today = NOW.date()
    entered = today - timedelta(chance.randrange(400))
    left = entered + timedelta(14 + 28 * chance.randrange(9)) if chance.random() < 0.1 else date.max
    rows: list[dict[str, object]] = [
        {"id": name, EVENT: FIRST, "entered": entered, "seen": entered, "egfr": 90}
        | {"consent": entered + timedelta(plant("before_consent", FIRST)), "left": left if left <= today else None}
        | {"born": entered - timedelta(6000 if plant("eligibility_age", FIRST) else 20_000)}
    ]
    for event, day in list(DAYS.items())[1:]:
        seen = entered + timedelta(day)
        if seen + timedelta(MARGIN + GRACE + 2) >= today:
            break
        if seen > left:
            if plant("after_withdrawal", event):
                rows.append({"id": name, EVENT: event, "seen": seen})
        elif not plant("missed_visit", event):
            seen += timedelta(MARGIN + 1 if plant("visit_window", event) else chance.randint(-MARGIN, MARGIN))
            rows.append({"id": name, EVENT: event, "seen": seen, "egfr": None if plant("missing_form", event) else 90})
    else:
        return rows
    # The visit at which the loop stopped may be just overdue, so it is attended unless it lies ahead.
    if seen <= min(today, left):
        rows.append({"id": name, EVENT: event, "seen": seen, "egfr": 90})
    return rows


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments, now=NOW)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=10_000)
    planted: Planted = set()
    chance = random.Random(1)
    listed = [row for number in range(parser.parse_args().subjects) for row in _subject(str(number), chance, planted)]
    columns = dict.fromkeys([*DESIGN.by_name, *PLACE_COLUMNS], pl.String)
    rows = pl.DataFrame([{key: value and str(value) for key, value in row.items()} for row in listed], columns)
    plan = Plan(DESIGN, RULES, SETUP)
    found = {each.target[:3] for each in evaluate(plan, rows, now=NOW).failures}
    print(f"{rows.height} rows; planted {len(planted)}, missed {len(planted - found)}, extra {len(found - planted)}")
    print(f"Whole study: {statistics.median(seconds(evaluate, plan, rows) for _ in range(3)):.2f} s")
    alone = [seconds(evaluate, plan, rows.filter(pl.col("id") == str(number))) for number in range(50)]
    print(f"One subject: {statistics.median(alone) * 1000:.0f} ms")
    return int(found != planted)


if __name__ == "__main__":
    sys.exit(main())
