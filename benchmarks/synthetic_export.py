"""Generates a synthetic REDCap export: 10 events, 10 forms of 30 fields, 500 rules and a few planted errors."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.study import DATES, DETAILS, EVENTS, FORMS, GATES, HIGHEST, LOWEST, MEASURES, USED_AT, rule_kinds

ERROR_RATE = 0.0002
DICTIONARY_COLUMNS = (
    *("field_name", "form_name", "section_header", "field_type", "field_label", "select_choices_or_calculations"),
    *("field_note", "text_validation_type_or_show_slider_number", "text_validation_min", "text_validation_max"),
    *("identifier", "branching_logic", "required_field", "custom_alignment", "question_number"),
    *("matrix_group_name", "matrix_ranking", "field_annotation"),
)


def _dictionary(form: str) -> Iterator[list[str | None]]:
    def row(name: str, kind: str, choices: str = "", validation: str = "", **more: str) -> list[str | None]:
        cells = {
            "field_name": name,
            "form_name": form,
            "field_type": kind,
            "field_label": f"Synthetic {name}",
            "select_choices_or_calculations": choices,
            "text_validation_type_or_show_slider_number": validation,
        } | more
        return [cells.get(column) or None for column in DICTIONARY_COLUMNS]

    limits = {"text_validation_min": str(LOWEST), "text_validation_max": str(HIGHEST)}
    yield row("record_id" if form == FORMS[0] else f"{form}_initials", "text")
    for name in DATES:
        yield row(f"{form}_{name}", "text", "", "date_ymd", required_field="y")
    for name in GATES:
        yield row(f"{form}_{name}", "yesno", required_field="y")
    for number, name in enumerate(MEASURES):
        validation, required = "number" if number % 2 else "integer", "y" if number < 6 else ""
        yield row(f"{form}_{name}", "text", "", validation, required_field=required, **limits)
    for name, gate in DETAILS.items():
        yield row(f"{form}_{name}", "text", "", "number", required_field="y", branching_logic=f"[{form}_{gate}] = '1'")
    yield row(f"{form}_grade", "radio", "1, Mild | 2, Moderate | 3, Severe")
    yield row(f"{form}_signs", "checkbox", "1, Fever | 2, Cough | 3, Rash")
    yield row(f"{form}_note", "notes")
    yield row(f"{form}_index", "calc", f"round([{form}_m0] * 100 / [{form}_m2], 1)")


def _rules() -> Iterator[dict[str, str]]:
    for name, kind, _, field, other in rule_kinds():
        require = {
            "range": f"[{field}] >= 20 and [{field}] <= 180",
            "required": f"[{field}] <> ''",
            "cross_field": f"[{field}] > [{other}]",
            "dates": f"datediff([{other}], [{field}], 'd', true) >= 0",
            "cross_event": f"abs([{field}] - [{EVENTS[0]}][{field}]) <= 40",
            "sum": f"([{field}] + [{other}]) / 2 < 175",
        }[kind]
        when = f"[{other}] = '1'" if kind == "required" else ""
        yield {"id": name, "class": "variable", "severity": "warning", "field": field} | {
            "when": when,
            "require": require,
            "message": f"Please check {field}.",
        }


def _form_columns(form: str, used: Any, random: np.random.Generator) -> dict[str, pl.Series]:
    size = len(used)

    def sometimes() -> pl.Series:
        return pl.Series(random.random(size) < ERROR_RATE)

    def cells(values: Any, wrong: str | None = None, filled: Any = True) -> pl.Series:
        text = pl.Series(values).cast(pl.String)
        text = text if wrong is None else text.set(sometimes(), wrong)
        return text.set(~pl.Series(used & filled) | sometimes(), None)

    columns = {} if form == FORMS[0] else {"initials": cells(random.choice(["AB", "CD", "EF"], size))}
    start = np.datetime64("2024-01-01") + random.integers(0, 600, size)
    end = start + np.where(sometimes().to_numpy(), -3, random.integers(0, 9, size))
    columns |= {"start": cells(start, "2024-02-30"), "end": cells(end)}
    gates = {name: random.integers(0, 2, size) for name in GATES}
    columns |= {name: cells(values, "7") for name, values in gates.items()}
    for number, name in enumerate(MEASURES):
        values = 160 - 10 * number + random.integers(0, 9, size) + np.where(sometimes().to_numpy(), 150, 0)
        columns[name] = cells(values + random.integers(0, 10, size) / 10 if number % 2 else values, "n/a")
    for name, gate in DETAILS.items():
        columns[name] = cells(random.integers(1, 999, size) / 10, filled=(gates[gate] == 1) | sometimes().to_numpy())
    columns["grade"] = cells(random.integers(1, 4, size), "9")
    for code in (1, 2, 3):
        columns[f"signs___{code}"] = pl.Series(random.integers(0, 2, size)).cast(pl.String).set(pl.Series(~used), None)
    columns["note"] = cells(np.full(size, "Seen, no change"), filled=random.random(size) < 0.1)
    m0, m2 = (columns[name].cast(pl.Float64, strict=False) for name in ("m0", "m2"))
    columns["index"] = cells((m0 * 100 / m2).round(1, mode="half_away_from_zero"), "1.5")
    columns["complete"] = pl.Series(np.full(size, "2")).set(pl.Series(~used), None)
    return {f"{form}_{name}": column for name, column in columns.items()}


def write_export(folder: Path, subjects: int) -> None:
    random = np.random.default_rng(1)
    visit = np.tile(np.arange(len(EVENTS)), subjects)
    columns = {
        "record_id": pl.Series(np.repeat(np.arange(1, subjects + 1), len(EVENTS))).cast(pl.String).str.zfill(5),
        "redcap_event_name": pl.Series(EVENTS).gather(visit),
    }
    for form in FORMS:
        columns |= _form_columns(form, np.isin(visit, USED_AT[form]), random)
    pl.DataFrame(columns).write_csv(folder / "records.csv")
    fields = [row for form in FORMS for row in _dictionary(form)]
    schema = dict.fromkeys(DICTIONARY_COLUMNS, pl.String)
    pl.DataFrame(fields, schema, orient="row").write_csv(folder / "dictionary.csv")
    pl.DataFrame({"event_name": EVENTS, "arm_num": 1, "unique_event_name": EVENTS}).write_csv(folder / "events.csv")
    used = [(1, EVENTS[number], form) for form in FORMS for number in USED_AT[form]]
    pl.DataFrame(used, ["arm_num", "unique_event_name", "form"], orient="row").write_csv(folder / "designations.csv")
    (folder / "rules.json").write_text(json.dumps(list(_rules()), indent=1))
