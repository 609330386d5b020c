"""Reads the export's columns by their formats. Blank, missing-coded and unreadable cells stay distinct.

Columns of one format are stacked end to end and read in one step, so the fixed cost of a step is paid for each format
rather than each field. One blank cell follows each column: it is what a reference to an absent row reads.
"""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from cra_agent.engine.formats import Format, Kind, fits, is_plausible, read_quickly, read_thoroughly
from cra_agent.engine.rowsets import RowSet

BLANK_NUMBER = float("nan")
_AS_WRITTEN = pl.QueryOptFlags.none()  # planning a query costs more than it saves on one subject

_STORED, _READ = pl.col("stored"), pl.col("read")
_BLANK_CELL = pl.Series([None], dtype=pl.String)


class View(StrEnum):
    """The ways in which logic reads a column. In each of them null means "not known"."""

    TEXT = "text"  # as stored, "" when blank
    ANSWER = "answer"  # as stored, null unless it is a valid answer
    VALUE = "value"  # the number or moment, null unless it is a valid answer
    GIVEN = "given"  # VALUE, but NaN when blank
    OPERAND = "operand"  # VALUE, but NaN when blank or a missing-data code
    FILLED = "filled"  # for a checkbox option, ticked
    CODED = "coded"
    UNREADABLE = "unreadable"

    @property
    def dtype(self) -> type[pl.DataType]:
        if self in STATES:
            return pl.Boolean
        return pl.String if self in (View.TEXT, View.ANSWER) else pl.Float64


STATES = (View.FILLED, View.CODED, View.UNREADABLE)


class Cells(NamedTuple):
    filled: RowSet = 0
    coded: RowSet = 0
    unreadable: RowSet = 0
    unavailable: RowSet = 0


def select(frame: pl.DataFrame, expressions: list[pl.Expr]) -> pl.DataFrame:
    return frame.lazy().select(expressions).collect(engine="in-memory", optimizations=_AS_WRITTEN)


def states_of(format: Format) -> tuple[View, ...]:
    """The states that a cell of this format can be in."""
    possible = (True, format.missing_codes, format.pattern or format.codes)
    return tuple(state for state, can_be in zip(STATES, possible, strict=True) if can_be)


def read_stack(columns: list[pl.Series], format: Format, views: frozenset[View]) -> pl.DataFrame:
    """A column for each view, in which the given columns follow one another."""
    stored = pl.concat([part for column in columns for part in (column, _BLANK_CELL)])
    frame = stored.to_frame("stored")
    first, expressions = _steps(format, views)
    if first is not None:
        read = select(frame, [first]).to_series()
        if format.kind is not Kind.TEXT and read.null_count() > stored.null_count():
            untidy = select(frame.hstack([read]), _second_reading(format))
            read.scatter(untidy["row"], untidy["read"])
        frame = frame.hstack([read])
    return select(frame, expressions)


@lru_cache(maxsize=256)
def _second_reading(format: Format) -> list[pl.Expr]:
    unread = _STORED.is_not_null() & _READ.is_null()
    return [unread.arg_true().alias("row"), read_thoroughly(_STORED.filter(unread), format).alias("read")]


@lru_cache(maxsize=4096)
def _steps(format: Format, views: frozenset[View]) -> tuple[pl.Expr | None, list[pl.Expr]]:
    stored = _STORED.fill_null("0") if format.is_checkbox else _STORED
    first = None
    if format.kind is not Kind.TEXT:
        quick = read_quickly(stored, format)
        first = read_thoroughly(stored, format) if quick is None else quick
    elif format.codes:
        first = stored.is_in(format.codes)
    elif format.pattern:
        first = fits(stored, format.pattern)

    if format.kind is Kind.TEXT:
        valid, number = stored.is_not_null() if first is None else _READ, stored.cast(pl.Float64, strict=False)
    else:
        valid, number = is_plausible(_READ, format).fill_null(False), _READ
    blank = stored.is_null()
    coded = stored.is_in(format.missing_codes, nulls_equal=True) if format.missing_codes else pl.lit(False)
    unanswered = blank | coded if format.missing_codes else blank
    usable = valid & ~coded if format.missing_codes else valid
    expressions = {
        View.TEXT: stored.fill_null(""),
        View.ANSWER: pl.when(usable).then(stored),
        View.VALUE: pl.when(usable).then(number),
        View.GIVEN: pl.when(usable).then(number).when(blank).then(BLANK_NUMBER),
        View.OPERAND: pl.when(usable).then(number).when(unanswered).then(BLANK_NUMBER),
        View.FILLED: _STORED != "0" if format.is_checkbox else stored.is_not_null(),
        View.CODED: coded,
        View.UNREADABLE: ~(valid | unanswered),
    }
    if format.is_checkbox:
        expressions[View.FILLED] = expressions[View.FILLED].fill_null(False)
    return None if first is None else first.alias("read"), [expressions[view].alias(view) for view in views]
