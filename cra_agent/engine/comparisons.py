"""What `=`, `<>`, `<`, `<=`, `>` and `>=` mean for each pair of values."""

import operator
from collections.abc import Callable
from typing import Any

import polars as pl

from cra_agent.engine.columns import View
from cra_agent.engine.formats import Kind, read_number
from cra_agent.engine.values import CLOCK, Doubt, Mode, Reading, Value, constant_text, moment_in, number_in

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BEFORE_ANY_DATE = -1e18
_DECIMALS = 9  # 0.1 + 0.2 must equal 0.3


def compare(reading: Reading, sign: str, left: Value, right: Value) -> pl.Expr:
    if left.constant is not None and right.constant != "":
        sign, left, right = _MIRRORED.get(sign, sign), right, left
    if sign in _MIRRORED:
        return _order(reading, sign, left, right)
    equal = _equal(reading, left, right)
    if not reading.strict and left.stored and left.stored.column.field.type == "status":
        equal = _unless_unsaved(reading, equal, left, right)
    if sign == "=":
        return equal
    if reading.mode is Mode.WHEN and right.constant not in ("", 0.0):
        return ~equal | (reading.blank(left) ^ reading.blank(right))
    return ~equal


def _unless_unsaved(reading: Reading, equal: pl.Expr, status: Value, other: Value) -> pl.Expr:
    """A form that was never saved may have the status 0 or none, and an export does not say which forms those are."""
    if other.constant in ("", "0", 0.0):
        return pl.when(~reading.text(status).is_in(["", "0"])).then(equal)
    return equal


def _kind_of_both(left: Value, right: Value) -> Kind:
    kinds, constant = {left.kind, right.kind}, right.constant
    is_date = isinstance(constant, str) and (constant.lower() in CLOCK or moment_in(constant) is not None)
    if Kind.MOMENT in kinds and (constant is None or is_date):
        return Kind.MOMENT
    if kinds & {Kind.NUMBER, Kind.TRUTH} and (constant is None or right.constant_number is not None):
        return Kind.NUMBER
    return Kind.TEXT


def _equal(reading: Reading, left: Value, right: Value) -> pl.Expr:
    constant = right.constant
    if constant == "":
        return reading.blank(left)
    if left.stored and constant is not None:
        format = left.stored.column.format
        if constant_text(constant) in format.missing_codes:
            text = reading.text(left)
            return (text.replace("", None) if reading.strict else text) == constant_text(constant)
        if format.codes:
            return _is_choice(reading, left, constant, format.codes)
    kind = _kind_of_both(left, right)
    if kind is Kind.TEXT or _compares_as_text(reading, kind, left, right):
        return _same_text(reading, left, right)
    if reading.strict:
        return _present(reading, left, kind) == _present(reading, right, kind)
    first, second = _given(reading, left, kind), _given(reading, right, kind)
    if kind is Kind.NUMBER and constant in (None, 0.0) and reading.assumes(Doubt.BLANK_IS_ZERO):
        first, second = first.fill_nan(0), second.fill_nan(0)
    if left.stored and left.stored.column.format.missing_codes:
        return pl.when(reading.coded(left)).then(reading.text(left) == reading.text(right)).otherwise(first == second)
    return first == second


def _is_choice(reading: Reading, field: Value, constant: str | float, codes: tuple[str, ...]) -> pl.Expr:
    assert field.stored  # noqa: S101
    wanted = constant_text(constant)
    if wanted not in codes:
        number = number_in(wanted)
        alike = [code for code in codes if code.lower() == wanted.lower() or number_in(code) == number is not None]
        if alike and (isinstance(constant, float) or reading.assumes(Doubt.TEXT_MATCHES_LOOSELY)):
            wanted = alike[0]
    if constant == 0.0 and not field.stored.column.format.is_checkbox and reading.assumes(Doubt.BLANK_IS_ZERO):
        return reading.text(field).is_in([wanted, ""])
    return reading.answer(field) == wanted


def _same_text(reading: Reading, left: Value, right: Value) -> pl.Expr:
    first, second, constant = reading.answer(left), reading.answer(right), right.constant
    if left.kind is not Kind.TEXT or right.kind is not Kind.TEXT or not reading.assumes(Doubt.TEXT_MATCHES_LOOSELY):
        return first == second
    same = first.str.to_lowercase() == second.str.to_lowercase()
    if constant is not None and right.constant_number is None:
        return same
    return same | (read_number(first) == read_number(second)).fill_null(False)


def _compares_as_text(reading: Reading, kind: Kind, left: Value, right: Value) -> bool:
    if kind is Kind.MOMENT:
        return reading.reads_as_shown(left.stored) or reading.reads_as_shown(right.stored)
    return bool(left.stored) and isinstance(right.constant, str) and reading.assumes(Doubt.QUOTED_NUMBER_IS_TEXT)


def _order(reading: Reading, sign: str, left: Value, right: Value) -> pl.Expr:
    kind = _kind_of_both(left, right)
    if kind is not Kind.TEXT:
        return _order_as(reading, sign, left, right, kind)
    if right.constant is not None:
        is_date = left.kind is Kind.MOMENT or _kind_of_both(Value(Kind.MOMENT, 0.0), right) is Kind.MOMENT
        return _order_as(reading, sign, left, right, Kind.MOMENT if is_date else Kind.NUMBER)
    return pl.coalesce(_order_as(reading, sign, left, right, kind) for kind in (Kind.NUMBER, Kind.MOMENT))


def _order_as(reading: Reading, sign: str, left: Value, right: Value, kind: Kind) -> pl.Expr:
    holds: Callable[[pl.Expr, pl.Expr], pl.Expr] = COMPARISONS[sign]
    if reading.strict:
        return holds(_present(reading, left, kind), _present(reading, right, kind))
    if _compares_as_text(reading, kind, left, right):
        return holds(reading.text(left), reading.text(right))
    first, second = _given(reading, left, kind), _given(reading, right, kind)
    blank = 0.0 if kind is Kind.NUMBER else _BEFORE_ANY_DATE
    limit = right.constant_number if kind is Kind.NUMBER else moment_in(str(right.constant))
    if (limit is None or COMPARISONS[sign](blank, limit)) and reading.assumes(Doubt.BLANK_IS_ZERO):
        return holds(first.fill_nan(blank), second.fill_nan(blank))
    ordered = holds(first, second) & first.is_not_nan()
    return ordered & second.is_not_nan() if limit is None else ordered


def _given(reading: Reading, value: Value, kind: Kind) -> pl.Expr:
    given = reading.given(value, kind)
    return given.round(_DECIMALS) if isinstance(value.content, pl.Expr) else given


def _present(reading: Reading, value: Value, kind: Kind) -> pl.Expr:
    if value.stored and value.stored.column.format.codes and kind is Kind.NUMBER:
        return reading.view(value.stored, View.VALUE)
    present = reading.present(value, kind)
    return present.round(_DECIMALS) if isinstance(value.content, pl.Expr) else present
