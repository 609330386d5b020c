"""A flat export of records, raw or with labels."""

import polars as pl

from core.text import Text
from cra_agent.engine.design import Coverage, Design
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, PLACE_COLUMNS
from cra_agent.redcap.formats.columns import export_columns, match_header
from cra_agent.redcap.formats.dates import DateOrder
from cra_agent.redcap.formats.files import Source
from cra_agent.redcap.formats.grid import Grid
from cra_agent.redcap.formats.labels import (
    Samples,
    holds_labels,
    with_codes,
    with_event_names,
    with_form_names,
    with_ticks,
)
from cra_agent.redcap.formats.respelled import as_exported
from cra_agent.redcap.formats.tables import read_grid

_SAMPLE_SIZE = 12
_USUALLY_ENOUGH = 500  # rows, to find that many


def read_records(source: Source, design: Design, date_order: DateOrder | None) -> tuple[pl.DataFrame, Coverage]:
    possible = export_columns(design)
    grid = read_grid(source, (text for column in possible for text in (column.name, column.label)), hand_edited=False)
    names, header_has_labels = match_header(grid, design, possible)
    rows = pl.DataFrame({name: grid.cells[position] for position, name in names.items()})
    exported = set(rows.columns)
    columns = [column for column in possible if column.name in exported]
    unlisted = sorted(exported - {column.name for column in columns})
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in PLACE_COLUMNS if name not in exported)
    position = next(position for position, name in names.items() if name == design.record_id.name)
    _check_subjects(grid, rows[design.record_id.name], position)
    if rows[design.record_id.name].str.contains(r"^\d+\.0$").all():  # written out again as decimal numbers
        rows = rows.with_columns(pl.col(design.record_id.name).str.strip_suffix(".0"))
    rows = _with_places(grid, rows, design, has_events=EVENT in exported)
    rows = with_form_names(grid, with_event_names(grid, rows, design), design, columns)
    samples = _samples(rows, design)
    labelled = holds_labels(rows, columns, samples, in_header=header_has_labels)
    rows = with_codes(grid, rows, design, columns, samples, labelled=labelled)
    if labelled:
        rows = with_ticks(rows, unlisted + [column.name for column in columns if column.optional and column.field])
    rows = as_exported(grid, rows, columns, samples, date_order, design.missing_codes)
    coverage = Coverage(
        events=tuple(rows[EVENT].drop_nulls().unique(maintain_order=True)) if rows.height else None,
        repeats=_repeats(rows),
        may_repeat=INSTRUMENT in exported,
        has_labels=labelled,
        unlisted_options=tuple(unlisted),
    )
    leading = [design.record_id.name, *PLACE_COLUMNS]
    return rows[leading + [name for name in rows.columns if name not in leading]], coverage


def _repeats(rows: pl.DataFrame) -> tuple[tuple[str, str], ...]:
    places = rows[[EVENT, INSTRUMENT]].filter(rows[INSTRUMENT].is_not_null() | rows[INSTANCE].is_not_null())
    return tuple(places.fill_null("").unique(maintain_order=True).iter_rows())


def _samples(rows: pl.DataFrame, design: Design) -> Samples:
    """Labels and respellings affect whole columns, so a few values show them and a clean file costs no full scan."""
    first_few = pl.all().drop_nulls().head(_SAMPLE_SIZE).implode()
    firsts = rows.head(_USUALLY_ENOUGH).select(first_few).row(0, named=True)
    if rows.height > _USUALLY_ENOUGH and (sparse := [name for name in firsts if len(firsts[name]) < _SAMPLE_SIZE]):
        firsts |= rows[sparse].select(first_few).row(0, named=True)
    return {name: [v for v in values if v not in design.missing_codes] or values for name, values in firsts.items()}


def _check_subjects(grid: Grid, subjects: pl.Series, position: str) -> None:
    column, heading = subjects.name, grid.header[int(position)]
    if position in grid.number_columns:
        remark = Text(
            "The record ids in %(column)s are stored as numbers, so any leading zeros are lost: 007 reads as 7, and "
            "would be a duplicate of 7. If the ids had such zeros, use the CSV file as REDCap exported it.",
            column=column,
        )
        grid.source.note(remark)
    _refuse_any(grid, subjects.is_null(), Text("The row has values but no record id (%(column)s).", column=column))
    _refuse_any(grid, subjects == heading, Text("The header appears again among the records."))
    _refuse_any(
        grid,
        subjects.str.contains(r"^\d([.,]\d+)?E\+\d\d$"),
        Text(
            "A spreadsheet has rounded the record ids in %(column)s, so subjects cannot be told apart. "
            "Use the file as REDCap exported it.",
            column=column,
        ),
    )
    _refuse_any(
        grid,
        subjects.str.contains(r"(?i)^((grand )?totals?|合计|总计)$"),
        Text("This is a row of totals, not a record. Remove it."),
    )


def _with_places(grid: Grid, rows: pl.DataFrame, design: Design, *, has_events: bool) -> pl.DataFrame:
    events = [event.name for event in design.events] or list(design.designations or ())
    if not has_events and len(events) > 1:
        cause = Text("The project has several events, but the file has no column %(column)s.", column=EVENT)
        raise grid.source.refusal(cause, grid.header_line)
    if len(events) == 1:
        rows = rows.with_columns(pl.col(EVENT).fill_null(events[0]))
    if events or rows[EVENT].count():
        _refuse_any(grid, rows[EVENT].is_null(), Text("%(column)s is blank.", column=EVENT))
    instances = rows[INSTANCE].str.extract(r"^0*([1-9][0-9]{0,8})(?:\.0)?$")
    _refuse_any(
        grid,
        instances.is_null() & rows[INSTANCE].is_not_null(),
        Text("%(column)s must be a whole number from 1.", column=INSTANCE),
    )
    return rows if instances.equals(rows[INSTANCE]) else rows.with_columns(instances)


def _refuse_any(grid: Grid, faulty: pl.Series, cause: Text) -> None:
    if faulty.any():
        raise grid.refusal(cause, faulty.arg_true()[0])
