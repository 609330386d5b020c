"""Undoes what a spreadsheet does to whole columns of dates and numbers. A stray value stays, for the checks to find."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

import polars as pl

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.redcap.formats.columns import Column
from cra_agent.redcap.formats.dates import DateOrder, Reading, as_stored, is_date, proved_orders, read_clock, read_date
from cra_agent.redcap.formats.files import some
from cra_agent.redcap.formats.grid import Grid
from cra_agent.redcap.formats.labels import Samples

_WHOLLY = 0.9  # the share of a column's dates that must be respelled: a spreadsheet leaves alone those it cannot read
_SERIAL_NUMBER = r"^[1-6]\d{4}([.,]\d+)?$"
_COMMA_DECIMAL = r"^[-+]?\d*,\d+([eE][-+]?\d+)?$"
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?E(-\d\d|\+0\d)", re.ASCII)  # a larger one has lost digits
_PERHAPS_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"


def as_exported(
    grid: Grid,
    rows: pl.DataFrame,
    columns: list[Column],
    samples: Samples,
    order: DateOrder | None,
    missing_codes: tuple[str, ...],
) -> pl.DataFrame:
    filled = [column for column in columns if samples[column.name]]
    fields = [column.field for column in filled if column.field and column.field.type in ("text", "calc", "slider")]
    dates = _dates(grid, rows, [field for field in fields if is_date(field.validation)], samples, order)
    if dates and grid.delimiter:
        grid.source.note(Text("Dates were rewritten as Y-M-D in: %(names)s.", names=some([d.name for d in dates])))
    rows = rows.with_columns(dates)
    numbers = [field for field in fields if field.type != "text" or field.validation.startswith(("number", "integer"))]
    rows = rows.with_columns(_decimal_points(grid, rows, numbers))
    scientific = [field.name for field in numbers if any(map(_SCIENTIFIC.fullmatch, samples[field.name]))]
    rows = rows.with_columns(_mapped(rows[name], _in_full) for name in scientific)
    whole = [column.name for column in filled if _holds_whole_numbers(column) and _all_floats(samples[column.name])]
    rows = rows.with_columns(pl.col(name).str.strip_suffix(".0") for name in whole)
    if dates or grid.delimiter is None:  # only now is it certain that a spreadsheet has been over the file
        restorers = ((column.name, _restorer(column)) for column in filled)
        rows = rows.with_columns(_mapped(rows[name], restore, missing_codes) for name, restore in restorers if restore)
    return rows


def _stored_shape(validation: str) -> str:
    clock = r" \d\d:\d\d:\d\d" if "seconds" in validation else r" \d\d:\d\d" if "time" in validation else ""
    return rf"^\d{{4}}-\d\d-\d\d{clock}$"


def _dates(
    grid: Grid, rows: pl.DataFrame, fields: list[Field], samples: Samples, given: DateOrder | None
) -> list[pl.Series]:
    suspects = [
        field
        for field in fields
        if grid.delimiter is None or not all(re.match(_stored_shape(field.validation), v) for v in samples[field.name])
    ]
    # One odd value alone in its column is a stray if the file's other dates are untouched.
    fewest = 2 if len(suspects) < len(fields) else 1
    readings = {field: found for field in suspects if (found := _respelled(grid, rows[field.name], field, fewest))}
    in_file = proved_orders(reading for found in readings.values() for reading in found.values())
    columns = []
    for field, found in readings.items():
        order = _order(grid, rows[field.name], field, found, given, in_file)
        stored = {value: as_stored(reading, field.validation, order) or value for value, reading in found.items()}
        if any(value != new for value, new in stored.items()):
            columns.append(rows[field.name].replace(stored))
    return columns


def _respelled(grid: Grid, values: pl.Series, field: Field, fewest: int) -> dict[str, Reading]:
    is_stored = values.str.contains(_stored_shape(field.validation))
    others = values.filter(~is_stored)
    enough = max(fewest, float(is_stored.sum()) * _WHOLLY / (1 - _WHOLLY))
    if grid.delimiter and len(others) < enough:
        return {}
    if others.str.contains(_SERIAL_NUMBER).sum() >= enough:
        cause = Text(
            "The column %(column)s holds spreadsheet day numbers instead of dates. "
            "Format it as dates, or use the file as REDCap exported it.",
            column=field.name,
        )
        raise grid.refusal(cause, values.str.contains(_SERIAL_NUMBER).arg_true()[0])
    readings = {value: reading for value in others.unique() if (reading := read_date(value))}
    if grid.delimiter and "time" in field.validation:  # only a workbook drops the time, and only at midnight
        readings = {value: reading for value, reading in readings.items() if reading.clock}
    if others.is_in(list(readings)).sum() >= enough:
        return readings
    # A workbook's real date cells arrive as Y-M-D, with or without a time, whatever the field wants.
    return {} if grid.delimiter else {v: r for v, r in readings.items() if re.match(r"\d{4}-\d\d-\d\d", v)}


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
    proved = proved_orders(readings.values())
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


def _decimal_points(grid: Grid, rows: pl.DataFrame, fields: list[Field]) -> list[pl.Series]:
    names = [field.name for field in fields if "comma" not in field.validation and field.validation != "integer"]
    if not names or (grid.delimiter == "," and b'"' not in grid.source.file.content):
        return []
    flags = rows.select(pl.col(names).str.contains(",", literal=True).any())
    commas = {name: rows[name].filter(rows[name].str.contains(_COMMA_DECIMAL)) for name in names if flags[name].item()}
    unmixed = [name for name in commas if not rows[name].str.contains(r"^[-+]?\d*\.\d+$").any()]
    if grid.delimiter != ";" and all(commas[name].str.contains(_PERHAPS_THOUSANDS).all() for name in unmixed):
        unmixed = []
    if doubtful := [
        name for name in commas if name not in unmixed and commas[name].str.contains(_PERHAPS_THOUSANDS).any()
    ]:
        remark = Text(
            "A comma in a number is never read as a thousands separator. Check values like 1,234 in: %(names)s.",
            names=some(doubtful),
        )
        grid.source.note(remark)
    return [_mapped(rows[name], _with_point) for name in unmixed]


def _with_point(value: str) -> str:
    return value.replace(",", ".") if re.match(_COMMA_DECIMAL, value) else value


def _in_full(value: str) -> str:
    return f"{Decimal(value):f}" if _SCIENTIFIC.fullmatch(value) else value


def _holds_whole_numbers(column: Column) -> bool:
    if column.choices:
        return not any("." in choice.code for choice in column.choices)
    return column.field is not None and (column.field.validation == "integer" or column.field.type == "slider")


def _all_floats(sample: list[str]) -> bool:
    return len(sample) > 1 and all(value.endswith(".0") for value in sample)


def _restorer(column: Column) -> Callable[[str], str] | None:
    """What puts back the zeros that a spreadsheet adds to, or takes from, the values of this column."""
    validation = column.field.validation if column.field else ""
    if padded := [choice.code for choice in column.choices if re.fullmatch(r"0\d+", choice.code)]:
        codes = {code.lstrip("0") or "0": code for code in padded} | {c.code: c.code for c in column.choices}
        return lambda value: codes.get(value, value)
    if validation in ("time", "time_mm_ss", "time_hh_mm_ss"):
        return partial(_stored_time, validation)
    if number := re.fullmatch(r"number(?:_(\d)dp)?(_comma_decimal)?", validation):
        return partial(_stored_number, int(number[1] or 0), "," if number[2] else ".") if any(number.groups()) else None
    return None


def _stored_time(validation: str, value: str) -> str:
    clock = read_clock(value)
    stored = f"{clock:%H:%M:%S}" if clock else value
    return stored[:5] if validation != "time_hh_mm_ss" and re.fullmatch(r"\d\d:\d\d:00", stored) else stored


def _stored_number(places: int, mark: str, value: str) -> str:
    match = re.fullmatch(r"-?\d{1,15}(?:[.,](\d+))?", value, re.ASCII)
    if match is None:
        return value
    return f"{Decimal(value.replace(',', '.')):.{max(places, len(match[1] or ''))}f}".replace(".", mark)


def _mapped(values: pl.Series, change: Callable[[str], str], keep: tuple[str, ...] = ()) -> pl.Series:
    return values.replace({value: change(value) for value in values.drop_nulls().unique() if value not in keep})
