"""Departures from the protocol in what was done to a subject."""

from collections.abc import Iterator

from core.text import Text
from cra_agent.engine.inputs import Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.templates.base import Context, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.verdicts import Check


def _before_consent(context: Context) -> Iterator[Check]:
    field, consent_date = context.field, context.need("consent_date")

    def assess(table: Sheet) -> Assessment:
        done, consent = table.dates(Cell(field.name)), table.earliest(consent_date)

        def describe(row: int) -> Text:
            return Text(
                "%(field)s is recorded as %(date)s, before the date of consent (%(consent)s).",
                field=field.name,
                date=table.quote(done, row),
                consent=table.quote(consent, row),
            )

        return Assessment(consent.not_after(done), describe, table.filled(Cell(field.name)))

    yield context.on_rows(field, assess)


TEMPLATES = (
    Template(
        "before_consent",
        Text("Procedure before consent"),
        Text("A study procedure is not dated before consent. The same day passes, unless both have a time."),
        RuleClass.PROTOCOL_DEVIATION,
        Severity.CRITICAL,
        _before_consent,
        field=Input("field", InputKind.FIELD, Text("Date of the procedure"), holds=Holds.DATE),
    ),
)
