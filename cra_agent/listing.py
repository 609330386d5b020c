"""Findings as people receive them: rows for JSON and pages, and the CSV and Excel files made of those rows."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from core.text import Text
from cra_agent.engine.design import Design
from cra_agent.engine.outcomes import MASK, Failure, Read, Unevaluated

FINDING_KEYS = (
    "subject",
    "event",
    "form",
    "instance",
    "field",
    "check",
    "class",
    "severity",
    "value",
    "message",
    "site",
)
UNEVALUATED_KEYS = ("field", "check", "reason", "rows")
_ROWS_PER_SHEET = 1_048_575  # Excel's limit, less the header
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)

Rows = Sequence[Mapping[str, Any]]
Headings = Mapping[str, str] | None  # by key; with none, the keys are the headings


def masked(failure: Failure, design: Design) -> Failure:
    """The failure without the values of fields that are marked as identifiers. A blank stays visibly blank."""
    value = _shown(failure.target.field, failure.value, design)
    return failure._replace(value=value, read=masked_reads(failure.read, design))


def masked_reads(reads: Sequence[Read], design: Design) -> tuple[Read, ...]:
    return tuple(each._replace(value=_shown(each.field, each.value, design)) for each in reads)


def _shown(name: str, value: str, design: Design) -> str:
    return MASK if value and name in design.by_name and design.by_name[name].identifier else value


def finding_row(failure: Failure, language: str) -> dict[str, Any]:
    """Pass the failure through `masked` first."""
    target = failure.target
    return {
        "subject": target.subject,
        "event": target.event or None,
        "form": target.form,
        "instance": target.instance or None,
        "field": target.field,
        "check": target.check,
        "class": str(failure.rule_class),
        "severity": str(failure.severity),
        "value": failure.value,
        "message": failure.message.render(language),
        "site": failure.site or None,
    }


def unevaluated_row(entry: Unevaluated, language: str) -> dict[str, Any]:
    return {"field": entry.field, "check": entry.check, "reason": entry.reason.render(language), "rows": entry.rows}


def to_csv(rows: Rows, *, headings: Headings = None) -> bytes:
    """With a byte-order mark, without which Excel garbles Chinese."""
    keys = list(rows[0]) if rows else FINDING_KEYS
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(headings[key] if headings else key for key in keys)
    writer.writerows([defused(row[key]) for key in keys] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def defused(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula. A plain negative number needs none."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    is_formula = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{value}" if is_formula else value


def to_xlsx(rows: Rows, *, unevaluated: Rows = (), language: str = "en", headings: Headings = None) -> bytes:
    """The findings, then a sheet of what could not be evaluated, as rows from `unevaluated_row`."""
    from xlsxwriter import Workbook  # loaded only when needed, for start-up time

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        _add_sheets(book, Text("Findings").render(language), rows, FINDING_KEYS, headings)
        _add_sheets(book, Text("Could not be evaluated").render(language), unevaluated, UNEVALUATED_KEYS, headings)
    return content.getvalue()


def _add_sheets(book: Any, title: str, rows: Rows, usual_keys: Sequence[str], headings: Headings) -> None:
    keys = list(rows[0]) if rows else usual_keys
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    for number, start in enumerate(range(0, max(len(rows), 1), _ROWS_PER_SHEET), start=1):
        part = rows[start : start + _ROWS_PER_SHEET]
        sheet = book.add_worksheet(title if number == 1 else f"{title} {number}")
        for column, key in enumerate(keys):
            widest = max((len(str(row[key] or "")) for row in part[:200]), default=0)
            sheet.set_column(column, column, min(max(widest, len(key)) + 4, 90))
            sheet.write_string(0, column, headings[key] if headings else key, bold)
            for line, row in enumerate(part, start=1):
                _write_cell(sheet, line, column, row[key], as_text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(part), len(keys) - 1)


def _write_cell(sheet: Any, line: int, column: int, value: object, as_text: Any) -> None:
    if isinstance(value, int):
        sheet.write_number(line, column, value)
    elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take this for markup of its own, and write it into the file unescaped.
        sheet.write_rich_string(line, column, value[:1], value[1:2], value[2:], as_text)
    elif value:
        sheet.write_string(line, column, str(value), as_text)
