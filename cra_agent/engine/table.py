"""The rows of some whole subjects, with every cell's state and every compiled question answered."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

import polars as pl

from cra_agent.engine.columns import STATES, Cells, View, read_stack, select, states_of
from cra_agent.engine.formats import DAY, Format
from cra_agent.engine.layout import Layout, Membership
from cra_agent.engine.names import Names, status_column
from cra_agent.engine.places import Path, Places
from cra_agent.engine.program import Program, Route, Source
from cra_agent.engine.rowsets import RowSet, row_set, truths
from cra_agent.engine.syntax import is_lost
from cra_agent.engine.tags import tag_formula
from cra_agent.engine.values import CLOCK, EPOCH

Input = tuple[Source, View, str]  # and the name that it goes by in expressions


class Stack(NamedTuple):
    format: Format
    columns: list[str]
    views: frozenset[View]


class Schema:
    """What a table has to read for a program. Worked out once for a plan."""

    def __init__(self, names: Names, program: Program) -> None:
        self.names = names
        self.program = program
        columns: dict[Format, list[str]] = defaultdict(list)
        views: dict[Format, set[View]] = defaultdict(set)
        self.entered: dict[str, list[str]] = defaultdict(list)  # for each form, the columns that people fill in
        for name, (field, format, _) in names.columns.items():
            columns[format].append(name)
            may_be_calculated = field.type == "text" and is_lost(field.annotation)
            automatic = field.type in ("calc", "status") or tag_formula(field.annotation) or may_be_calculated
            if not automatic and field is not names.design.record_id:
                self.entered[field.form].append(name)
        self.statuses = {
            form: program.output(program.read(Source(status_column(form)), View.TEXT).is_in(["1", "2"]))
            for form in names.design.forms
            if status_column(form) in names.columns
        }
        self.by_route: dict[Route | None, list[Input]] = defaultdict(list)
        for source, wanted in program.inputs.items():
            views[names.columns[source.column].format].update(wanted)
            self.by_route[source.route].extend((source, view, name) for view, name in wanted.items())
        self.stacks = [Stack(f, own, frozenset({*views[f], *states_of(f)})) for f, own in columns.items()]


class FormRows(NamedTuple):
    possible: RowSet  # not known to be another form's or event's
    certain: RowSet
    if_designated: RowSet
    unless_it_repeats: RowSet
    started: RowSet
    misplaced: RowSet  # hold a value of the form although it does not belong there


class Table:
    def __init__(self, schema: Schema, layout: Layout, rows: pl.DataFrame, now: datetime) -> None:
        self.names = schema.names
        self.entered = schema.entered
        self.places = Places(layout, rows)
        self.height = rows.height
        self.everything: RowSet = (1 << self.height) - 1
        self.stored = dict(zip(rows.columns, rows.get_columns(), strict=True))
        self.cells: dict[str, Cells] = {}
        self.paths: dict[Route | None, Path | None] = {r: r and self.places.path(r) for r in schema.by_route}
        self.unknown_variables: dict[str, RowSet] = {}
        self._remote: dict[Source, Cells] = {}
        self._views: dict[str, tuple[dict[str, pl.Series], int]] = {}
        self._read_stacks(schema)
        inputs = [pl.Series("rows", [None]).new_from_index(0, self.height + 1), *self._inputs(schema)]
        inputs += [self._variable(name, now) for name in schema.program.variables]
        inputs.sort(key=lambda column: column.name)  # the same order every time, whichever routes these rows share
        self._frame, results = schema.program.run(pl.DataFrame(inputs))
        answers = iter(self._truths([result for result in results if result is not None]))
        self.broken = {output for output, result in enumerate(results) if result is None}
        self.answers = [(0, 0) if result is None else next(answers) for result in results]
        self.forms = {form: self._form_rows(schema, layout, form) for form in layout.design.forms}

    def _truths(self, columns: list[pl.Series]) -> list[tuple[RowSet, RowSet]]:
        return truths(columns, self.height + 1, self.height)

    def _read_stacks(self, schema: Schema) -> None:
        unused = pl.Series([None], dtype=pl.String).new_from_index(0, self.height)
        read, states = [], []
        for format, columns, views in schema.stacks:
            present = [name for name in columns if name in self.stored or self.names.columns[name].optional]
            if present:
                by_view = read_stack([self.stored.get(name, unused) for name in present], format, views)
                self._views.update((name, (by_view, number)) for number, name in enumerate(present))
                read.append((present, states_of(format)))
                states += [by_view[state] for state in states_of(format)]
        found = iter(self._truths(states))
        self.cells = dict.fromkeys(self.names.columns, Cells(unavailable=self.everything))
        for present, possible in read:
            sets = [[next(found)[0] if state in possible else 0 for _ in present] for state in STATES]
            self.cells.update(zip(present, map(Cells, *sets), strict=True))

    def _view(self, column: str, view: View, name: str) -> pl.Series:
        stride = self.height + 1
        if column not in self._views:
            return pl.Series(name, [None], dtype=view.dtype).new_from_index(0, stride)
        by_view, number = self._views[column]
        return by_view[view].slice(number * stride, stride).alias(name)

    def _inputs(self, schema: Schema) -> list[pl.Series]:
        by_path: dict[Path | None, list[Input]] = defaultdict(list)
        for route, wanted in schema.by_route.items():
            by_path[self.paths[route]] += wanted
        inputs, states, owners = [], [], []
        for path, wanted in by_path.items():
            columns = [self._view(source.column, view, name) for source, view, name in wanted]
            if path:
                columns = pl.DataFrame(columns)[path.rows].get_columns()
                for (source, view, _), gathered in zip(wanted, columns, strict=True):
                    if view in STATES:
                        owners.append((source, view))
                        states.append(gathered)
            inputs += columns
        found: dict[Source, dict[str, RowSet]] = defaultdict(dict)
        for (source, view), (true, _) in zip(owners, self._truths(states), strict=True):
            found[source][view] = true
        for source, sets in found.items():
            self._remote[source] = Cells(**sets, unavailable=self.cells[source.column].unavailable)
        return inputs

    def _variable(self, name: str, now: datetime) -> pl.Series:
        if name in CLOCK:
            seconds = (now - EPOCH).total_seconds()
            moment = seconds if name == "now" else seconds // DAY * DAY
            return pl.Series(name, [moment]).new_from_index(0, self.height + 1)
        values = self.places.variable(name)
        self.unknown_variables[name] = row_set([row for row, value in enumerate(values) if value is None])
        return pl.Series(name, [*values, None], dtype=pl.String)

    def _form_rows(self, schema: Schema, layout: Layout, form: str) -> FormRows:
        by_membership = dict.fromkeys(Membership, 0)
        for (event, instrument), rows in self.places.by_kind.items():
            by_membership[layout.membership(event, instrument, form)] |= rows
        possible = self.everything & ~by_membership[Membership.NO]
        filled = 0
        for column in schema.entered.get(form, ()):
            filled |= self.cells[column].filled
        started = (filled | (self.answers[schema.statuses[form]][0] if form in schema.statuses else 0)) & possible
        certain = by_membership[Membership.YES] | started
        if_designated = by_membership[Membership.IF_DESIGNATED] & ~certain
        unless_it_repeats = by_membership[Membership.UNLESS_IT_REPEATS] & ~certain
        return FormRows(possible, certain, if_designated, unless_it_repeats, started, filled & ~possible)

    def state(self, source: Source) -> Cells:
        """The state of the cell that each row reads."""
        return self._remote.get(source) or self.cells[source.column]

    def texts(self, source: Source, rows: list[int]) -> list[str | None]:
        """What is stored in the cell that each of these rows reads."""
        path = self.paths[source.route]
        return self.stored[source.column].extend_constant(None, 1).gather(path.rows[rows] if path else rows).to_list()

    def compute(self, expression: pl.Expr, rows: list[int]) -> list[str | None]:
        needed = pl.DataFrame([self._frame[name] for name in {"rows", *expression.meta.root_names()}])
        return select(needed[rows], [pl.first(), expression.alias("result")])["result"].to_list()

    def value(self, field: str, row: int) -> str:
        own = self.names.columns_of.get(field, {})
        if "" in own:
            return (self.stored[field].item(row) or "") if field in self.stored else ""
        ticked = (
            code for code, name in own.items() if name in self.stored and self.stored[name].item(row) not in (None, "0")
        )
        return ",".join(ticked)
