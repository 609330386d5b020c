"""What a version changed, line by line."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

from django.forms import Field
from django.utils.translation import gettext

from protocol_agent.models import PlaybookVersion

Line = tuple[str, str]  # "removed" or "added", and the line


def with_diffs(versions: Iterable[PlaybookVersion], fields: Mapping[str, Field]) -> list[dict[str, Any]]:
    return [
        {
            "version": version,
            "diffs": [
                (fields[name].label if name in fields else name, _diff(*(_lines(v, fields.get(name)) for v in change)))
                for name, change in version.changes.items()
            ],
        }
        for version in versions
    ]


def _diff(before: list[str], after: list[str]) -> list[Line]:
    lines: list[Line] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            lines += [("removed", line) for line in before[old_start:old_end]]
            lines += [("added", line) for line in after[new_start:new_end]]
    return lines


def _lines(value: Any, field: Field | None) -> list[str]:
    """A value as its input shows it."""
    if value is None:
        return []
    if isinstance(value, bool):
        return [gettext("Yes") if value else gettext("No")]
    if choices := dict(getattr(field, "choices", ())):
        return [str(choices.get(each, each)) for each in (value if isinstance(value, list) else [value])]
    return str(field.prepare_value(value) if field else value).splitlines()
