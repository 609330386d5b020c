"""How one design of a project differs from the next."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from core.text import Text
from cra_agent.engine.design import Design, Event, Field

PARTS = {
    "field": Text("Variable"),
    "event": Text("Event"),
    "designation": Text("Form at an event"),
    "repeat": Text("Repeating form or event"),
    "missing_code": Text("Missing-data code"),
    "record_id": Text("Record id"),
}
KINDS = {"added": Text("Added"), "removed": Text("Removed"), "changed": Text("Changed")}
ASPECTS = {
    "form": Text("Form"),
    "type": Text("Type"),
    "label": Text("Label"),
    "section": Text("Section header"),
    "note": Text("Field note"),
    "choices": Text("Choices"),
    "calculation": Text("Calculation"),
    "validation": Text("Validation"),
    "minimum": Text("Minimum"),
    "maximum": Text("Maximum"),
    "identifier": Text("Identifier"),
    "branching": Text("Branching logic"),
    "required": Text("Required"),
    "annotation": Text("Field annotation"),
    "arm": Text("Arm number"),
    "day_offset": Text("Day offset"),
    "offset_min": Text("Days before"),
    "offset_max": Text("Days after"),
}


class DesignChange(NamedTuple):
    part: str
    name: str
    kind: str
    aspect: str = ""
    before: str = ""
    after: str = ""


def design_changes(old: Design, new: Design) -> list[DesignChange]:
    """A list that either design was not given, such as the repeats of a CSV upload, is not compared."""
    before, after = _parts(old), _parts(new)
    return [change for part in before if part in after for change in _changes(part, before[part], after[part])]


def _parts(design: Design) -> dict[str, dict[str, dict[str, str]]]:
    parts: dict[str, dict[str, dict[str, str]]] = {
        "record_id": {design.record_id.name: {}},
        "field": {field.name: _aspects(field) for field in design.fields},
        "event": {event.name: _aspects(event) for event in design.events},
        "missing_code": {code: {} for code in design.missing_codes},
    }
    if design.designations is not None:
        parts["designation"] = {f"{event}/{form}": {} for event, forms in design.designations.items() for form in forms}
    if design.repeats is not None:
        parts["repeat"] = {"/".join(filter(None, place)): {} for place in design.repeats}
    return parts


def _aspects(item: Field | Event) -> dict[str, str]:
    return {name: _spelled(value) for name, value in item if name in ASPECTS}


def _spelled(value: object) -> str:
    """As in a data dictionary."""
    match value:
        case None | False:
            return ""
        case True:
            return "y"
        case float():
            return f"{value:g}"
        case tuple():
            return " | ".join(f"{choice.code}, {choice.label}" for choice in value)
    return str(value)


def _changes(part: str, old: Mapping[str, dict[str, str]], new: Mapping[str, dict[str, str]]) -> Iterator[DesignChange]:
    for name, aspects in old.items():
        if name not in new:
            yield DesignChange(part, name, "removed", before=aspects.get("label", ""))
            continue
        for aspect, value in aspects.items():
            if value.split() != new[name][aspect].split():  # files and the API space the same text differently
                yield DesignChange(part, name, "changed", aspect, value, new[name][aspect])
    yield from (DesignChange(part, name, "added", after=new[name].get("label", "")) for name in new if name not in old)
