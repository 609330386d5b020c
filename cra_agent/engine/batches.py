"""Works out many true-or-false expressions at once.

On one subject's rows Polars spends its time on each expression rather than on each row. Most of a study's logic has a
few shapes, such as `[x] = '1'`, so expressions of one shape are worked out as one, on their columns laid end to end.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from cra_agent.engine.columns import collect, end_to_end, select

Columns = Mapping[str, pl.Series]  # all of one length
ROWS = "rows"  # a column that goes first in each query, so that constants are repeated for every row
_WORTH_A_QUERY = 6
_REFUSED = (pl.exceptions.PolarsError, KeyError)  # the second when a shared column that it reads was refused
_COLUMN = re.compile(r'\{"Column":"(?:[^"\\]|\\.)*"\}')


class Answers(NamedTuple):
    outputs: list[int]
    truths: pl.Series  # theirs, end to end


def _shape(expression: pl.Expr) -> str:
    """The expression with its columns numbered instead of named."""
    numbers: dict[str, str] = {}
    written = expression.meta.serialize(format="json")
    return _COLUMN.sub(lambda column: numbers.setdefault(column[0], f"#{len(numbers)}"), written)


def _roots(*expressions: pl.Expr) -> list[str]:
    return list(dict.fromkeys([ROWS, *(name for expression in expressions for name in expression.meta.root_names())]))


def frame_for(columns: Columns, *expressions: pl.Expr) -> pl.DataFrame:
    return pl.DataFrame([columns[name].alias(name) for name in _roots(*expressions)])


def compute(columns: Columns, expressions: list[pl.Expr]) -> list[pl.Series | None]:
    """None for an expression that Polars refuses."""
    try:
        return list(select(frame_for(columns, *expressions), [pl.first(), *expressions]).get_columns()[1:])
    except _REFUSED:
        if len(expressions) <= 1:
            return [None] * len(expressions)
        half = len(expressions) // 2
        return compute(columns, expressions[:half]) + compute(columns, expressions[half:])


class _Query:
    """Polars resolves the names and types once, which is a third of the work for one subject."""

    def __init__(self, schema: pl.Schema, expressions: list[pl.Expr]) -> None:
        self._waiting: list[pl.DataFrame] = []
        source = pl.defer(self._waiting.pop, schema=schema, validate_schema=False)
        self._query = source.select(pl.first(), *expressions)
        self._query.collect_schema()

    def run(self, frame: pl.DataFrame) -> list[pl.Series]:
        self._waiting.append(frame)
        return collect(self._query).get_columns()[1:]


class _Batch:
    """One query: either an expression that stands for all of its shape, or the expressions of the rarer shapes."""

    def __init__(self, members: dict[int, pl.Expr], *, alike: bool) -> None:
        self._members = members
        expressions = list(members.values())
        self._expressions = expressions[:1] if alike else expressions
        roots = [_roots(each) for each in expressions] if alike else [_roots(*expressions)]
        self._inputs = {names[0]: names for names in zip(*roots, strict=True)}
        self._idle: list[_Query] = []  # a query serves one thread at a time

    def run(self, columns: Columns) -> Iterator[Answers]:
        try:
            yield Answers(list(self._members), end_to_end(self._together(columns)))
        except _REFUSED:
            results = zip(self._members, compute(columns, list(self._members.values())), strict=True)
            yield from (Answers([output], truths) for output, truths in results if truths is not None)

    def _together(self, columns: Columns) -> list[pl.Series]:
        stacks = (end_to_end([columns[each] for each in names]).alias(name) for name, names in self._inputs.items())
        frame = pl.DataFrame(list(stacks))
        query = None
        with suppress(IndexError):
            query = self._idle.pop()
        query = query or _Query(frame.schema, self._expressions)
        results = query.run(frame)
        self._idle.append(query)
        return results


class Batches:
    def __init__(self, outputs: list[pl.Expr]) -> None:
        by_shape: dict[tuple[str, ...], dict[int, pl.Expr]] = defaultdict(dict)
        for number, expression in enumerate(outputs):
            # A column's name starts with its view, which fixes its type.
            views = (name.partition(" ")[0] if name.startswith("=") else name for name in _roots(expression))
            by_shape[_shape(expression), *views][number] = expression.alias(str(number))
        self._batches = [_Batch(alike, alike=True) for alike in by_shape.values() if len(alike) >= _WORTH_A_QUERY]
        rare = {n: each for alike in by_shape.values() if len(alike) < _WORTH_A_QUERY for n, each in alike.items()}
        if rare:
            self._batches.append(_Batch(rare, alike=False))

    def run(self, columns: Columns) -> list[Answers]:
        """An output that Polars refuses is left out."""
        return [answers for batch in self._batches for answers in batch.run(columns)]
