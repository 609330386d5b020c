"""Which forms a row holds, and in which row a reference finds its value.

What the design does not say is inferred from the rows, and only as far as they show it.
"""

import re
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.design import Event
from cra_agent.engine.names import RELATIVE_EVENTS, Names
from cra_agent.engine.program import Route
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, SITE

SITE_VARIABLE = "record-dag-name"
PLACE_VARIABLES = (
    *("event-name", "event-label", "event-number", "arm-number", "arm-label"),
    *RELATIVE_EVENTS,
    *(name.replace("-name", "-label") for name in RELATIVE_EVENTS),
    *("current-instance", "previous-instance", "next-instance"),
)
CLASSIC_EVENT = Event(name="event_1_arm_1", label="Event 1", arm_label="Arm 1")
UNIQUE_NAME = re.compile(r"[a-z0-9_]+")  # of an event or a data access group, as opposed to its label


class Place(NamedTuple):
    """Where one of a subject's rows is: "" and 0 where the project has no such thing."""

    event: str
    instrument: str
    instance: int


class Among(NamedTuple):
    """An instance that depends on which ones the subject has: "first", "last", or the one next to `place`."""

    place: Place
    which: str


class Membership(Enum):
    YES = auto()
    NO = auto()
    IF_DESIGNATED = auto()
    UNLESS_IT_REPEATS = auto()  # a repeating form with no instances looks just like one that nobody has opened


PLACE = [
    pl.col(EVENT).fill_null(""),
    pl.col(INSTRUMENT).fill_null(""),
    pl.col(INSTANCE).cast(pl.Int64, strict=False).fill_null(0),
]


def event_not_exported(name: str) -> Text:
    return Text("The export has no rows for the event “%(name)s”. If it was left out, export all events.", name=name)


def with_main_rows(rows: pl.DataFrame, record_id: str) -> pl.DataFrame:
    """REDCap exports no main row for a subject and event with only repeating forms, but its forms are still owed."""
    if not rows[INSTRUMENT].count():
        return rows
    places = rows[[record_id, EVENT, SITE, INSTRUMENT]].group_by(record_id, EVENT, maintain_order=True)
    absent = places.agg(pl.first(SITE), pl.col(INSTRUMENT).is_not_null().all()).filter(INSTRUMENT).drop(INSTRUMENT)
    return pl.concat([rows, absent], how="diagonal") if absent.height else rows


