"""Undoes a spreadsheet's respelling of whole columns of dates. A stray value stays, for the checks to find."""

import re
from collections import Counter

import polars as pl

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.redcap.formats.dates import DateOrder, Reading, as_stored, proved_orders, read_date
from cra_agent.redcap.formats.grid import Grid
from cra_agent.redcap.formats.labels import Samples

_WHOLLY = 0.9  # the share of a column's dates that must be respelled: a spreadsheet leaves alone those it cannot read
_SERIAL_NUMBER = r"^[1-6]\d{4}([.,]\d+)?$"
_DATE_CELL = r"^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$"  # as a workbook's arrive, whatever the field wants


def stored_dates(
    grid: Grid, rows: pl.DataFrame, fields: list[Field], samples: Samples, given: DateOrder | None
) -> list[pl.Series]:
    """The columns that had to be rewritten."""
    suspects = [
        field
        for field in fields
        if grid.delimiter is None or not all(re.match(_stored_shape(field), value) for value in samples[field.name])
    ]
    # One odd value alone in its column is a stray, unless the rest of the file shows that it was respelled too.
    untouched = len(suspects) < len(fields) or any(_is_untouched(grid, rows[f.name], f).any() for f in suspects)
    corroborated = len(suspects) > 1 or rows.height == 1 or given is not None
    fewest = 1 if corroborated and not untouched else 2
    readings = {field: found for field in suspects if (found := _respelled(grid, rows[field.name], field, fewest))}
    in_file = {order for found in readings.values() for order in _orders(found)}
    columns = []
    for field, found in readings.items():
        order = _order(grid, rows[field.name], field, found, given, in_file)
        stored = {value: as_stored(reading, field.validation, order) or value for value, reading in found.items()}
        if any(value != new for value, new in stored.items()):
            columns.append(rows[field.name].replace(stored))
    return columns


def _stored_shape(field: Field) -> str:
    clock = r" \d\d:\d\d:\d\d" if "seconds" in field.validation else r" \d\d:\d\d" if "time" in field.validation else ""
    return rf"^\d{{4}}-\d\d-\d\d{clock}$"


def _is_untouched(grid: Grid, values: pl.Series, field: Field) -> pl.Series:
    is_stored = values.str.contains(_stored_shape(field))
    return is_stored if grid.delimiter else is_stored | values.str.contains(_DATE_CELL)


def _respelled(grid: Grid, values: pl.Series, field: Field, fewest: int) -> dict[str, Reading]:
    untouched = _is_untouched(grid, values, field)
    cells = values.filter(untouched & ~values.str.contains(_stored_shape(field))).unique()
    readings = {value: reading for value in cells if (reading := read_date(value))}
    others = values.filter(~untouched)
    enough = max(fewest, round(float(untouched.sum()) * _WHOLLY / (1 - _WHOLLY)))
    if len(others) < enough:
        return readings
    found = {value: reading for value in others.unique(maintain_order=True) if (reading := read_date(value))}
    if grid.delimiter and "time" in field.validation:  # only a workbook drops the time, and only at midnight
        found = {value: reading for value, reading in found.items() if reading.clock}
    spellings = Counter((found[value].spelling, found[value].has_century) for value in others if value in found)
    if others.str.contains(_SERIAL_NUMBER).sum() >= max(enough, spellings.total()):
        cause = Text(
            "The column %(column)s holds spreadsheet day numbers instead of dates. "
            "Format it as dates, or use the file as REDCap exported it.",
            column=field.name,
        )
        raise grid.refusal(cause, values.str.contains(_SERIAL_NUMBER).arg_true()[0])
    if spellings.total() < enough:
        return readings
    # A spreadsheet writes a column in one way, so a rare other way that would need a guess is somebody's slip.
    usual = {spelling for spelling, count in spellings.items() if not _is_rare(count, spellings.total())}
    return readings | {
        value: reading
        for value, reading in found.items()
        if (reading.spelling, reading.has_century) in usual or (reading.has_century and not reading.needs_order)
    }


def _is_rare(count: int, total: int) -> bool:
    return total > 2 * count and (count == 1 or count <= total * (1 - _WHOLLY))


def _orders(readings: dict[str, Reading]) -> set[DateOrder]:
    """The orders that the column's values prove, but for one that only a stray does."""
    proofs = Counter(order for reading in readings.values() for order in proved_orders([reading]))
    return {order for order, count in proofs.items() if not _is_rare(count, proofs.total())}


def _order(
    grid: Grid,
    values: pl.Series,
    field: Field,
    readings: dict[str, Reading],
    given: DateOrder | None,
    in_file: set[DateOrder],
) -> DateOrder | None:
    if short := [value for value, reading in readings.items() if not reading.has_century]:
        cause = Text(
            "The dates in the column %(column)s have two-digit years, so their century is unknown. "
            "Use the file as REDCap exported it.",
            column=field.name,
        )
        raise grid.refusal(cause, values.is_in(short).arg_true()[0])
    open_values = [value for value, reading in readings.items() if reading.needs_order]
    proved = _orders(readings)
    if given and proved and given not in proved:
        cause = Text("The dates in the column %(column)s are not in %(order)s order.", column=field.name, order=given)
        raise grid.refusal(cause, values.is_in([v for v in open_values if len(readings[v].days) == 1]).arg_true()[0])
    if given or not open_values:
        return given
    # A spreadsheet writes all columns alike, but someone typing may have followed the field's own entry format.
    if not proved and len(in_file) == 1 and not field.validation.endswith(tuple({"dmy", "mdy"} - in_file)):
        proved = in_file
    if len(proved) == 1:
        return next(iter(proved))
    cause = Text(
        "The dates in the column %(column)s are ambiguous: they could be day/month or month/day. Use the file as "
        "REDCap exported it, or give the date order (--date-order dmy or mdy on the command line).",
        column=field.name,
    )
    raise grid.refusal(cause, values.is_in(open_values).arg_true()[0])
