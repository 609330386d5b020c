"""REDCap's arithmetic and functions."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.columns import BLANK_NUMBER
from cra_agent.engine.formats import DAY, INTEGER, NUMBER, Kind, fits
from cra_agent.engine.syntax import LogicError
from cra_agent.engine.values import Doubt, Reading, Value, as_datetime, constant_text, day_meets_time

_SECONDS = {"y": 365.2425 * DAY, "M": 30.44 * DAY, "d": DAY, "h": 3600.0, "m": 60.0, "s": 1.0}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_NUDGE = 1e-9  # 1.005 * 100 is 100.49999999999999 in binary, and must round as 100.5 does
_LONGEST_RUN = 32
_LONGEST_TEXT = 100_000  # nested replacements multiply a text's length
_ZERO = Value(Kind.NUMBER, 0.0)


class Function(NamedTuple):
    fewest: int
    most: int | None
    build: Callable[..., Value]


def _number(expression: pl.Expr) -> Value:
    return Value(Kind.NUMBER, expression)


def _finite(number: pl.Expr) -> Value:
    """An infinity, such as a division by zero gives, is blank: times zero it is NaN."""
    return _number(number + number * 0.0)


def _text(expression: pl.Expr) -> Value:
    return Value(Kind.TEXT, expression)


def _truth(expression: pl.Expr) -> Value:
    return Value(Kind.TRUTH, expression)


def _keeping_blank(result: pl.Expr, *operands: pl.Expr) -> Value:
    return _number(pl.when(pl.any_horizontal(x.is_nan() for x in operands)).then(BLANK_NUMBER).otherwise(result))


def arithmetic(reading: Reading, signs: tuple[str, ...], first: Value, *others: Value) -> Value:
    if any(value.kind is Kind.MOMENT for value in (first, *others)):
        raise LogicError(Text("Dates cannot be added or subtracted. Use datediff."))
    result = reading.operand(first)
    for count, (sign, other) in enumerate(zip(signs, others, strict=True), 1):
        result = _ARITHMETIC[sign](result, reading.operand(other))
        if count % _LONGEST_RUN == 0:
            result = reading.program.share(result)
    may_be_infinite = any(sign == "/" and not other.constant_number for sign, other in zip(signs, others, strict=True))
    return _finite(result) if may_be_infinite else _number(result)


def power(reading: Reading, base: Value, exponent: Value) -> Value:
    x, y = reading.operand(base), reading.operand(exponent)
    if exponent.constant_number:
        return _finite(x.pow(y))
    return _finite(x.pow(y) + (x + y) * 0.0)  # or a blank to the power of 0 would be 1


def _if(reading: Reading, condition: Value, yes: Value, no: Value) -> Value:
    kinds = {branch.kind for branch in (yes, no) if branch.constant not in ("", "NaN")}
    if kinds == {Kind.TRUTH} and yes.kind is no.kind:
        kind, branches = Kind.TRUTH, [reading.truth(yes), reading.truth(no)]
    elif kinds <= {Kind.NUMBER, Kind.TRUTH} or kinds == {Kind.MOMENT}:
        kind = Kind.MOMENT if Kind.MOMENT in kinds else Kind.NUMBER
        branches = [reading.operand(branch, kind) for branch in (yes, no)]
    else:
        kind, branches = Kind.TEXT, [_piece(reading, branch) for branch in (yes, no)]
    holds = reading.truth(condition)
    patterns = {branch.pattern for branch in (yes, no) if branch.constant not in ("", "NaN")}
    pattern = patterns.pop() if kind is Kind.MOMENT and len(patterns) == 1 else ""
    return Value(kind, pl.when(holds).then(branches[0]).when(~holds).then(branches[1]), computed_pattern=pattern)


def _piece(reading: Reading, value: Value) -> pl.Expr:
    """Text that is passed on rather than compared, so that a blank stays a blank even in a rule."""
    if reading.strict and value.stored:
        return pl.when(reading.blank(value)).then(pl.lit("")).otherwise(reading.answer(value))
    return pl.lit("") if value.constant == "NaN" else reading.text(value)


def _unit(unit: Value) -> float:
    if unit.constant not in _SECONDS:
        raise LogicError(Text("The unit of time must be one of: %(units)s.", units=", ".join(map(repr, _SECONDS))))
    return _SECONDS[str(unit.constant)]


def _is_set(flag: Value) -> bool:
    word = "" if flag.constant is None else constant_text(flag.constant).lower()
    if word not in ("true", "false", "1", "0"):
        raise LogicError(Text("The last argument of this date function must be true or false."))
    return word in ("true", "1")


def _in_order(date: Value, order: str) -> Value:
    written = re.fullmatch(r"([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4})(.*)", str(date.constant))
    if not written or order == "ymd":
        return date
    return Value(Kind.TEXT, written.expand(r"\3-\1-\2\4" if order == "mdy" else r"\3-\2-\1\4"))


def _datediff(reading: Reading, start: Value, end: Value, unit: Value, *options: Value) -> Value:
    order = "ymd"
    if options and str(options[0].constant).lower() in ("ymd", "mdy", "dmy", ""):
        order, options = str(options[0].constant).lower() or order, options[1:]
    first, second = (reading.operand(_in_order(date, order), Kind.MOMENT) for date in (start, end))
    seconds = second - first
    if reading.strict and day_meets_time(start, end):  # or a report dated on the day of an event would precede it
        days = (second / DAY).floor() - (first / DAY).floor()
        if _unit(unit) >= DAY:
            seconds = days * DAY
        elif not reading.assumes(Doubt.DATE_IS_MIDNIGHT):
            reading.note_same_day()
            seconds = pl.when(days == 0).then(0.0).otherwise(seconds)
    difference = seconds / _unit(unit)
    return _number(difference if options and _is_set(options[0]) else difference.abs())


def _calcdate(reading: Reading, date: Value, amount: Value, unit: Value) -> Value:
    moment = reading.operand(date, Kind.MOMENT) + reading.operand(amount) * _unit(unit)
    return Value(Kind.MOMENT, moment, computed_pattern=date.pattern if _unit(unit) >= DAY else "")


def _age_at_date(reading: Reading, birth: Value, date: Value, decimal: Value = _ZERO) -> Value:
    moments = [reading.operand(value, Kind.MOMENT) for value in (birth, date)]
    born, then = (reading.program.share(as_datetime(moment).dt.date()) for moment in moments)
    born_on, then_on = (day.dt.month().cast(pl.Int32) * 100 + day.dt.day() for day in (born, then))
    years = then.dt.year() - born.dt.year() - (then_on < born_on).cast(pl.Int32)
    age = years.cast(pl.Float64)
    if _is_set(decimal):
        last, coming = (born.dt.offset_by(pl.format("{}y", years + more)) for more in (0, 1))
        age += (then - last).dt.total_days() / (coming - last).dt.total_days()
    return _keeping_blank(age, *moments)


def _date_part(part: Callable[[Reading, pl.Expr], pl.Expr]) -> Function:
    def build(reading: Reading, date: Value) -> Value:
        moment = reading.operand(date, Kind.MOMENT)
        return _keeping_blank(part(reading, as_datetime(moment)).cast(pl.Float64), moment)

    return Function(1, 1, build)


def _weekday(reading: Reading, date: pl.Expr) -> pl.Expr:
    return date.dt.weekday() % 7 + 1 if reading.assumes(Doubt.OTHER_ARITHMETIC) else date.dt.weekday()


def _rounding(usual: Callable[[pl.Expr], pl.Expr], other: Callable[[pl.Expr], pl.Expr]) -> Function:
    def build(reading: Reading, number: Value, places: Value = _ZERO) -> Value:
        whole = other if reading.assumes(Doubt.OTHER_ARITHMETIC) else usual
        digits = places.constant_number
        if digits == 0:
            return _number(whole(reading.operand(number)))
        known = digits is not None and abs(digits) < 20
        scale = 10.0 ** int(digits or 0) if known else pl.lit(10.0).pow(reading.operand(places).floor())
        return _number(whole(reading.operand(number) * scale) / scale)

    return Function(1, 2, build)


def _nearest(nudge: float) -> Callable[[pl.Expr], pl.Expr]:
    return lambda x: (x * (1 + nudge)).round(mode="half_away_from_zero")


def _aggregate(summary: Callable[[pl.Expr], pl.Expr], *, may_start_at_zero: bool = False) -> Function:
    def build(reading: Reading, *values: Value) -> Value:
        numbers = [reading.operand(value) for value in values]
        present = pl.concat_list(number.fill_nan(None) for number in numbers)
        result = summary(present)
        if may_start_at_zero and not reading.assumes(Doubt.OTHER_ARITHMETIC):
            result = pl.when(pl.any_horizontal(number.is_not_nan() for number in numbers)).then(result)
        known = pl.all_horizontal(number.is_not_null() for number in numbers)
        if reading.strict:  # REDCap skips blanks, but a summary of some of the values cannot decide a rule
            blanks = pl.sum_horizontal(number.is_nan() for number in numbers)
            known &= (blanks == 0) | (blanks == len(numbers))
        return _number(pl.when(known).then(result.fill_null(BLANK_NUMBER)))

    return Function(1, None, build)


def _mod(reading: Reading, dividend: Value, divisor: Value) -> Value:
    x, y = reading.operand(dividend), reading.operand(divisor)
    return _number(x % y if reading.assumes(Doubt.OTHER_ARITHMETIC) else (x.abs() % y.abs()) * x.sign())


def _log(reading: Reading, number: Value, base: Value | None = None) -> Value:
    natural = reading.operand(number).log()
    if base is None or (base.constant is not None and base.constant_number is None):
        return _finite(natural)
    return _finite(natural / reading.operand(base).log().fill_nan(1.0))


def _looks_like(pattern: str) -> Function:
    def build(reading: Reading, value: Value) -> Value:
        looks = fits(reading.text(value), pattern)
        return _truth(pl.when(~(reading.blank(value) | reading.coded(value))).then(looks) if reading.strict else looks)

    return Function(1, 1, build)


def _has_missing_code(reading: Reading, value: Value, codes: Value) -> Value:
    listed = reading.text(codes).str.replace_all(" ", "", literal=True).str.split(",")
    return _truth(reading.coded(value) & reading.text(value).is_in(listed))


def _search(test: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> Function:
    def build(reading: Reading, text: Value, part: Value) -> Value:
        return _truth(test(reading.answer(text).str.to_lowercase(), reading.answer(part).str.to_lowercase()))

    return Function(2, 2, build)


def _find(reading: Reading, part: Value, text: Value) -> Value:
    needle, haystack = (reading.answer(value).str.to_lowercase() for value in (part, text))
    position = haystack.str.split(needle).list.first().str.len_chars().cast(pl.Float64) + 1
    return _number(position * (haystack.str.contains(needle, literal=True) & (needle != "")).cast(pl.Float64))


def _substring(reading: Reading, text: Value, start: Value | None, length: Value) -> Value:
    """`start` counts from 1. None takes the end of the text."""

    def count(value: Value, least: int) -> pl.Expr:
        return reading.present(value).clip(least, _LONGEST_TEXT).cast(pl.Int64)

    whole, size = reading.answer(text), count(length, 0)
    part = whole.str.tail(size) if start is None else whole.str.slice(count(start, 1) - 1, size)
    return _text(pl.when(size.is_not_null()).then(part))


def _replace_text(reading: Reading, text: Value, old: Value, new: Value) -> Value:
    whole, before, after = reading.answer(text), _piece(reading, old), _piece(reading, new)
    short_enough = whole.str.len_bytes().cast(pl.Float64) * after.str.len_bytes() <= _LONGEST_TEXT
    replaced = pl.when(short_enough).then(whole).str.split(before).list.join(after)
    return _text(pl.when(before == "").then(whole).otherwise(replaced))


def _concat_ws(reading: Reading, separator: Value, *values: Value) -> Value:
    between, pieces = reading.text(separator), [_piece(reading, value) for value in values]
    joined = pl.concat_str(pl.when(piece == "").then(piece).otherwise(between + piece) for piece in pieces)
    short_enough = between.str.len_bytes() <= _LONGEST_TEXT // len(pieces)
    return _text(pl.when(short_enough).then(joined.str.strip_prefix(between)))


FUNCTIONS = {
    "if": Function(3, 3, _if),
    "datediff": Function(3, 5, _datediff),
    "calcdate": Function(3, 3, _calcdate),
    "age_at_date": Function(2, 3, _age_at_date),
    "year": _date_part(lambda _, date: date.dt.year()),
    "month": _date_part(lambda _, date: date.dt.month()),
    "day": _date_part(lambda _, date: date.dt.day()),
    "dayoftheweek": _date_part(_weekday),
    "round": _rounding(_nearest(1e-14), _nearest(-1e-14)),
    "roundup": _rounding(lambda x: (x - _NUDGE).ceil(), lambda x: x.abs().ceil() * x.sign()),
    "rounddown": _rounding(lambda x: (x + _NUDGE).floor(), lambda x: x.abs().floor() * x.sign()),
    "sum": _aggregate(lambda numbers: numbers.list.sum(), may_start_at_zero=True),
    "mean": _aggregate(lambda numbers: numbers.list.mean()),
    "median": _aggregate(lambda numbers: numbers.list.median()),
    "min": _aggregate(lambda numbers: numbers.list.min()),
    "max": _aggregate(lambda numbers: numbers.list.max()),
    "stdev": _aggregate(lambda numbers: numbers.list.std()),
    "abs": Function(1, 1, lambda reading, x: _number(reading.operand(x).abs())),
    "sqrt": Function(1, 1, lambda reading, x: _number(reading.operand(x).sqrt())),
    "exponential": Function(1, 1, lambda reading, x: _finite(reading.operand(x).exp())),
    "mod": Function(2, 2, _mod),
    "log": Function(1, 2, _log),
    "isnumber": _looks_like(NUMBER),
    "isinteger": _looks_like(INTEGER),
    "isblankormissingcode": Function(1, 1, lambda reading, x: _truth(reading.blank(x) | reading.coded(x))),
    "isblanknotmissingcode": Function(1, 1, lambda reading, x: _truth(reading.blank(x))),
    "ismissingcode": Function(1, 1, lambda reading, x: _truth(reading.coded(x))),
    "hasmissingcode": Function(2, 2, _has_missing_code),
    "contains": _search(lambda text, part: text.str.contains(part, literal=True)),
    "not_contain": _search(lambda text, part: ~text.str.contains(part, literal=True)),
    "starts_with": _search(lambda text, part: text.str.starts_with(part)),
    "ends_with": _search(lambda text, part: text.str.ends_with(part)),
    "find": Function(2, 2, _find),
    "left": Function(2, 2, lambda reading, text, length: _substring(reading, text, Value(Kind.NUMBER, 1.0), length)),
    "right": Function(2, 2, lambda reading, text, length: _substring(reading, text, None, length)),
    "mid": Function(3, 3, _substring),
    "length": Function(1, 1, lambda reading, x: _number(reading.answer(x).str.len_chars().cast(pl.Float64))),
    "trim": Function(1, 1, lambda reading, x: _text(_piece(reading, x).str.strip_chars())),
    "upper": Function(1, 1, lambda reading, x: _text(_piece(reading, x).str.to_uppercase())),
    "lower": Function(1, 1, lambda reading, x: _text(_piece(reading, x).str.to_lowercase())),
    "replace_text": Function(3, 3, _replace_text),
    "concat": Function(1, None, lambda reading, *parts: _text(pl.concat_str(_piece(reading, x) for x in parts))),
    "concat_ws": Function(2, None, _concat_ws),
}
