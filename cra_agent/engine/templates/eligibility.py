"""Eligibility criteria. They apply to enrolled subjects: an ineligible screen failure is correct conduct."""

from collections.abc import Callable, Iterator

import polars as pl

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.inputs import Answer, Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.spans import Span, Truth
from cra_agent.engine.templates.base import Context, NotSetUpError, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.templates.limits import LIMITS, STRICT_LIMITS, Limits
from cra_agent.engine.verdicts import Check

_Criterion = Callable[[Sheet], tuple[Truth, Callable[[int], Text]]]
_EVENTS = Input(
    "events",
    InputKind.EVENTS,
    Text("Only at these events"),
    required=False,
    help=Text("If none is chosen: the screening visit, or else the first event that uses the form."),
)


def _screening_events(context: Context, field: Field) -> list[str]:
    """Empty in a project with no events."""
    design, designations = context.design, context.design.designations
    if events := context.inputs.get("events"):
        return list(events)
    screening = (visit.event for visit in context.optional("visits") if visit.screening and visit.event)
    used = [event for event in screening if designations is None or field.form in designations.get(event, ())]
    if events := used or context.first_events(field.form):
        return events
    if len(context.names.events | set(design.coverage.events or ())) > 1:
        raise NotSetUpError(Text("It is not known which event is the screening. Name it in the rule or the set-up."))
    return []


def _criterion(context: Context, field: Field, criterion: _Criterion) -> Check:
    context.need_enrolment()
    events, shown = _screening_events(context, field), context.shown(field)

    def assess(table: Sheet) -> Assessment:
        standing, (met, describe) = context.schedule.standing(table), criterion(table)
        asked = table.known(table.at(events)) & (shown(table) | table.filled(Cell(field.name)))
        return Assessment(met, describe, standing.enrolled & asked.unread(), standing.unsettled)

    return context.on_rows(field, assess)


def _within_limits(context: Context) -> Iterator[Check]:
    field, limits = context.field, Limits(context.inputs)

    def criterion(table: Sheet) -> tuple[Truth, Callable[[int], Text]]:
        value = table.numbers(Cell(field.name))
        return limits.hold(value), lambda row: Text(
            "The subject is enrolled, and %(field)s is recorded as “%(value)s”. The criterion is %(limits)s.",
            field=field.name,
            value=table.quote(value, row),
            limits=limits.wording,
        )

    yield _criterion(context, field, criterion)


def _answer(context: Context) -> Iterator[Check]:
    field = context.field

    def criterion(table: Sheet) -> tuple[Truth, Callable[[int], Text]]:
        given = table.is_one_of(Cell(field.name), context.inputs["codes"])
        return ~given if context.inputs["kind"] == "exclusion" else given, lambda row: _not_met(table, given, row)

    yield _criterion(context, field, criterion)


def _logic(context: Context) -> Iterator[Check]:
    field = context.field
    logic = context.logic("require", context.rule.require, field)

    def criterion(table: Sheet) -> tuple[Truth, Callable[[int], Text]]:
        met = table.logic(logic)
        return met, lambda row: _not_met(table, met, row)

    yield _criterion(context, field, criterion)


def _not_met(table: Sheet, read: Truth, row: int) -> Text:
    values = "; ".join(f"{each.field} = “{table.quote(each, row)}”" for each in read.origins)
    return Text("The subject is enrolled, and what is recorded does not meet the criterion: %(values)s.", values=values)


def _whole_years(born: pl.Series, on: pl.Series) -> pl.Series:
    """Somebody born on 29 February is a year older on 1 March."""

    def digits(days: pl.Series) -> pl.Series:
        return days.cast(pl.Int32).cast(pl.Date).dt.to_string("%Y%m%d").cast(pl.Float64)

    return (digits(on) - digits(born)) // 10_000


def _age(context: Context) -> Iterator[Check]:
    limits = Limits(context.inputs)
    field, consent_date = context.names.field(context.need("birth_date")), context.need("consent_date")

    def criterion(table: Sheet) -> tuple[Truth, Callable[[int], Text]]:
        born, consent = table.dates(Cell(field.name)).days(), table.earliest(consent_date).days()
        youngest, oldest = _whole_years(born.high, consent.low), _whole_years(born.low, consent.high)
        age = Span(youngest, oldest, born.doubts + consent.doubts, born.origins + consent.origins)
        return limits.hold(age), lambda row: Text(
            "The subject is enrolled, and by the dates recorded was aged %(age)s at consent. The criterion is "
            "%(limits)s.",
            age="–".join(dict.fromkeys(f"{end[row]:.0f}" for end in (youngest, oldest))),
            limits=limits.wording,
        )

    yield _criterion(context, field, criterion)


