"""A dictionary's minimums and maximums, with what a spreadsheet did to them undone."""

import re

from cra_agent.engine.design import Field
from cra_agent.redcap.formats.choices import half_width
from cra_agent.redcap.formats.dates import DateOrder, as_stored, is_date, proved_orders, read_date, stored_time

_SIDES = ("minimum", "maximum")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[, \u00a0\u202f][0-9]{3})+(?:\.[0-9]+)?")


def with_stored_limits(fields: list[Field], order: DateOrder | None, delimiter: str | None) -> tuple[Field, ...]:
    """A date that stays ambiguous is left for the range check to list as unevaluated."""
    limits = {
        (field.name, side): half_width(getattr(field, side)).strip("'‘’ ")
        for field in fields
        for side in _SIDES
        if getattr(field, side)
    }
    dated = {field.name for field in fields if is_date(field.validation)}
    readings = {key: reading for key, limit in limits.items() if key[0] in dated and (reading := read_date(limit))}
    proved = proved_orders(readings.values())
    order = proved.pop() if len(proved) == 1 else order

    def stored(field: Field, side: str) -> str:
        limit = limits[field.name, side]
        if reading := readings.get((field.name, side)):
            # A limit with no time stands for its whole day.
            validation = field.validation if reading.clock is not None else "date"
            return as_stored(reading, validation, next(iter(proved_orders([reading])), order)) or limit
        if field.validation.startswith("time"):
            return stored_time(field.validation, limit)
        return _without_separators(limit, field, delimiter)

    changes = ({side: stored(field, side) for side in _SIDES if (field.name, side) in limits} for field in fields)
    return tuple(
        field.model_copy(update=change) if change else field for field, change in zip(fields, changes, strict=True)
    )


def _without_separators(limit: str, field: Field, delimiter: str | None) -> str:
    """One comma is a decimal mark where the field says so, or where the file is from a locale that uses it."""
    is_whole = field.validation == "integer" or field.type == "slider"
    may_be_decimal = not is_whole and ("comma" in field.validation or delimiter == ";")
    if not _GROUPED.fullmatch(limit) or (may_be_decimal and re.fullmatch(r"[-+]?\d+,\d+", limit)):
        return limit
    return re.sub(r"[,\s]", "", limit)
