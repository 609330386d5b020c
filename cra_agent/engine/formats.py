"""What each kind of field may hold, and how its text is read as a number or a moment."""

import re
from enum import Enum, auto
from typing import NamedTuple

import polars as pl

from cra_agent.engine.design import Design, Field
from cra_agent.engine.tags import tag_condition

DAY = 86_400.0


class Kind(Enum):
    TEXT = auto()
    NUMBER = auto()
    MOMENT = auto()  # seconds since 1970, or since midnight for a time of day
    TRUTH = auto()


class Format(NamedTuple):
    kind: Kind = Kind.TEXT
    pattern: str = ""
    codes: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    is_checkbox: bool = False
    comma_is_decimal: bool = False  # elsewhere 1,234 is as likely to be a thousand and more


INTEGER = r"[-+]?[0-9]+"
NUMBER = r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?"
DATE = r"[1-9][0-9]{3}-[0-9]{1,2}-[0-9]{1,2}"
TIME = r"([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?"
DATETIME = rf"{DATE}[ T]{TIME}"
MINUTES_SECONDS = r"[0-5]?[0-9]:[0-5][0-9]"
PERHAPS_THOUSANDS = r"[-+]?[1-9][0-9]{0,2},[0-9]{3}"
_NO_PART = r"([-/](?i:unk?|uk|nk|xx|00|99|\?\?))"
PARTIAL_DATE = rf"([12][0-9]{{3}})(?:[-/](0?[1-9]|1[0-2]){_NO_PART}?|{_NO_PART}{{0,2}})"
CHECKBOX = Format(codes=("0", "1"), is_checkbox=True)

_TEXT_PATTERNS = {
    "email": r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+",
    "phone": r"\(?[2-9][0-9]{2}\)?[-. ]*[2-9][0-9]{2}[-. ]*[0-9]{4}(\s*(#|x\.?|ext\.?|extension)\s*[0-9]+)?",
    "phone_australia": r"\(?0[2-8]\)?([- ]*[0-9]){8}",
    "zipcode": r"[0-9]{5}(-[0-9]{4})?",
    "postalcode_australia": r"[0-9]{4}",
    "postalcode_canada": r"[A-Za-z][0-9][A-Za-z]\s*[0-9][A-Za-z][0-9]",
    "postalcode_french": r"[0-9]{5}",
    "postalcode_germany": r"[0-9]{5}",
    "ssn": r"[0-9]{3}-[0-9]{2}-[0-9]{4}",
    "alpha_only": r"[A-Za-z]+",
    "mrn_10d": r"[0-9]{10}",
    "mrn_generic": r"[A-Za-z0-9_-]+",
    "vmrn": r"[0-9]{4,9}",
}
_VALIDATIONS = {
    "integer|int": Format(Kind.NUMBER, INTEGER),
    "(number|float)(_comma_decimal)?": Format(Kind.NUMBER, NUMBER),
    "date(_ymd|_mdy|_dmy)?": Format(Kind.MOMENT, DATE),
    "datetime(_seconds)?(_ymd|_mdy|_dmy)?": Format(Kind.MOMENT, DATETIME),
    "time|time_hh_mm_ss": Format(Kind.MOMENT, TIME),
    "time_mm_ss": Format(Kind.MOMENT, MINUTES_SECONDS),
    # Fewer decimals than asked for are accepted, because a spreadsheet drops trailing zeros.
    **{
        f"number_{places}dp(_comma_decimal)?": Format(Kind.NUMBER, rf"[-+]?([0-9]+|[0-9]*[.,][0-9]{{1,{places}}})")
        for places in range(1, 5)
    },
    **{name: Format(pattern=pattern) for name, pattern in _TEXT_PATTERNS.items()},
}
_BY_TYPE = {"calc": Format(Kind.NUMBER, NUMBER, comma_is_decimal=True), "slider": Format(Kind.NUMBER, INTEGER)}


def missing_codes_of(field: Field, design: Design) -> tuple[str, ...]:
    """The project's missing-data codes that mean "missing" in this field."""
    if field is design.record_id or tag_condition(field.annotation, "@NOMISSING") == "true":
        return ()
    own = {choice.code for choice in field.choices}
    return tuple(code for code in design.missing_codes if code not in own)


def format_of(field: Field, design: Design) -> Format:
    if field.type == "checkbox":
        return CHECKBOX
    if field.type == "text" and field.validation:
        name = field.validation.lower()
        plain = next((format for names, format in _VALIDATIONS.items() if re.fullmatch(names, name)), Format())
        plain = plain._replace(comma_is_decimal=name.endswith("_comma_decimal"))
    else:
        plain = _BY_TYPE.get(field.type) or Format(codes=tuple(sorted(choice.code for choice in field.choices)))
    return plain._replace(missing_codes=missing_codes_of(field, design))


def fits(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.contains(rf"^\s*({pattern})\s*$")


def read_number(text: pl.Expr, *, comma_is_decimal: bool = False) -> pl.Expr:
    if not comma_is_decimal:
        text = pl.when(~fits(text, PERHAPS_THOUSANDS)).then(text)
    number = text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite()).then(number)


def read_moment(text: pl.Expr) -> pl.Expr:
    """A date, a date and time, or a time of day."""
    whole = (
        text.str.strip_chars()
        .str.replace(rf"^({TIME})$", "1970-01-01 ${1}")
        .str.replace(rf"^({DATE})$", "${1} 00:00")
        .str.replace(r"[ T]([0-9]+:[0-9]+)$", " ${1}:00")
        .str.replace("T", " ", literal=True)
        .str.extract(rf"^({DATETIME})$")
    )
    return whole.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="ms", strict=False).cast(pl.Float64) / 1000


def read_partial_date(text: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """The first and the last day that a date such as 2025-03 or 2025-UK-UK can mean."""
    year, month = (text.str.extract(rf"^{PARTIAL_DATE}$", group).cast(pl.Int32) for group in (1, 2))
    first, last = pl.date(year, month.fill_null(1), 1), pl.date(year, month.fill_null(12), 1).dt.month_end()
    return first.cast(pl.Float64) * DAY, last.cast(pl.Float64) * DAY


def read_thoroughly(text: pl.Expr, format: Format) -> pl.Expr:
    """The number or moment that the text holds, or null where it does not fit the format."""
    fitting = pl.when(fits(text, format.pattern)).then(text)
    if format.kind is Kind.NUMBER:
        return read_number(fitting, comma_is_decimal=format.comma_is_decimal)
    return read_moment("00:" + fitting.str.strip_chars().str.zfill(5) if format.pattern == MINUTES_SECONDS else fitting)


def read_quickly(text: pl.Expr, format: Format) -> pl.Expr | None:
    """Reads tidy values without a regular expression. What it leaves null is then read thoroughly."""
    if format.pattern == INTEGER:
        return text.cast(pl.Int64, strict=False).cast(pl.Float64)
    if format.pattern == NUMBER:
        return text.cast(pl.Float64, strict=False)
    if format.pattern == DATE:
        return text.str.to_date("%Y-%m-%d", strict=False, cache=False).cast(pl.Float64) * DAY
    return None


def is_plausible(value: pl.Expr, format: Format) -> pl.Expr:
    """Polars' own parsers also take "nan", "inf" and two-digit years."""
    year_1000, year_10000 = -354_285 * DAY, 2_932_897 * DAY
    return value.is_between(year_1000, year_10000, "left") if format.pattern == DATE else value.is_finite()
