"""Compares a value with its field's minimum and maximum."""

import operator
from collections.abc import Callable

import polars as pl

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.formats import DATE, DATETIME, DAY, MINUTES_SECONDS, Format, Kind
from cra_agent.engine.logic import Compiler, Logic
from cra_agent.engine.syntax import LogicError
from cra_agent.engine.values import CLOCK, Mode, Reading, Value

_MINIMUM_HAS_MOVED = Text("Its minimum is the day of entry, which is not exported, so a past date cannot be judged.")


def limits_of(field: Field, format: Format) -> tuple[str, str]:
    if field.type == "slider":
        return field.minimum.strip() or "0", field.maximum.strip() or "100"
    return ("", "") if format.kind is Kind.TEXT else (field.minimum.strip(), field.maximum.strip())


def within_limits(field: Field, format: Format, compiler: Compiler) -> Logic:
    minimum, maximum = limits_of(field, format)

    def bound(reading: Reading, limit: str, holds: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> pl.Expr:
        value = reading.present(Value(format.kind, compiler.names.stored(field.name)), format.kind)
        try:
            if "[" in limit:
                given = compiler.value(reading, limit, field.form)
            else:
                prefix = "00:" if format.pattern == MINUTES_SECONDS else ""
                given = Value(Kind.TEXT, prefix + limit.strip("'\""))
            edge = reading.present(given, format.kind)
        except LogicError as error:
            reading.problems.append(error.reason)
            return pl.lit(None, pl.Boolean)
        if format.pattern == DATE and not _is_whole_day(given):
            edge = (edge / DAY).floor() * DAY
        elif format.pattern == DATETIME and _is_whole_day(given):
            value = (value / DAY).floor() * DAY
        if holds is operator.ge and str(given.constant).lower() in CLOCK:
            reading.problems.append(_MINIMUM_HAS_MOVED)
            return pl.when(holds(value, edge)).then(True)
        return holds(value, edge)

    def ask(reading: Reading) -> pl.Expr:
        if minimum and maximum:
            return bound(reading, minimum, operator.ge) & bound(reading, maximum, operator.le)
        return bound(reading, minimum, operator.ge) if minimum else bound(reading, maximum, operator.le)

    return compiler.question(Mode.REQUIRE, ask)


def _is_whole_day(limit: Value) -> bool:
    if limit.stored:
        return limit.stored.column.format.pattern == DATE
    return isinstance(limit.constant, str) and limit.constant.lower() != "now" and ":" not in limit.constant


def describe_limits(minimum: str, maximum: str) -> Text:
    if minimum and maximum:
        return Text("%(minimum)s to %(maximum)s", minimum=minimum, maximum=maximum)
    return Text("at least %(minimum)s", minimum=minimum) if minimum else Text("at most %(maximum)s", maximum=maximum)
