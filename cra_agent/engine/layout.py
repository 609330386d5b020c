"""Which forms a row holds, and in which row a reference finds its value.

What the design does not say is inferred from the rows, and only as far as they show it.
"""

from enum import Enum, auto
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.design import Event
from cra_agent.engine.names import RELATIVE_EVENTS, Names, status_column
from cra_agent.engine.program import Route
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT

SITE_VARIABLE = "record-dag-name"
PLACE_VARIABLES = (
    *("event-name", "event-label", "event-number", "arm-number", "arm-label"),
    *RELATIVE_EVENTS,
    *(name.replace("-name", "-label") for name in RELATIVE_EVENTS),
    *("current-instance", "previous-instance", "next-instance"),
)
_CLASSIC_EVENT = Event(name="event_1_arm_1", label="Event 1", arm_label="Arm 1")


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
    SEEMS_NOT = auto()  # no row in this place has the form's status
    CANNOT_TELL = auto()


PLACE = [
    pl.col(EVENT).fill_null(""),
    pl.col(INSTRUMENT).fill_null(""),
    pl.col(INSTANCE).cast(pl.Int64, strict=False).fill_null(0),
]


class Layout:
    def __init__(self, names: Names, rows: pl.DataFrame, exported: frozenset[str]) -> None:
        self.design = design = names.design
        self.exported = exported
        witnesses: dict[str, list[str]] = {form: [] for form in design.forms}
        for name, column in names.columns.items():
            form = column.field.form
            has_status = status_column(form) in exported
            if name == status_column(form) if has_status else name in exported and name != design.record_id.name:
                witnesses[form].append(name)
        seen = (
            rows.lazy()
            .group_by(PLACE[:2])
            .agg(
                pl.col(INSTANCE).count(),
                *(pl.sum_horizontal(pl.col(own).count()).alias(f"={form}") for form, own in witnesses.items() if own),
            )
            .collect(engine="in-memory")
        )
        forms = [name[1:] for name in seen.columns[3:]]
        self._repeats = set(design.repeats or ())
        self._evident: set[tuple[str, str]] = set()
        self._events_seen: set[str] = set()
        for event, instrument, instances, *counts in seen.iter_rows():
            self._events_seen.add(event)
            if instrument or instances:
                self._repeats.add((event, instrument))
            if not instrument:
                self._evident.update((event, form) for form, count in zip(forms, counts, strict=True) if count)
        self._events_known = names.events
        self._classic = self._events_seen == {""}
        self._events = {"": _CLASSIC_EVENT} if self._classic else {event.name: event for event in design.events}

    def membership(self, event: str, instrument: str, form: str) -> Membership:
        if instrument:
            return Membership.YES if instrument == form else Membership.NO
        designated = self._is_designated(event, form)
        if designated is False or (event, form) in self._repeats:
            return Membership.NO
        if (event, form) in self._evident or (designated and self.design.repeats is not None):
            return Membership.YES
        if status_column(form) in self.exported:
            return Membership.SEEMS_NOT
        nothing_repeats = not any(repeating for _, repeating in self._repeats)
        return Membership.YES if designated and nothing_repeats else Membership.CANNOT_TELL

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
        if not name or (self._classic and name == _CLASSIC_EVENT.name):
            return current
        if name not in RELATIVE_EVENTS:
            if name in self._events_seen or name in self._events_known:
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
            return event.name if event else place.event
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
