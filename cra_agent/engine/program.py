"""Every expression that a plan needs, and the columns that they read."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from cra_agent.engine.batches import Columns, compute
from cra_agent.engine.columns import View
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
        self.outputs.append(truth)
        return len(self.outputs) - 1

    def shared_columns(self, inputs: Columns) -> Columns:
        """The inputs, and the shared columns that Polars did not refuse."""
        columns = dict(inputs)
        for stage in self._stages:
            columns.update((column.name, column) for column in compute(columns, stage) if column is not None)
        return columns