def _in_time(context: Context) -> Iterator[Check]:
    field, days, enrolment_date = context.field, context.inputs["days"], context.need("enrolment_date")

    def criterion(table: Sheet) -> tuple[Truth, Callable[[int], Text]]:
        taken, enrolment = table.dates(Cell(field.name)).days(), table.earliest(enrolment_date).days()
        return (enrolment - taken).between(0, days), lambda row: Text(
            "%(field)s is recorded as %(date)s, which is not within the %(days)s days up to enrolment (%(enrolment)s).",
            field=field.name,
            date=table.quote(taken, row),
            days=days,
            enrolment=table.quote(enrolment, row),
        )

    yield _criterion(context, field, criterion)


def _recorded(context: Context) -> Iterator[Check]:
    field, shown = context.field, context.shown(context.field)
    context.need_enrolment()
    events = _screening_events(context, field)
    message = Text("The subject is enrolled, and no screening value of %(field)s is recorded.", field=field.name)

    def assess(table: Sheet) -> Assessment:
        standing, rows = context.schedule.standing(table), table.at(events)
        answered = table.has_answered(Answer(field=field.name), events)
        coded = table.of_subjects(table.cells[field.name].coded & rows) if field.name in table.cells else 0
        main_rows = rows & table.places.main_rows
        asked = table.anywhere(shown(table), main_rows) | table.known(~table.of_subjects(main_rows))
        holds = answered & ~table.known(coded & ~answered.yes)
        return Assessment(holds, lambda _: message, standing.enrolled & asked.unread(), standing.unsettled)

    yield from (context.on_subjects(field, event, assess) for event in events or [""])


def _template(
    name: str,
    title: Text,
    description: Text,
    build: Callable[[Context], Iterator[Check]],
    field: Input | None,
    *inputs: Input,
) -> Template:
    everything = (*inputs, _EVENTS)
    return Template(
        name, title, description, RuleClass.INCLUSION_EXCLUSION, Severity.CRITICAL, build, field, everything
    )


TEMPLATES = (
    _template(
        "eligibility_age",
        Text("Age at consent"),
        Text("An enrolled subject's age in whole years, from the dates of birth and consent, lies within the limits."),
        _age,
        None,
        *LIMITS,
    ),
    _template(
        "eligibility_range",
        Text("Criterion on a measurement"),
        Text("An enrolled subject's screening value lies within the protocol's limits."),
        _within_limits,
        Input("field", InputKind.FIELD, Text("Measurement"), holds=Holds.NUMBER),
        *STRICT_LIMITS,
    ),
    _template(
        "eligibility_answer",
        Text("Criterion on an answer"),
        Text("An enrolled subject has an answer that admits them, or none that excludes them."),
        _answer,
        Input("field", InputKind.FIELD, Text("Question"), holds=Holds.CHOICE),
        Input("codes", InputKind.CODES, Text("Answers")),
        Input(
            "kind",
            InputKind.OPTION,
            Text("These answers"),
            default="inclusion",
            options={"inclusion": Text("admit the subject"), "exclusion": Text("exclude the subject")},
        ),
    ),
    _template(
        "eligibility_logic",
        Text("Criterion written as logic"),
        Text("Logic of your own holds for an enrolled subject at screening."),
        _logic,
        Input("field", InputKind.FIELD, Text("Variable on which the finding is shown")),
    )._replace(require=Text("True for an eligible subject")),
    _template(
        "eligibility_timing",
        Text("Screening test in time"),
        Text("A screening test was done on the day of enrolment or within a number of days before it."),
        _in_time,
        Input("field", InputKind.FIELD, Text("Date of the test"), holds=Holds.DATE),
        Input("days", InputKind.NUMBER, Text("Most days before enrolment"), minimum=0),
    ),
    _template(
        "eligibility_recorded",
        Text("Criterion can be verified"),
        Text("An enrolled subject has a screening value for a criterion. A missing-data code is not one."),
        _recorded,
        Input("field", InputKind.FIELD, Text("Variable that the criterion needs")),
    )._replace(severity=Severity.WARNING),
)
