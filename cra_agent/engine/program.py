"""Every expression that a plan needs, gathered so that Polars works them all out in one query."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from cra_agent.engine.columns import View, select
from cra_agent.engine.design import Field
from cra_agent.engine.formats import Format


class Route(NamedTuple):
    """How to get from a row to the one that holds a form's values. The event and instance may be smart variables."""

    form: str
    event: str = ""
    instance: str = ""


class Source(NamedTuple):
    """A column of the export as logic reads it: in the row itself, or in the row that `route` leads to."""

    column: str
    route: Route | None = None


class Column(NamedTuple):
    field: Field
    format: Format
    optional: bool = False  # a checkbox's missing-code column is exported only once somebody has used the code


class Program:
    def __init__(self) -> None:
        self.inputs: dict[Source, dict[View, str]] = defaultdict(dict)  # the name that each view goes by in expressions
        self.variables: set[str] = set()
        self.outputs: list[pl.Expr] = []
        self._stages: list[list[pl.Expr]] = []
        self._stage_of: dict[str, int] = {}

    def read(self, source: Source, view: View) -> pl.Expr:
        views = self.inputs[source]
        if view not in views:
            views[view] = " ".join(("=" + view, source.column, *(source.route or ())))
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
        return inputs, _compute(inputs, self.outputs)


def _compute(frame: pl.DataFrame, expressions: list[pl.Expr]) -> list[pl.Series | None]:
    try:
        # A column of full length goes first, so that constants are repeated for every row.
        return list(select(frame, [pl.first(), *expressions]).get_columns()[1:])
    except pl.exceptions.PolarsError:
        if len(expressions) <= 1:
            return [None] * len(expressions)
        half = len(expressions) // 2
        return _compute(frame, expressions[:half]) + _compute(frame, expressions[half:])
