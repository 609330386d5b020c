"""The benchmark's checks written by hand in pandas, a column at a time. Prints the findings as JSON.

It parses no logic, does not validate the file and does not count what it could not evaluate, so it does less work.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.study import DATES, DETAILS, EVENTS, FORMS, GATES, HIGHEST, LOWEST, MEASURES, USED_AT, rule_kinds

Failures = Iterator[tuple[str, str, pd.Series]]


def typed_columns(rows: pd.DataFrame) -> dict[str, pd.Series]:
    typed = {}
    for form in FORMS:
        for name in (*MEASURES, *DETAILS, "index"):
            numbers = pd.to_numeric(rows[f"{form}_{name}"], errors="coerce")
            typed[f"{form}_{name}"] = numbers.where(numbers % 1 == 0) if name in MEASURES[::2] else numbers
        for name in DATES:
            typed[f"{form}_{name}"] = pd.to_datetime(rows[f"{form}_{name}"], format="%Y-%m-%d", errors="coerce")
    return typed


def builtin_failures(rows: pd.DataFrame, typed: dict[str, pd.Series], filled: pd.DataFrame, form: str) -> Failures:
    def named(*names: str) -> list[str]:
        return [f"{form}_{name}" for name in names]

    ticks = named("signs___1", "signs___2", "signs___3")
    entered = filled[named(*DATES, *GATES, *MEASURES, *DETAILS, "grade", "note")].any(axis=1)
    started = entered | (rows[ticks] == "1").any(axis=1) | rows[f"{form}_complete"].isin(["1", "2"])
    for field in named(*DATES, *GATES, *MEASURES[:6]):
        yield "required", field, started & ~filled[field]
    for field, gate in zip(named(*DETAILS), named(*DETAILS.values()), strict=True):
        shown = rows[gate] == "1"
        yield "required", field, started & shown & ~filled[field]
        yield "hidden", field, ~shown & filled[field]
    for field in named(*DATES, *MEASURES, *DETAILS):
        yield "type", field, filled[field] & typed[field].isna()
    for field in named(*MEASURES):
        yield "range", field, (typed[field] < LOWEST) | (typed[field] > HIGHEST)
    for field in named(*GATES):
        yield "choice", field, filled[field] & ~rows[field].isin(["0", "1"])
    yield "choice", f"{form}_grade", filled[f"{form}_grade"] & ~rows[f"{form}_grade"].isin(["1", "2", "3"])
    yield "choice", f"{form}_signs", (filled[ticks] & ~rows[ticks].isin(["0", "1"])).any(axis=1)
    m0, m2, index = named("m0", "m2", "index")
    exact, stored = typed[m0] * 100 / typed[m2], typed[index]
    readable = (typed[m0].notna() | ~filled[m0]) & (typed[m2].notna() | ~filled[m2])
    agrees = ((exact - stored).abs() <= 0.050001) | (exact.isna() & stored.isna())
    yield "calculation", index, started & readable & ~agrees


def rule_failures(rows: pd.DataFrame, typed: dict[str, pd.Series], filled: pd.DataFrame) -> Failures:
    first_visit = rows["redcap_event_name"] == EVENTS[0]
    used = {form: rows["redcap_event_name"].isin([EVENTS[number] for number in USED_AT[form]]) for form in FORMS}
    subjects = rows["record_id"].astype("category")
    yes = {f"{form}_{gate}": rows[f"{form}_{gate}"] == "1" for form in FORMS for gate in GATES}
    for name, kind, form, field, other in rule_kinds():
        value = typed[field]
        if kind == "range":
            failed = (value < 20) | (value > 180)
        elif kind == "required":
            failed = yes[other] & ~filled[field]
        elif kind == "cross_field":
            failed = value <= typed[other]
        elif kind == "dates":
            failed = value < typed[other]
        elif kind == "cross_event":
            failed = (value - value.where(first_visit).groupby(subjects).transform("first")).abs().round(9) > 40
        else:
            failed = (value + typed[other]) / 2 >= 175
        yield name, field, failed & used[form]


def main(records: Path) -> None:
    rows = pd.read_csv(records, dtype=str, keep_default_na=False, na_values=[""])
    typed, filled = typed_columns(rows), rows.notna()
    failures = [failure for form in FORMS for failure in builtin_failures(rows, typed, filled, form)]
    failures += [*rule_failures(rows, typed, filled)]
    failures.append(("duplicate", "record_id", rows.duplicated(["record_id", "redcap_event_name"])))
    subjects, events = rows["record_id"].to_numpy(), rows["redcap_event_name"].to_numpy()
    findings = [
        {"subject": subjects[row], "event": events[row], "field": field, "check": check}
        for check, field, failed in failures
        for row in failed.to_numpy().nonzero()[0]
    ]
    print(json.dumps({"findings": findings}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