class Layout:
    def __init__(self, names: Names, rows: pl.DataFrame) -> None:
        self.design = design = names.design
        self._names, self._rows = names, rows
        self._repeats = design.known_repeats
        self._events_seen: set[str] = set()
        places = rows[[EVENT, INSTRUMENT, INSTANCE]]
        for event, instrument, instance in places.unique().iter_rows():
            self._events_seen.add(event or "")
            if instrument or instance:
                self._repeats.add((event or "", instrument or ""))
        self._may_repeat = design.repeats is None and (
            design.coverage.may_repeat or any(form for _, form in self._repeats)
        )
        self._events_known = names.events
        self._classic = self._events_seen == {""} and len({event.arm for event in design.events}) < 2
        self._events = {"": CLASSIC_EVENT} if self._classic else {event.name: event for event in design.events}

    @cached_property
    def _evident(self) -> set[tuple[str, str]]:
        """The events and forms with anything in a main row. REDCap leaves a form's cells empty where it is not used."""
        exported = set(self._rows.columns) - {self.design.record_id.name}
        own: dict[str, list[str]] = {}
        for name, column in self._names.columns.items():
            if name in exported:
                own.setdefault(column.field.form, []).append(name)
        filled = (pl.any_horizontal(pl.col(names).is_not_null()).alias(f"={form}") for form, names in own.items())
        seen = self._rows.select(*PLACE[:2], *filled).group_by(EVENT, INSTRUMENT).agg(pl.all().any())
        return {
            (event, form)
            for event, instrument, *flags in seen.iter_rows()
            for form, flag in zip(own, flags, strict=True)
            if flag and not instrument
        }

    def membership(self, event: str, instrument: str, form: str) -> Membership:
        if instrument:
            return Membership.YES if instrument == form else Membership.NO
        designated = self._is_designated(event, form)
        if designated is False or (event, form) in self._repeats:
            return Membership.NO
        # No form repeats by itself within a repeating event.
        if (designated and (not self._may_repeat or (event, "") in self._repeats)) or (event, form) in self._evident:
            return Membership.YES
        return Membership.UNLESS_IT_REPEATS if designated else Membership.IF_DESIGNATED

    def repeats(self, event: str, form: str) -> bool:
        return (event, form) in self._repeats or (event, "") in self._repeats

    def _is_used(self, event: str, form: str) -> bool:
        designated = self._is_designated(event, form)
        return (event, form) in self._repeats or (event, form) in self._evident if designated is None else designated

    def _is_designated(self, event: str, form: str) -> bool | None:
        if self._classic:
            return True
        designations = self.design.designations
        if designations is None or event not in self._events_known:
            return None
        return form in designations.get(event, ())

    def follow(self, route: Route, start: Place) -> Place | Among | Text | None:
        """Where the route leads: None when to no row at all, and the reason when that cannot be told."""
        event = self._event(route, start.event)
        if not isinstance(event, str):
            return event
        if event != start.event and (exported := self.design.coverage.events) is not None and event not in exported:
            return event_not_exported(event)
        instrument = route.form if (event, route.form) in self._repeats else ""
        which = route.instance.removesuffix("-instance")
        if (event, instrument) not in self._repeats:
            return Place(event, "", 0) if which in ("", "1", "current", "first", "last") else None
        if which.isdigit():
            return Place(event, instrument, int(which))
        if which == "new":
            return None
        same_series = (event, instrument) == start[:2]
        if which in ("first", "last") or (which in ("previous", "next") and start.instance):
            return Among(Place(event, instrument, start.instance), which)
        if start.instance and (same_series or which == "current"):
            return Place(event, instrument, start.instance)
        return Text("The form “%(form)s” repeats, and the logic does not say which instance it means.", form=route.form)

    def _event(self, route: Route, current: str) -> str | Text | None:
        name = route.event
        if route.must_be_used and not self._is_used(current, route.form):
            return Text(
                "The form “%(form)s” is not known to be used at the event “%(event)s”. Name its event in the logic.",
                form=route.form,
                event=current,
            )
        if not name or (self._classic and name == CLASSIC_EVENT.name):
            return current
        if name not in RELATIVE_EVENTS:
            if name in self._events_seen or name in self._events_known or name in (self.design.coverage.events or ()):
                return name
            return Text("The event “%(name)s” is not in the export, and no list of events was given.", name=name)
        if self._classic:
            return current if name.startswith(("first", "last")) else None
        if current not in self._events or self.design.designations is None:
            return Text("[%(name)s] needs the project's events and instrument designations.", name=name)
        found = self._relative(name, self._events[current], route.form)
        return found.name if found else None

    def _relative(self, name: str, current: Event, form: str = "") -> Event | None:
        arm = [event for event in self._events.values() if event.arm == current.arm]
        here = arm.index(current)
        order = {"previous": arm[:here][::-1], "next": arm[here + 1 :], "first": arm, "last": arm[::-1]}
        return next((e for e in order[name.partition("-")[0]] if not form or self._is_designated(e.name, form)), None)

    def variable(self, name: str, place: Place) -> str | None:
        """One of PLACE_VARIABLES, or None when the design does not say."""
        if name.endswith("-instance"):
            instance = place.instance + {"previous-instance": -1, "next-instance": 1}.get(name, 0)
            return str(instance) if place.instance and instance else ""
        event = self._events.get(place.event)
        if name == "event-name":
            return event.name if event else place.event if UNIQUE_NAME.fullmatch(place.event) else None
        if event is None:
            arm = place.event.rpartition("_arm_")[2].rstrip("abcdefghijklmnopqrstuvwxyz")
            return arm if name == "arm-number" and arm.isdigit() else None
        if name.startswith(("previous", "next", "first", "last")):
            other = self._relative(name, event)
            return "" if other is None else other.name if name.endswith("-name") else other.label or None
        number = [other for other in self._events.values() if other.arm == event.arm].index(event) + 1
        known = {
            "event-label": event.label,
            "event-number": number,
            "arm-number": event.arm,
            "arm-label": event.arm_label,
        }
        return str(known[name]) or None
