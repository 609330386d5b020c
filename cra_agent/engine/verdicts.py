"""What one check says about each row."""

from collections.abc import Sequence
from typing import NamedTuple

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.layout import Place
from cra_agent.engine.outcomes import Target
from cra_agent.engine.reasons import Reasons
from cra_agent.engine.rowsets import RowSet
from cra_agent.engine.table import Table


class Verdict(NamedTuple):
    """A row in none of these sets is not applicable."""

    passed: RowSet = 0
    failed: RowSet = 0
    unknown: Reasons = ()
    errors: Reasons = ()
    # These two hold nothing to check, so they are not counted. They decide the fate of an earlier finding.
    cleared: RowSet = 0
    undecided: RowSet = 0


class Check:
    """One built-in check or rule on one field."""

    name: str
    rule_class = "variable"
    severity = "warning"
    problems: Sequence[Text] = ()  # what cannot be evaluated whatever the data

    def __init__(self, field: Field) -> None:
        self.field = field

    def judge(self, table: Table) -> Verdict:
        raise NotImplementedError

    def messages(self, table: Table, rows: list[int], values: list[str]) -> list[Text]:
        raise NotImplementedError

    def value(self, table: Table, row: int) -> str:
        return table.value(self.field.name, row)

    def place(self, table: Table, row: int) -> Place:
        """Where a finding on this row is shown."""
        return table.places.place(row)

    def row_of(self, table: Table, target: Target) -> int | None:
        row = table.places.find(target.subject, Place(target.event, target.form, target.instance))
        return table.places.find(target.subject, Place(target.event, "", target.instance)) if row is None else row
