"""Every expression that a plan needs, gathered so that Polars works them all out in one query."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from cra_agent.engine.columns import View, collect, select
from cra_agent.engine.design import Field
from cra_agent.engine.formats import Format


class Route(NamedTuple):
    """How to get from a row to the one that holds a form's values. The event and instance may be smart variables."""

    form: str
    event: str = ""
    instance: str = ""
    must_be_used: bool = False  # where the event does not use the form, the value is unknown rather than blank


class Source(NamedTuple):
    """A column of the export as logic reads it: in the row itself, or in the row that `route` leads to."""

    column: str
    route: Route | None = None


class Column(NamedTuple):
    field: Field
    format: Format
    optional: bool = False  # a checkbox's missing-code column is exported only once somebody has used the code


class _PreparedQuery:
    """Polars resolves the names and types once, which is a third of the work for one subject."""

    def __init__(self, schema: pl.Schema, expressions: list[pl.Expr]) -> None:
        self.columns = schema.names()
        self._waiting: list[pl.DataFrame] = []
        source = pl.defer(self._waiting.pop, schema=schema, validate_schema=False)
        self._query = source.select(pl.first(), *expressions)
        self._query.collect_schema()

    def run(self, frame: pl.DataFrame) -> list[pl.Series | None]:
        self._waiting.append(frame)
        return list(collect(self._query).get_columns()[1:])


class Program:
    def __init__(self) -> None:
        self.inputs: dict[Source, dict[View, str]] = defaultdict(dict)  # the name that each view goes by in expressions
        self.variables: set[str] = set()
        self.outputs: list[pl.Expr] = []
        self._stages: list[list[pl.Expr]] = []
        self._stage_of: dict[str, int] = {}
        self._idle: list[_PreparedQuery] = []  # a query serves one thread at a time

    def read(self, source: Source, view: View) -> pl.Expr:
        views = self.inputs[source]
        if view not in views:
            views[view] = " ".join(("=" + view, source.column, *map(str, source.route or ())))
        return pl.col(views[view])

    def variable(self, name: str) -> pl.Expr:
        self.variables.add(name)
        return pl.col(name)

    def share(self, expression: pl.Expr) -> pl.Expr:
        """Works the expression out once, as a column. Nested functions would otherwise repeat it exponentially."""
        stage = max((self._stage_of.get(name, -1) for name in expression.meta.root_names()), default=-1) + 1
        name = f"shared {len(self._stage_of)}"
        self._stage_of[name] = stage
        if stage == len(self._stages):
            self._stages.append([])
        self._stages[stage].append(expression.alias(name))
        return pl.col(name)

    def output(self, truth: pl.Expr) -> int:
        self.outputs.append(truth.alias(str(len(self.outputs))))
        return len(self.outputs) - 1

    def run(self, inputs: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.Series | None]]:
        """The inputs with the shared columns added, and each output: None for one that Polars refused."""
        for stage in self._stages:
            inputs = inputs.hstack([column for column in _compute(inputs, stage) if column is not None])
        try:
            query = self._prepared(inputs)
            results = query.run(inputs)
        except pl.exceptions.PolarsError:
            return inputs, _compute(inputs, self.outputs)
        self._idle.append(query)
        return inputs, results

    def _prepared(self, inputs: pl.DataFrame) -> _PreparedQuery:
        with suppress(IndexError):
            if (query := self._idle.pop()).columns == inputs.columns:
                return query
        return _PreparedQuery(inputs.schema, self.outputs)


def _compute(frame: pl.DataFrame, expressions: list[pl.Expr]) -> list[pl.Series | None]:
    try:
        # A column of full length goes first, so that constants are repeated for every row.
        return list(select(frame, [pl.first(), *expressions]).get_columns()[1:])
    except pl.exceptions.PolarsError:
        if len(expressions) <= 1:
            return [None] * len(expressions)
        half = len(expressions) // 2
        return _compute(frame, expressions[:half]) + _compute(frame, expressions[half:])
