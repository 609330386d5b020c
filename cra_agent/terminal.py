"""The result of `trialwright check`, laid out for a terminal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

from core.text import Text

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_LONGEST_VALUE = 24
_HEADINGS = {
    "subject": Text("Subject"),
    "event": Text("Event"),
    "instance": Text("Instance"),
    "field": Text("Field"),
    "check": Text("Check"),
    "severity": Text("Severity"),
    "value": Text("Value"),
    "message": Text("Message"),
    "rows": Text("Rows"),
    "reason": Text("Reason"),
}


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def as_table(report: Mapping[str, Any], language: str) -> str:
    study = Text("Fields: %(fields)s. Forms: %(forms)s. Subjects: %(subjects)s. Rows: %(rows)s.", **report["study"])
    blocks = [study.render(language)]
    if report["findings"]:
        keys = ["subject", "event", "instance", "field", "check", "severity", "value", "message"]
        blocks.append(_columns(report["findings"], keys, language))
    if report["unevaluated"]:
        table = _columns(report["unevaluated"], ["field", "check", "rows", "reason"], language)
        blocks.append(f"{Text('Could not be evaluated').render(language)}\n{table}")
    return "\n\n".join([*blocks, summary(report, language)]) + "\n"


def summary(report: Mapping[str, Any], language: str) -> str:
    severities = Counter(finding["severity"] for finding in report["findings"])
    found = Text(
        "Findings: %(total)s (%(critical)s critical, %(warning)s warning, %(info)s info).",
        total=severities.total(),
        **{severity: severities[severity] for severity in ("critical", "warning", "info")},
    )
    if not report["study"]["rows"]:
        found = Text("There are no records, so only the logic was checked.")
    skipped = Text(
        "Checks that could not be evaluated: %(checks)s. Values affected: %(rows)s.",
        checks=len({(entry["field"], entry["check"]) for entry in report["unevaluated"]}),
        rows=sum(entry["rows"] for entry in report["unevaluated"]),
    )
    return f"{found.render(language)}\n{skipped.render(language)}"


def _columns(rows: list[dict[str, Any]], keys: list[str], language: str) -> str:
    keys = [key for key in keys if any(row[key] for row in rows)]
    lines = [[_HEADINGS[key].render(language) for key in keys], *([_cell(row, key) for key in keys] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, 40) for width in widths])
    padded = ((cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)) for line in lines)
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _cell(row: dict[str, Any], key: str) -> str:
    text = printable(str(row[key] or ""))
    return text[: _LONGEST_VALUE - 1] + "…" if key == "value" and len(text) > _LONGEST_VALUE else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
