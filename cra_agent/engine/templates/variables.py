"""Checks of one value, and of one value against another."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.engine.inputs import Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.spans import Span, Truth, truth_of
from cra_agent.engine.templates.base import Context, MistakeError, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.templates.limits import STRICT_LIMITS, Limits
from cra_agent.engine.templates.readings import (
    EVENTS,
    asked_for,
    at_events,
    name_of,
    present,
    recorded,
    started,
    variable,
)
from cra_agent.engine.verdicts import Check

_LONGEST_PATTERN = 500
_MASK = {"#": "[0-9]", "@": "[A-Za-z]"}


def _value_range(context: Context) -> Iterator[Check]:
    field, limits, asked = context.field, Limits(context.inputs), asked_for(context, context.field)

    def assess(table: Sheet) -> Assessment:
        value = table.numbers(Cell(field.name))

        def describe(row: int) -> Text:
            said = recorded(table, value, row)
            return Text("%(recorded)s, outside the expected range (%(limits)s).", recorded=said, limits=limits.wording)

        return Assessment(limits.hold(value), describe, asked(table) & at_events(context, table))

    yield context.on_rows(field, assess)


def _required(context: Context) -> Iterator[Check]:
    field, inputs, asked = context.field, context.inputs, asked_for(context, context.field)

    def assess(table: Sheet) -> Assessment:
        given = table.filled(Cell(field.name))
        if inputs.get("no_missing_codes"):
            given &= ~table.known(table.coded(Cell(field.name)))

        def describe(row: int) -> Text:
            return Text("%(recorded)s, and an answer is required here.", recorded=recorded(table, given, row))

        applies = asked(table) & at_events(context, table)
        if inputs.get("even_if_not_started"):
            return Assessment(given, describe, applies)
        return Assessment(given, describe, applies & started(table, field))

    yield context.on_rows(field, assess)


def _expression(pattern: str, notation: str) -> str:
    """For Polars, whose regular expressions take time in proportion to the text, whatever the pattern."""
    if len(pattern) > _LONGEST_PATTERN:
        raise MistakeError("inputs.pattern", Text("It is too long."))
    if notation == "mask":
        pattern = "".join(_MASK.get(sign) or pl.escape_regex(sign) for sign in pattern)
    whole = rf"\A(?:{pattern})\z"
    try:
        for each in (pattern, whole):  # `a)|(b` is whole only once it is wrapped
            pl.Series([""]).str.contains(each)
    except pl.exceptions.ComputeError:
        reason = Text("This regular expression cannot be used. Look-around and back-references are not supported.")
        raise MistakeError("inputs.pattern", reason) from None
    return whole


def _format(context: Context) -> Iterator[Check]:
    field, pattern, asked = context.field, context.inputs["pattern"], asked_for(context, context.field)
    if field.type == "checkbox":
        raise MistakeError("field", Text("The field “%(name)s” does not hold text.", name=field.name))
    expression = _expression(pattern, context.inputs["notation"])

    def assess(table: Sheet) -> Assessment:
        cell = Cell(field.name)
        answered = table.is_one_of(cell, ())
        fits = truth_of(table.texts_of(cell).str.strip_chars().str.contains(expression))

        def describe(row: int) -> Text:
            said = recorded(table, answered, row)
            return Text("%(recorded)s, which does not have the form %(pattern)s.", recorded=said, pattern=pattern)

        return Assessment(
            replace(answered, yes=answered.yes & fits.yes, no=answered.yes & fits.no), describe, asked(table)
        )

    yield context.on_rows(field, assess)


class _Relation(NamedTuple):
    label: Text
    holds: Callable[[Span, Span], Truth]


def _same_day(first: Span, second: Span) -> Truth:
    return (first.days() - second.days()).between(0, 0)


_OF_NUMBERS = {
    "below": _Relation(Text("less than"), operator.lt),
    "at_most": _Relation(Text("less than or equal to"), operator.le),
    "equal": _Relation(Text("equal to"), lambda first, second: (first - second).between(0, 0)),
    "different": _Relation(Text("different from"), lambda first, second: ~(first - second).between(0, 0)),
    "at_least": _Relation(Text("greater than or equal to"), operator.ge),
    "above": _Relation(Text("greater than"), operator.gt),
}
_OF_DATES = {
    "before": _Relation(Text("on an earlier day than"), lambda first, second: first.days() < second.days()),
    "not_after": _Relation(Text("no later than"), Span.not_after),
    "same_day": _Relation(Text("on the same day as"), _same_day),
    "not_before": _Relation(Text("no earlier than"), lambda first, second: second.not_after(first)),
    "after": _Relation(Text("on a later day than"), lambda first, second: first.days() > second.days()),
}


def _comparison(
    name: str, title: Text, description: Text, holds: Holds, relations: Mapping[str, _Relation]
) -> Template:
    read = Sheet.dates if holds is Holds.DATE else Sheet.numbers

    def build(context: Context) -> Iterator[Check]:
        field, inputs, relation = context.field, context.inputs, relations[context.inputs["relation"]]
        other = context.cell(inputs["other"], field, inputs.get("other_event", ""))
        if other == Cell(field.name):
            raise MistakeError("inputs.other", Text("Choose another variable, or another event."))
        own_asked, other_asked = asked_for(context, field), asked_for(context, context.names.field(other.field))

        def assess(table: Sheet) -> Assessment:
            first, second = read(table, Cell(field.name)), read(table, other)

            def describe(row: int) -> Text:
                return Text(
                    "%(first)s and %(second)s. %(field)s is expected to be %(relation)s %(other)s.",
                    first=recorded(table, first, row),
                    second=recorded(table, second, row),
                    field=field.name,
                    relation=relation.label,
                    other=name_of(second),
                )

            applies = own_asked(table) & at_events(context, table)
            if second.origins[0].rows is None:
                applies &= other_asked(table)
            if other.field == field.name:  # a value is not compared with itself
                applies &= ~table.known(table.at([inputs["other_event"]]))
            return Assessment(relation.holds(first, second), describe, applies)

        yield context.on_rows(field, assess)

    options = {key: relation.label for key, relation in relations.items()}
    inputs = (
        Input("relation", InputKind.OPTION, Text("Is expected to be"), options=options),
        Input("other", InputKind.FIELD, Text("Other variable"), holds=holds),
        Input("other_event", InputKind.EVENT, Text("Event at which it is recorded, if another"), required=False),
        EVENTS,
    )
    return Template(name, title, description, RuleClass.VARIABLE, Severity.WARNING, build, variable(holds), inputs)


def _future_date(context: Context) -> Iterator[Check]:
    field, asked = context.field, asked_for(context, context.field)

    def assess(table: Sheet) -> Assessment:
        date = table.dates(Cell(field.name))

        def describe(row: int) -> Text:
            return Text("%(recorded)s, which is in the future.", recorded=recorded(table, date, row))

        return Assessment(date.not_after(present(table)), describe, asked(table))

    yield context.on_rows(field, assess)


TEMPLATES = (
    Template(
        "value_range",
        Text("Value outside a range"),
        Text("A number lies within limits of your own, beside those in the data dictionary."),
        RuleClass.VARIABLE,
        Severity.WARNING,
        _value_range,
        variable(Holds.NUMBER),
        (*STRICT_LIMITS, EVENTS),
    ),
    Template(
        "required_value",
        Text("Required value"),
        Text("A variable has an answer wherever its form is started and it is shown."),
        RuleClass.VARIABLE,
        Severity.WARNING,
        _required,
        variable(Holds.ANY),
        (
            Input("no_missing_codes", InputKind.FLAG, Text("A missing-data code is not enough"), required=False),
            Input("even_if_not_started", InputKind.FLAG, Text("Also where the form is not started"), required=False),
            EVENTS,
        ),
    ),
    Template(
        "text_format",
        Text("Format of a value"),
        Text("The whole of a value follows a pattern, as a kit or sample number does."),
        RuleClass.VARIABLE,
        Severity.WARNING,
        _format,
        variable(Holds.ANY),
        (
            Input(
                "pattern",
                InputKind.TEXT,
                Text("Pattern"),
                help=Text("In a mask, # stands for a digit and @ for a letter, as in KIT-####."),
            ),
            Input(
                "notation",
                InputKind.OPTION,
                Text("The pattern is"),
                default="mask",
                options={"mask": Text("a mask"), "regex": Text("a regular expression")},
            ),
        ),
    ),
    _comparison(
        "compare_numbers",
        Text("Two numbers agree"),
        Text("A number is compared with another, as diastolic with systolic pressure."),
        Holds.NUMBER,
        _OF_NUMBERS,
    ),
    _comparison(
        "compare_dates",
        Text("Two dates agree"),
        Text("A date is compared with another, as an end with its start."),
        Holds.DATE,
        _OF_DATES,
    ),
    Template(
        "future_date",
        Text("Date in the future"),
        Text("The date of something that has happened is not after the time of the check."),
        RuleClass.VARIABLE,
        Severity.WARNING,
        _future_date,
        variable(Holds.DATE),
    ),
)
