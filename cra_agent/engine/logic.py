"""Compiles parsed logic to Polars expressions. A part that cannot work becomes unknown, and its reason is kept."""

import operator
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.columns import View
from cra_agent.engine.comparisons import COMPARISONS, compare
from cra_agent.engine.design import Design
from cra_agent.engine.formats import Kind
from cra_agent.engine.functions import FUNCTIONS, arithmetic, power
from cra_agent.engine.layout import PLACE_VARIABLES, SITE_VARIABLE
from cra_agent.engine.names import Names, not_found
from cra_agent.engine.program import Program, Source
from cra_agent.engine.spellings import misspelling
from cra_agent.engine.syntax import Constant, LogicError, Node, Operation, Reference, SmartVariable, parse
from cra_agent.engine.values import Mode, Reading, Stored, Value

_HEAVY = 200
_UNKNOWN = Value(Kind.TEXT, pl.lit(None, pl.String))
_OTHER_VARIABLES = ("record-name", SITE_VARIABLE, "instrument-name", "instrument-label")
_INSTANCE_VARIABLES = ("first-instance", "last-instance", "new-instance")


class Logic(NamedTuple):
    """A compiled question that is true, false or unknown on each row."""

    output: int
    sources: dict[Source, bool]  # as in Reading
    variables: frozenset[str]
    problems: tuple[Text, ...]
    faults: tuple[Text, ...]  # the problems that stop a rule altogether
    converted: dict[Source, set[Kind]]
    hint: Text | None


def _agreed(answers: list[pl.Expr]) -> pl.Expr:
    first, *others = answers
    return pl.when(*(first == other for other in others)).then(first)


def joined(join: Callable[[pl.Expr, pl.Expr], pl.Expr], truths: list[pl.Expr]) -> pl.Expr:
    """Joined as a balanced tree, so that a long list does not make a deep one."""
    half = len(truths) // 2
    return join(joined(join, truths[:half]), joined(join, truths[half:])) if half else truths[0]


