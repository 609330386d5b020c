"""Eligibility criteria. They apply to enrolled subjects: an ineligible screen failure is correct conduct."""

from collections.abc import Iterator

from core.text import Text
from cra_agent.engine.inputs import Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.ranges import describe_limits
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.templates.base import Context, MistakeError, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.verdicts import Check


def _within_limits(context: Context) -> Iterator[Check]:
    field, least, most = context.field, context.inputs.get("minimum"), context.inputs.get("maximum")
    if least is None and most is None:
        raise MistakeError("inputs.minimum", Text("Give a minimum, a maximum or both."))
    if not context.optional("enrolled"):
        context.need("enrolment_date")
    limits = describe_limits("" if least is None else str(least), "" if most is None else str(most))

    def assess(table: Sheet) -> Assessment:
        value = table.numbers(Cell(field.name))

        def describe(row: int) -> Text:
            return Text(
                "The subject is enrolled, and %(field)s is recorded as “%(value)s”. The criterion is %(limits)s.",
                field=field.name,
                value=table.quote(value, row),
                limits=limits,
            )

        at_screening = table.known(table.at(context.inputs.get("events", ())))
        return Assessment(value.between(least, most), describe, context.schedule.enrolled(table) & at_screening)

    yield context.on_rows(field, assess)


TEMPLATES = (
    Template(
        "eligibility_range",
        Text("Criterion on a measurement"),
        Text("An enrolled subject's screening value lies within the protocol's limits."),
        RuleClass.INCLUSION_EXCLUSION,
        Severity.CRITICAL,
        _within_limits,
        field=Input("field", InputKind.FIELD, Text("Measurement"), holds=Holds.NUMBER),
        inputs=(
            Input("minimum", InputKind.NUMBER, Text("Minimum"), required=False),
            Input("maximum", InputKind.NUMBER, Text("Maximum"), required=False),
            Input("events", InputKind.EVENTS, Text("Only at these events"), required=False),
        ),
    ),
)
