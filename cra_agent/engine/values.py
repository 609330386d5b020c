"""The values that logic computes with, and how one kind is read as another.

In every expression null means "not known". A blank is "" in text and NaN in a number or a moment.
"""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.columns import BLANK_NUMBER, View
from cra_agent.engine.formats import DATE, DATETIME, NUMBER, PERHAPS_THOUSANDS, TIME, Kind, read_moment, read_number
from cra_agent.engine.program import Column, Program, Source
from cra_agent.engine.syntax import LogicError

CLOCK = ("today", "now")
EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 - REDCap's times carry no zone


class Mode(Enum):
    REDCAP = auto()  # branching and calculations: a blank is a value like any other
    REQUIRE = auto()  # comparing a blank, a missing-data code or an unreadable value is unknown
    WHEN = auto()  # as REQUIRE, but a blank differs from any answer, as it does in REDCap
    DATA_QUALITY = auto()  # as WHEN, and a blank is known not to equal an answer


class Doubt(Enum):
    """Where REDCap may behave in either of two ways. Each names the second."""

    BLANK_IS_ZERO = auto()
    QUOTED_NUMBER_IS_TEXT = auto()
    TEXT_MATCHES_LOOSELY = auto()
    DATE_IS_AS_SHOWN = auto()
    OTHER_ARITHMETIC = auto()
    DATE_IS_MIDNIGHT = auto()  # rather than the whole day, beside a date and time


_IN_RULES_TOO = (Doubt.TEXT_MATCHES_LOOSELY, Doubt.DATE_IS_MIDNIGHT)


class Stored(NamedTuple):
    source: Source
    column: Column


@dataclass(slots=True)
class Value:
    """A field, a constant or a computed expression."""

    kind: Kind
    content: Stored | pl.Expr | str | float
    weight: int = 1  # roughly how large the expression is
    computed_pattern: str = ""  # DATE or DATETIME, for a moment worked out from one

    @property
    def pattern(self) -> str:
        constant = self.constant
        if isinstance(constant, str):
            return DATE if constant.lower() == "today" or re.fullmatch(DATE, constant.strip()) else ""
        return self.stored.column.format.pattern if self.stored else self.computed_pattern

    @property
    def stored(self) -> Stored | None:
        return self.content if isinstance(self.content, Stored) else None

    @property
    def constant(self) -> str | float | None:
        return self.content if isinstance(self.content, str | float) else None

    @property
    def constant_number(self) -> float | None:
        constant = self.constant
        if isinstance(constant, str):
            return number_in(constant)
        return constant


def number_in(text: str) -> float | None:
    number = float(text.replace(",", ".")) if re.fullmatch(NUMBER, text.strip()) else math.inf
    return number if math.isfinite(number) else None


def moment_in(text: str) -> float | None:
    text = text.strip()
    if not re.fullmatch(rf"{DATE}([ T]{TIME})?|{TIME}", text):
        return None
    parts = [int(part) for part in re.findall("[0-9]+", text if "-" in text else f"1970-1-1 {text}")]
    year, month, day, hour, minute, second, *_ = *parts, 0, 0, 0
    try:
        return (EPOCH.replace(year, month, day, hour, minute, second) - EPOCH).total_seconds()
    except ValueError:
        return None


def reads_as(text: str, kind: Kind) -> bool:
    if kind is Kind.MOMENT:
        return moment_in(text) is not None
    return number_in(text) is not None and not re.fullmatch(PERHAPS_THOUSANDS, text)


def day_meets_time(one: Value, other: Value) -> bool:
    return {one.pattern, other.pattern} == {DATE, DATETIME}


def constant_text(constant: str | float) -> str:
    return constant if isinstance(constant, str) else f"{constant:.14g}"


def as_datetime(moment: pl.Expr) -> pl.Expr:
    """Null for a blank, and for a moment outside the calendar."""
    return pl.when(moment.abs() < 2.5e11).then(moment * 1000).cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))


