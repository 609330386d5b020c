"""Dates as spreadsheets respell them, and what their values prove about the order of day and month."""

import re
from collections.abc import Iterable
from datetime import date, time
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]
DATE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_CLOCK = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: ?(?P<half>[ap])m)?"
_SPELLINGS = [
    re.compile(rf"{day}(?:[ T]+(?P<clock>{_CLOCK}))?", re.ASCII | re.IGNORECASE)
    for day in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d{1,2})[-/.月](?P<day>\d{1,2})日?",
        r"(?P<one>\d{1,2})[-/.](?P<other>\d{1,2})[-/.](?P<year>\d{4}|\d\d)",
        r"(?P<day>\d{1,2})[- ](?P<month>[a-z]{3})[a-z]*[- ](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3})[a-z]* (?P<day>\d{1,2}),? (?P<year>\d{4})",
    )
]


class Reading(NamedTuple):
    days: dict[DateOrder, date]  # the day meant under each order that gives one
    clock: time | None
    has_century: bool
    spelling: int  # which way of writing it

    @property
    def needs_order(self) -> bool:
        return self.days.get("dmy") != self.days.get("mdy")


def read_date(value: str) -> Reading | None:
    match = next(filter(None, (spelling.fullmatch(value) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    clock = read_clock(parts["clock"]) if parts["clock"] else None
    days = {order: day for order in DATE_ORDERS if (day := _day(parts, order))}
    if not days or (parts["clock"] and clock is None):
        return None
    return Reading(days, clock, len(parts["year"]) == 4, _SPELLINGS.index(match.re))


def read_clock(value: str) -> time | None:
    match = re.fullmatch(_CLOCK, value, re.ASCII | re.IGNORECASE)
    if match is None:
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    try:
        return time(hour, int(match["minute"]), int(match["second"] or 0))
    except ValueError:
        return None


def stored_time(validation: str, value: str) -> str:
    clock = read_clock(value)
    stored = f"{clock:%H:%M:%S}" if clock else value
    return stored[:5] if validation != "time_hh_mm_ss" and re.fullmatch(r"\d\d:\d\d:00", stored) else stored


def _day(parts: dict[str, str], order: DateOrder) -> date | None:
    if "one" in parts:
        day, month = (parts["one"], parts["other"]) if order == "dmy" else (parts["other"], parts["one"])
    else:
        day, month = parts["day"], parts["month"]
    try:
        return date(int(parts["year"]), int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1, int(day))
    except ValueError:
        return None


def proved_orders(readings: Iterable[Reading]) -> set[DateOrder]:
    return {order for reading in readings if len(reading.days) == 1 for order in reading.days}


def as_stored(reading: Reading, validation: str, order: DateOrder | None) -> str | None:
    """The value as REDCap stores it in such a field; None if that would take a guess or lose something."""
    day = None if order is None and reading.needs_order else reading.days.get(order or "dmy")
    if day is None or not reading.has_century:
        return None
    clock = reading.clock or time()
    if validation.startswith("datetime_seconds"):
        return f"{day} {clock:%H:%M:%S}"
    if validation.startswith("datetime"):
        return None if clock.second else f"{day} {clock:%H:%M}"
    return str(day) if clock == time() else None


def is_date(validation: str) -> bool:
    return re.fullmatch(r"date(time(_seconds)?)?(_ymd|_mdy|_dmy)?", validation) is not None
