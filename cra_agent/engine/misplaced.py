"""Values in a row that their form does not belong to. No check can judge them."""

from collections.abc import Iterator

from core.text import Text
from cra_agent.engine.rowsets import RowSet
from cra_agent.engine.table import Table


def misplaced_values(table: Table) -> Iterator[tuple[str, Text, RowSet]]:
    """Each field with such values, why they do not belong, and their rows."""
    for form, rows in table.forms.items():
        if not rows.misplaced:
            continue
        by_field: dict[str, RowSet] = {}
        for column in table.entered[form]:
            name = table.names.columns[column].field.name
            by_field[name] = by_field.get(name, 0) | table.cells[column].filled
        for (event, instrument), of_kind in table.places.by_kind.items():
            if stray := of_kind & rows.misplaced:
                reason = _reason(table, form, event, instrument)
                yield from ((name, reason, filled & stray) for name, filled in by_field.items() if filled & stray)


def _reason(table: Table, form: str, event: str, instrument: str) -> Text:
    if instrument:
        return Text(
            "It has a value in a row of another repeating form, “%(form)s”, which was not checked.", form=instrument
        )
    if table.places.layout.repeats(event, form):
        return Text(
            "It has a value outside the instances of the repeating form “%(form)s”, which was not checked.", form=form
        )
    return Text(
        "It has a value at the event “%(event)s”, which was not checked: the form “%(form)s” is not designated there.",
        event=event,
        form=form,
    )
