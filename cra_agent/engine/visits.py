"""A planned visit, and how each subject stands with it. Every answer is the same on all of a subject's rows."""

from functools import cached_property
from typing import NamedTuple

from cra_agent.engine.design import Design, Field
from cra_agent.engine.inputs import Answer
from cra_agent.engine.layout import event_not_exported
from cra_agent.engine.names import status_column
from cra_agent.engine.reasons import not_exported
from cra_agent.engine.setup import Setup, Visit
from cra_agent.engine.sheet import Sheet
from cra_agent.engine.spans import Span, Truth
from cra_agent.engine.standing import Standing


class PlannedVisit(NamedTuple):
    name: str
    event: str
    date: Field
    screening: bool
    window: tuple[int, int] | None  # its first and last day, counted from the anchor as day 0
    forms: tuple[str, ...]  # owed once it has taken place
    governs: frozenset[str]  # the forms that are due here only when it is
    lists_its_forms: bool
    is_anchor: bool


def plan_visits(design: Design, setup: Setup, logs: set[str]) -> list[PlannedVisit]:
    """`logs` are the forms that belong to no visit, wherever they are designated."""
    labels = {event.name: event.label for event in design.events}

    def forms_of(visit: Visit) -> tuple[str, ...]:
        home = design.by_name[visit.date].form
        designated = (design.designations or {}).get(visit.event, ()) if _alone(visit, setup) else ()
        owed = (form for form in designated or (home,) if (visit.event, form) not in design.known_repeats)
        return visit.forms or tuple(form for form in owed if form not in logs)

    forms = {visit: forms_of(visit) for visit in setup.visits}

    def planned(visit: Visit) -> PlannedVisit:
        beside = [other for other in setup.visits if other.event == visit.event and other != visit]
        shared = {form for other in beside for form in (*forms[other], design.by_name[other.date].form)}
        own = tuple(form for form in forms[visit] if form not in shared)
        offset = None if visit.day is None else visit.day - (setup.anchor_day if visit.day > 0 else 0)
        only_here = not visit.event or visit.event in setup.anchor_events or _used_once(design, visit)
        return PlannedVisit(
            name=visit.label or (labels.get(visit.event) or visit.event if not beside else "") or visit.date,
            event=visit.event,
            date=design.by_name[visit.date],
            screening=visit.screening,
            window=None if offset is None else (offset - visit.before, offset + visit.after),
            forms=own,
            governs=frozenset(design.forms if _alone(visit, setup) else own) - logs,
            lists_its_forms=bool(visit.forms),
            is_anchor=visit.date == setup.anchor and only_here,
        )

    return [planned(visit) for visit in setup.visits]


def _alone(visit: Visit, setup: Setup) -> bool:
    return bool(visit.event) and sum(other.event == visit.event for other in setup.visits) == 1


def _used_once(design: Design, visit: Visit) -> bool:
    form = design.by_name[visit.date].form
    return sum(form in forms for forms in (design.designations or {}).values()) == 1


class Attendance:
    """A visit at a repeating event is its earliest instance."""

    def __init__(self, table: Sheet, setup: Setup, standing: Standing, visit: PlannedVisit) -> None:
        self._table, self._setup, self._standing, self._visit = table, setup, standing, visit
        self._events = (visit.event,) if visit.event else ()
        self.rows = table.at(self._events)

    @cached_property
    def date(self) -> Span:
        return self._table.earliest(self._visit.date.name, self._events).days()

    @cached_property
    def dated(self) -> Truth:
        return self._if_exported(self._table.has_answered(Answer(field=self._visit.date.name), self._events))

    def started(self, form: str) -> Truth:
        table = self._table
        yes = table.of_subjects(table.forms[form].started & self.rows)
        absent = [name for name in table.entered.get(form, ()) if table.cells[name].unavailable]
        if absent and (len(absent) == len(table.entered[form]) or table.cells[status_column(form)].unavailable):
            return Truth(yes, 0, ((not_exported(absent[0]), table.everything),))
        return self._if_exported(table.known(yes))

    def _if_exported(self, recorded: Truth) -> Truth:
        exported, event = self._table.names.design.coverage.events, self._visit.event
        if not event or exported is None or event in exported:
            return recorded
        # Until a visit is overdue it is no surprise that nobody has a row for it.
        return Truth(0, recorded.no & self.overdue.no, ((event_not_exported(event), self._table.everything),))

    @cached_property
    def called_off(self) -> Truth:
        """The site has recorded that it did not take place."""
        table, answer = self._table, self._setup.visit_not_done
        if answer is None or table.names.fields[answer.field].form not in self._visit.governs:
            return table.known(0)
        return table.has_answered(answer, self._events)

    @cached_property
    def took_place(self) -> Truth:
        """A missing-data code for its date leaves this open."""
        table, dated = self._table, self.dated
        started = 0
        for form in self._visit.forms:
            started |= table.forms[form].started
        coded = table.of_subjects(table.cells[self._visit.date.name].coded & self.rows)
        return (dated | table.known(table.of_subjects(started & self.rows) & ~coded)) & ~self.called_off

    @cached_property
    def overdue(self) -> Truth:
        """Its window and the days allowed for data entry have passed."""
        if self._visit.window is None:
            return self._table.known(0)
        return self._standing.anchor + (self._visit.window[1] + self._setup.grace_days) < self._table.today

    @cached_property
    def entry_overdue(self) -> Truth:
        """The days allowed for entering its forms have passed."""
        since_visit = self.date + self._setup.grace_days < self._table.today
        return (self.dated & since_visit) | (~self.dated & self.overdue)

    @cached_property
    def in_future(self) -> Truth:
        table, window = self._table, self._visit.window
        unopened = self._standing.anchor + window[0] > table.today if window else table.known(0)
        return (self.dated & (self.date > table.today) & ~self.overdue) | (~self.dated & unopened)

    @cached_property
    def after_leaving(self) -> Truth:
        """The subject left before it. One who left within its window owes it only if it took place."""
        standing, window = self._standing, self._visit.window
        if standing.left.no == self._table.everything:
            return standing.left.unread()
        undated = ~self.took_place
        if window:
            stayed = standing.left_on - standing.anchor
            undated = (stayed < window[0]) | (undated & (stayed <= window[1]))
        return (standing.left & ((self.dated & (self.date > standing.left_on)) | (~self.dated & undated))).unread()

    def excuses(self, form: str) -> Truth:
        """Whether a blank on one of its forms is not owed."""
        table, standing, answer = self._table, self._standing, self._setup.visit_not_done
        if self._visit.screening:
            return table.known(0)
        excused = standing.failed_screening | self.after_leaving
        if answer and table.names.fields[answer.field].form != form:
            excused |= self.called_off
        started = table.known(table.of_subjects(table.forms[form].started & self.rows))
        not_yet = ~self.entry_overdue if self._visit.window else (self.dated & ~self.entry_overdue) | ~self.took_place
        excused |= (started & self.in_future) | (~started & (not_yet | (~standing.enrolled & ~self.took_place)))
        return _owed_if_in_doubt(excused, started)


def _owed_if_in_doubt(excused: Truth, started: Truth) -> Truth:
    """A form that somebody has started is checked as it would be with no set-up."""
    return Truth(excused.yes, excused.no | (started.yes & ~excused.yes), excused.doubts)
