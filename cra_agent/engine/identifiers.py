"""The fields whose values say who a subject is."""

import re

from cra_agent.engine.design import Design, Field


def identifying_fields(design: Design) -> set[str]:
    """The record id, those marked as identifiers, and text that REDCap puts together from one that is marked."""
    marked = {field.name for field in design.fields if field.identifier}
    return {design.record_id.name, *marked, *(field.name for field in design.fields if _is_made_from(field, marked))}


def _is_made_from(field: Field, names: set[str]) -> bool:
    return "@CALCTEXT" in field.annotation.upper() and not names.isdisjoint(re.findall(r"\[(\w+)", field.annotation))