class Reading:
    """One way of reading one piece of logic. It notes which doubts and which columns the logic meets."""

    def __init__(self, program: Program, mode: Mode, assumed: frozenset[Doubt] = frozenset()) -> None:
        self.program = program
        self.mode = mode
        self.strict = mode is not Mode.REDCAP
        self.assumed = assumed
        self.doubts: set[Doubt] = set()
        self.sources: dict[Source, bool] = {}  # whether its value is used, rather than only tested for being blank
        self.variables: set[str] = set()
        self.converted: dict[Source, set[Kind]] = {}  # text with no validation that is used as a number or a moment
        self.problems: list[Text] = []
        self.strays: list[Text] = []  # the problems that are only a comparison with a code or name that does not exist
        self.hint: Text | None = None  # why the answer may be unknown although every value is there
        # Set within a rule's comparison of plain arithmetic, where a blank can be read as unknown from the start.
        self.blank_is_unknown = False

    def assumes(self, doubt: Doubt) -> bool:
        # Rules are evaluated only here, so they have one meaning, but for what is in doubt to their authors too.
        if not self.strict or doubt in _IN_RULES_TOO:
            self.doubts.add(doubt)
        return doubt in self.assumed

    def blank_differs(self, sign: str) -> bool:
        """Whether, in a rule's comparison with this sign, a blank is known to differ from any answer."""
        return (self.mode, sign) in ((Mode.WHEN, "<>"), (Mode.DATA_QUALITY, "<>"), (Mode.DATA_QUALITY, "="))

    def only_if_equal(self, equal: pl.Expr, reason: Text) -> pl.Expr:
        """A comparison with a code or name that does not exist is a mistake in the logic, so "false" means nothing."""
        self.problems.append(reason)
        self.strays.append(reason)
        return pl.when(equal).then(True)

    def note_same_day(self) -> None:
        self.hint = Text("A date and a date with a time fall on the same day, so their order is not known.")

    def view(self, stored: Stored, view: View) -> pl.Expr:
        self.sources[stored.source] = self.sources.get(stored.source) or view not in (View.FILLED, View.CODED)
        return self.program.read(stored.source, view)

    def blank(self, value: Value) -> pl.Expr:
        if value.stored and not value.stored.column.format.is_checkbox:
            return ~self.view(value.stored, View.FILLED)
        if value.kind is Kind.TEXT:
            return self.text(value) == ""
        return self.given(value).is_nan()

    def coded(self, value: Value) -> pl.Expr:
        if value.stored and value.stored.column.format.missing_codes:
            return self.view(value.stored, View.CODED)
        return pl.when(self.blank(value).is_not_null()).then(False)

    def text(self, value: Value) -> pl.Expr:
        content = value.content
        if isinstance(content, Stored):
            return self._as_shown(self.view(content, View.TEXT), content)
        if not isinstance(content, pl.Expr):
            return pl.lit(constant_text(content))
        if value.kind is Kind.TEXT:
            return content
        if value.kind is Kind.TRUTH:
            return content.cast(pl.Int8).cast(pl.String)
        if value.kind is Kind.MOMENT:
            written = as_datetime(content).dt.to_string("%Y-%m-%d %H:%M").str.strip_suffix(" 00:00")
        else:
            written = (content.round_sig_figs(14) + 0.0).cast(pl.String).str.strip_suffix(".0")
        return pl.when(content.is_nan()).then(pl.lit("")).otherwise(written)

    def answer(self, value: Value) -> pl.Expr:
        """The text to compare or search. For a rule, only a valid answer has one."""
        if not self.strict or value.constant is not None:
            return self.text(value)
        if value.stored:
            return self.view(value.stored, View.ANSWER)
        return self.text(value).replace("", None)

    def given(self, value: Value, kind: Kind = Kind.NUMBER, view: View = View.GIVEN) -> pl.Expr:
        """The value as a number or a moment: NaN when blank, null when it is not one."""
        content = value.content
        if isinstance(content, str | float):
            return self._constant(content, kind)
        if isinstance(content, Stored):
            format = content.column.format
            if format.kind is kind or (format.codes and kind is Kind.NUMBER):
                return self.view(content, view if format.missing_codes or view is View.VALUE else View.GIVEN)
            self.converted.setdefault(content.source, set()).add(kind)
            text, blank = self.view(content, View.ANSWER), self.blank(value)
            if view is View.OPERAND and format.missing_codes:
                blank |= self.coded(value)
        elif value.kind is kind:
            return content
        elif value.kind is Kind.TRUTH and kind is Kind.NUMBER:
            return content.cast(pl.Float64)
        else:
            text, blank = self.text(value), self.blank(value)
        return pl.when(blank).then(BLANK_NUMBER).otherwise((read_number if kind is Kind.NUMBER else read_moment)(text))

    def operand(self, value: Value, kind: Kind = Kind.NUMBER) -> pl.Expr:
        """The value in arithmetic, where REDCap takes a missing-data code for a blank."""
        if self.blank_is_unknown:
            return self.present(value, kind)
        return self.given(value, kind, View.GIVEN if self.strict else View.OPERAND)

    def present(self, value: Value, kind: Kind = Kind.NUMBER) -> pl.Expr:
        """The value as a number or a moment, null when blank."""
        never_nan = value.kind is kind and (value.stored or self.blank_is_unknown)
        if never_nan or value.constant not in (None, "", "NaN"):
            return self.given(value, kind, View.VALUE)
        return self.given(value, kind).fill_nan(None)

    def truth(self, value: Value) -> pl.Expr:
        if value.kind is Kind.TRUTH and isinstance(value.content, pl.Expr):
            return value.content
        if value.kind is not Kind.NUMBER:
            return ~self.answer(value).is_in(["", "0"])
        return self.present(value) != 0 if self.strict else self.operand(value).fill_nan(0) != 0

    def _constant(self, constant: str | float, kind: Kind) -> pl.Expr:
        text = constant_text(constant)
        if text in ("", "NaN"):
            return pl.lit(BLANK_NUMBER)
        if kind is Kind.NUMBER:
            number = number_in(text) if isinstance(constant, str) else constant
            if number is None:
                raise LogicError(Text("“%(text)s” is used as a number but is not one.", text=text))
            return pl.lit(number)
        if text.lower() in CLOCK and not self.strict:
            raise LogicError(Text("The logic depends on the day on which the form was saved, which is not exported."))
        if text.lower() in CLOCK:
            return self.program.variable(text.lower())
        if (moment := moment_in(text)) is None:
            raise LogicError(Text("“%(text)s” is used as a date or time but is not one. Write Y-M-D.", text=text))
        return pl.lit(moment)

    def _as_shown(self, text: pl.Expr, stored: Stored) -> pl.Expr:
        if not self.reads_as_shown(stored):
            return text
        order = "${2}-${3}-${1}" if stored.column.field.validation.endswith("_mdy") else "${3}-${2}-${1}"
        return text.str.replace(r"^([0-9]{4})-([0-9]+)-([0-9]+)", order)

    def reads_as_shown(self, stored: Stored | None) -> bool:
        reordered = stored is not None and stored.column.field.validation.endswith(("_mdy", "_dmy"))
        return reordered and self.assumes(Doubt.DATE_IS_AS_SHOWN)
