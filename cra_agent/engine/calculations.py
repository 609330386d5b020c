"""Compares a stored calculation with what its formula gives."""

import operator

import polars as pl

from core.text import Text
from cra_agent.engine.columns import Cells
from cra_agent.engine.design import Field
from cra_agent.engine.formats import DATE, DAY, Kind, read_moment, read_number
from cra_agent.engine.logic import Compiler, Logic, joined
from cra_agent.engine.reasons import explain, not_exported
from cra_agent.engine.syntax import is_empty
from cra_agent.engine.table import Table
from cra_agent.engine.tags import tag_formula
from cra_agent.engine.values import Mode, Reading, Value
from cra_agent.engine.verdicts import Check, Verdict
from cra_agent.engine.visibility import Conditions

_TOLERANCE = 1e-8  # a spreadsheet keeps about ten digits


def formula_of(field: Field) -> str:
    formula = {"calc": field.calculation, "text": tag_formula(field.annotation)}.get(field.type, "")
    return "" if is_empty(formula) else formula


def _close(stored: pl.Expr, result: pl.Expr) -> pl.Expr:
    """Two blanks are close too: in Polars NaN equals itself."""
    margin = (stored.abs() + 1.0) * _TOLERANCE
    return result.is_between(stored - margin, stored + margin)


def _one_line(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\s+", " ").str.strip_chars()


class Calculation(Check):
    name = "calculation"

    def __init__(self, field: Field, compiler: Compiler, shown: Conditions) -> None:
        super().__init__(field)
        self._compiler = compiler
        self._shown = shown
        self._result: tuple[Reading, Value] | None = None
        # Where REDCap could compute either of two results, both are right.
        self._logic = compiler.question(Mode.REDCAP, self._agrees, lambda answers: joined(operator.or_, answers))
        self.problems = self._logic.problems[:1]
        read = [compiler.names.columns[source.column].field for source in self._logic.sources]
        self._discreet = any(each.identifier for each in (field, *read))

    def logics(self) -> list[Logic]:
        return [self._logic]

    def _agrees(self, reading: Reading) -> pl.Expr:
        field = self.field
        result = self._compiler.value(reading, formula_of(field), field.form)
        stored = self._compiler.value(reading, f"[{field.name}]", field.form)
        if self._result is None and isinstance(result.content, pl.Expr):
            self._result = reading, result
        if field.type == "calc" or result.kind in (Kind.NUMBER, Kind.TRUTH):
            # Text where a number belongs differs from every result.
            return _close(reading.given(stored).fill_null(float("inf")), reading.operand(result))
        if result.kind is Kind.MOMENT:
            is_date = self._compiler.names.columns[field.name].format.pattern == DATE
            was, should_be = reading.given(stored, Kind.MOMENT), reading.operand(result, Kind.MOMENT)
            return ((was - should_be).abs() < (DAY if is_date else 60)) | (was.is_nan() & should_be.is_nan())
        was, should_be = reading.text(stored), reading.text(result)
        alike = _close(read_number(was), read_number(should_be)) | (read_moment(was) == read_moment(should_be))
        return (_one_line(was) == _one_line(should_be)) | alike.fill_null(False)

    def judge(self, table: Table) -> Verdict:
        form, cells = table.forms[self.field.form], table.cells[self.field.name]
        if cells.unavailable:
            return Verdict(unknown=[(not_exported(self.field.name), form.certain)], undecided=form.possible)
        shown, hidden = self._shown.split(table)
        agrees, differs = table.answers[self._logic.output]
        wrong_type = self._wrong_type(cells)
        rows = form.started & ~(hidden | cells.coded | wrong_type)
        unknown = [
            *explain(table, self._logic, rows & ~(agrees | differs)),
            *self._shown.explain(table, rows & differs & ~shown),
        ]
        return Verdict(rows & agrees, rows & differs & shown, unknown, undecided=wrong_type)

    def _wrong_type(self, cells: Cells) -> int:
        """The rows that the type check reports instead."""
        has_type_check = self.field.type != "calc" and self._compiler.names.columns[self.field.name].format.pattern
        return cells.unreadable if has_type_check else 0

    def messages(self, table: Table, rows: list[int], values: list[str]) -> list[Text]:
        name = self.field.name
        if self._discreet or self._result is None:
            return [Text("The stored value of %(field)s is not what its formula gives.", field=name)] * len(rows)
        reading, result = self._result
        results = table.compute(reading.text(result), rows)
        blank = Text("a blank")
        return [
            Text(
                "%(field)s is stored as %(value)s, but its formula gives %(result)s from the values now recorded.",
                field=name,
                value=value or blank,
                result=expected or blank,
            )
            for value, expected in zip(values, results, strict=True)
        ]