class Compiler:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.names = Names(design)
        self.program = Program()
        self._conditions: dict[tuple[str, str, Mode], Logic] = {}

    def condition(self, logic: str, form: str, mode: Mode) -> Logic:
        key = logic, form, mode
        if key not in self._conditions:
            self._conditions[key] = self.question(mode, lambda reading: reading.truth(self.value(reading, logic, form)))
        return self._conditions[key]

    def question(
        self, mode: Mode, ask: Callable[[Reading], pl.Expr], settle: Callable[[list[pl.Expr]], pl.Expr] = _agreed
    ) -> Logic:
        """Asks under every mix of the doubts that the logic meets. By default it is unknown where answers differ."""
        first = Reading(self.program, mode)
        try:
            answers = [ask(first)]
            doubts = sorted(first.doubts, key=lambda doubt: doubt.value)
            for mix in (mix for size in range(len(doubts)) for mix in combinations(doubts, size + 1)):
                other = Reading(self.program, mode, frozenset(mix))
                answers.append(ask(other))
        except LogicError as error:
            first.problems.append(error.reason)
            answers = [pl.lit(None, pl.Boolean)]
        output = self.program.output(settle(answers) if len(answers) > 1 else answers[0])
        faults = tuple(problem for problem in first.problems if problem not in first.strays)
        variables = frozenset(first.variables)
        return Logic(output, first.sources, variables, tuple(first.problems), faults, first.converted, first.hint)

    def value(self, reading: Reading, logic: str, form: str) -> Value:
        return self._node(reading, parse(logic), form)

    def _node(self, reading: Reading, node: Node, form: str) -> Value:
        try:
            if isinstance(node, Constant):
                text = isinstance(node.value, str)
                return Value(Kind.TEXT, str(node.value)) if text else Value(Kind.NUMBER, float(node.value))
            if isinstance(node, Reference):
                return self._reference(reading, node, form)
            if isinstance(node, SmartVariable):
                return self._variable(reading, node.name, form)
            return self._operation(reading, node, form)
        except LogicError as error:
            reading.problems.append(error.reason)
            return _UNKNOWN

    def _reference(self, reading: Reading, reference: Reference, form: str) -> Value:
        stored = self.names.resolve(reference, form, must_be_used=reading.mode is Mode.DATA_QUALITY)
        value = Value(stored.column.format.kind, stored)
        if not (reading.strict and stored.column.format.is_checkbox) or stored.column.optional:
            return value
        # A box left unticked beside a missing-data code does not mean "no".
        codes = [
            reading.view(Stored(stored.source._replace(column=name), self.names.columns[name]), View.FILLED)
            for name in self.names.columns_of[reference.field].values()
            if self.names.columns[name].optional
        ]
        if not codes:
            return value
        return Value(Kind.NUMBER, pl.when(~joined(operator.or_, codes)).then(reading.view(stored, View.VALUE)))

    def _variable(self, reading: Reading, name: str, form: str) -> Value:
        if name == "record-name":
            return self._reference(reading, Reference(self.design.record_id.name), form)
        if name == "instrument-name":
            return Value(Kind.TEXT, form)
        if name == "instrument-label" and form in self.design.form_labels:
            return Value(Kind.TEXT, self.design.form_labels[form])
        if name in (*PLACE_VARIABLES, *_INSTANCE_VARIABLES, SITE_VARIABLE):
            reading.variables.add(name)
            return Value(Kind.TEXT, self.program.variable(name))
        reason = Text("The smart variable [%(name)s] cannot be worked out from an export.", name=name)
        if name.startswith(("user-", "is-", "survey-", "record-dag-", "instrument-label", "event-id")):
            raise LogicError(reason)
        raise not_found(reason, name, (*PLACE_VARIABLES, *_INSTANCE_VARIABLES, *_OTHER_VARIABLES))

    def _operation(self, reading: Reading, node: Operation, form: str) -> Value:
        before = reading.blank_is_unknown
        if reading.strict and node.name in COMPARISONS and not reading.blank_differs(node.name):
            reading.blank_is_unknown = all(map(is_plain, node.operands))
        try:
            operands = [self._node(reading, operand, form) for operand in node.operands]
            if node.name == "()":
                return operands[0]
            value = _apply(reading, node, operands)
            if node.name in ("=", "<>") and (
                reason := misspelling(self.names, node.operands, zero_may_be_blank=not reading.strict)
            ):
                equal = reading.only_if_equal(reading.text(operands[0]) == reading.text(operands[1]), reason)
                value = Value(Kind.TRUTH, equal if node.name == "=" else ~equal)
        finally:
            reading.blank_is_unknown = before
        # Most operations use each operand a few times over.
        value.weight = sum(operand.weight for operand in operands) * (1 if node.name in ("and", "or", "not") else 3)
        if value.weight > _HEAVY and isinstance(value.content, pl.Expr):
            return Value(value.kind, self.program.share(value.content), computed_pattern=value.computed_pattern)
        return value


def is_plain(node: Node) -> bool:
    """Whether it is arithmetic that is blank only when one of its fields is."""
    if not isinstance(node, Operation):
        return node not in (Constant(""), Constant("NaN"))
    divisors = [operand for sign, operand in zip(node.signs, node.operands[1:], strict=False) if sign == "/"]
    return (
        node.name in ("()", "+-*/", "abs", "datediff")
        and all(isinstance(each, Constant) and isinstance(each.value, float) and each.value for each in divisors)
        and all(map(is_plain, node.operands))
    )


def _apply(reading: Reading, node: Operation, operands: list[Value]) -> Value:
    name = node.name
    if name in COMPARISONS:
        return Value(Kind.TRUTH, compare(reading, name, *operands))
    if name in ("and", "or"):
        truths = [reading.truth(operand) for operand in operands]
        return Value(Kind.TRUTH, joined(operator.and_ if name == "and" else operator.or_, truths))
    if name == "not":
        return Value(Kind.TRUTH, ~reading.truth(operands[0]))
    if node.signs:
        return arithmetic(reading, node.signs, *operands)
    if name == "^":
        return power(reading, *operands)
    if name not in FUNCTIONS:
        raise not_found(Text("There is no function “%(name)s”.", name=name), name, FUNCTIONS)
    fewest, most, build = FUNCTIONS[name]
    if not fewest <= len(operands) <= (most or len(operands)):
        wanted = str(fewest) if fewest == most else f"{fewest}–{most}" if most else f"≥ {fewest}"
        raise LogicError(
            Text(
                "The number of arguments to %(name)s must be %(wanted)s, not %(given)s.",
                name=name,
                wanted=wanted,
                given=len(operands),
            )
        )
    return build(reading, *operands)
