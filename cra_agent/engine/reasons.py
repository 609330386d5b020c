"""Why logic is unknown on a row, in words that say what to put right."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from core.text import Text
from cra_agent.engine.formats import PARTIAL_DATE, Kind
from cra_agent.engine.layout import SITE_VARIABLE
from cra_agent.engine.logic import Logic
from cra_agent.engine.program import Source
from cra_agent.engine.rowsets import RowSet, members, row_set
from cra_agent.engine.table import FormRows, Table
from cra_agent.engine.values import reads_as

Reasons = Sequence[tuple[Text | None, RowSet]]  # None for a reason that is counted but not listed

BROKEN = Text("The logic could not be computed.")
_WHICH_ROWS = Text("It is not known whether the form is used here. Supply the instrument designations or project XML.")
MAY_REPEAT = Text("The form is empty for every subject here, so it may be a repeating form. Supply the project XML.")
_NO_GROUP_NAME = Text(
    "The export does not give the unique name of the data access group. Use a raw export with groups."
)


@lru_cache(maxsize=8192)
def not_exported(column: str) -> Text:
    return Text("The column “%(name)s” is not in the export.", name=column)


@lru_cache(maxsize=8192)
def about(name: str) -> tuple[Text, Text, Text, Text]:
    return (
        Text("The value of “%(name)s” cannot be read.", name=name),
        Text("“%(name)s” holds a partial date.", name=name),
        Text("“%(name)s” holds a missing-data code.", name=name),
        Text("“%(name)s” is blank.", name=name),
    )


def unplaced(form: FormRows) -> Reasons:
    """The rows to which the form may or may not belong."""
    if form.possible == form.certain:
        return ()
    return (_WHICH_ROWS, form.if_designated), (MAY_REPEAT, form.unless_it_repeats)


def explain(table: Table, logic: Logic, rows: RowSet, *, list_blanks: bool = False) -> Reasons:
    """Gives each of the rows, on which the logic is unknown, its one most telling reason."""
    if not rows:
        return ()
    if logic.problems:
        return [(logic.problems[0], rows)]
    if logic.output in table.broken:
        return [(BROKEN, rows)]
    reasons: list[tuple[Text | None, RowSet]] = []
    for reason, affected in _causes(table, logic, rows, list_blanks=list_blanks):
        if affected := affected & rows:
            reasons.append((reason, affected))
            if not (rows := rows ^ affected):
                break
    return reasons


def _causes(table: Table, logic: Logic, rows: RowSet, *, list_blanks: bool) -> Iterator[tuple[Text | None, RowSet]]:
    """The most telling first."""
    for source in logic.sources:
        if unavailable := table.state(source).unavailable:
            yield not_exported(source.column), unavailable
    gaps = []
    for source, is_compared in logic.sources.items():
        cells, column = table.state(source), table.names.columns[source.column]
        if path := table.paths[source.route]:
            yield from path.uncertain.items()
        name = _as_written(table, source)
        unreadable, _, coded, blank = about(name)
        if column.optional:
            gaps.append((coded, cells.filled))
        elif is_compared:
            if source in logic.converted:
                yield from _misfits(table, source, name, rows & cells.filled & ~cells.coded, logic.converted[source])
            if column.format.kind is Kind.MOMENT and (wrong := rows & cells.unreadable):
                yield from _misfits(table, source, name, wrong, {Kind.MOMENT})
            yield unreadable, cells.unreadable
            if not column.format.is_checkbox:
                gaps += [(coded, cells.coded), (blank, ~cells.filled)]
    for name in sorted(logic.variables):
        unknown = Text("The files given do not say what [%(name)s] is.", name=name)
        yield _NO_GROUP_NAME if name == SITE_VARIABLE else unknown, table.unknown_variables[name]
    yield from ((reason if list_blanks else None, affected) for reason, affected in gaps)
    yield logic.hint or _in_doubt(table, logic), rows


def _as_written(table: Table, source: Source) -> str:
    name, route = table.names.columns[source.column].field.name, source.route
    if route and (route.event or route.instance):
        return "".join(f"[{part}]" for part in (route.event, name, route.instance) if part)
    return name


def _misfits(table: Table, source: Source, name: str, rows: RowSet, kinds: set[Kind]) -> Iterator[tuple[Text, RowSet]]:
    """The rows whose text is not of a kind that the logic can use."""
    unreadable, partial, *_ = about(name)
    numbers, found = list(members(rows)), defaultdict(list)
    for row, text in zip(numbers, table.texts(source, numbers) if numbers else (), strict=True):
        if text and not any(reads_as(text, kind) for kind in kinds):
            found[partial if Kind.MOMENT in kinds and re.fullmatch(PARTIAL_DATE, text) else unreadable].append(row)
    return ((reason, row_set(affected)) for reason, affected in found.items())


def _in_doubt(table: Table, logic: Logic) -> Text:
    names = ", ".join(dict.fromkeys(_as_written(table, source) for source in logic.sources))
    if not names:
        return Text("The logic has no result, or REDCap could read it in two ways.")
    return Text(
        "With these values of %(names)s, the logic has no result or REDCap could read it in two ways.", names=names
    )
