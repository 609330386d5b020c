"""What one check says about each row, and why it could not say."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.logic import Logic
from cra_agent.engine.rowsets import RowSet
from cra_agent.engine.table import Table

Reasons = Sequence[tuple[Text | None, RowSet]]  # None for a reason that is counted but not listed

BROKEN = Text("The logic could not be computed.")
_IN_DOUBT = Text("A value is not of the kind that the logic needs, or REDCap could read the logic in two ways.")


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


@lru_cache(maxsize=8192)
def not_exported(column: str) -> Text:
    return Text("The column “%(name)s” is not in the export.", name=column)


@lru_cache(maxsize=8192)
def _about(name: str) -> tuple[Text, Text, Text]:
    return (
        Text("The value of “%(name)s” cannot be read.", name=name),
        Text("“%(name)s” holds a missing-data code.", name=name),
        Text("“%(name)s” is blank.", name=name),
    )


def explain(table: Table, logic: Logic, rows: RowSet, *, list_blanks: bool = False) -> Reasons:
    """Gives each of the rows, on which the logic is unknown, its one most telling reason."""
    if not rows:
        return ()
    if logic.problems:
        return [(logic.problems[0], rows)]
    if logic.output in table.broken:
        return [(BROKEN, rows)]
    faults, gaps = _causes(table, logic)
    faults += gaps if list_blanks else [(None, affected) for _, affected in gaps]
    reasons: list[tuple[Text | None, RowSet]] = []
    for reason, affected in faults:
        if affected := affected & rows:
            reasons.append((reason, affected))
            rows ^= affected
    return [*reasons, (_IN_DOUBT, rows)] if rows else reasons


def _causes(table: Table, logic: Logic) -> tuple[list[tuple[Text | None, RowSet]], list[tuple[Text, RowSet]]]:
    faults: list[tuple[Text | None, RowSet]] = []
    gaps = []
    for source, is_compared in logic.sources.items():
        cells, column = table.state(source), table.names.columns[source.column]
        if cells.unavailable:
            return [(not_exported(source.column), cells.unavailable)], []
        if path := table.paths[source.route]:
            faults += path.uncertain.items()
        unreadable, coded, blank = _about(column.field.name)
        if column.optional:
            gaps.append((coded, cells.filled))
        elif is_compared:
            faults.append((unreadable, cells.unreadable))
            if not column.format.is_checkbox:
                gaps += [(coded, cells.coded), (blank, ~cells.filled)]
    for name in logic.variables:
        if affected := table.unknown_variables[name]:
            faults.append((Text("The files given do not say what [%(name)s] is.", name=name), affected))
    return faults, gaps
