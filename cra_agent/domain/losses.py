"""What an upload would take away from a study. A changed or blanked value is an ordinary correction, and not a loss."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from core.text import Text
from cra_agent.domain.mirror import Difference, RowKey, StoredRow
from cra_agent.engine.design import Design
from cra_agent.redcap.formats.files import some


def design_losses(old: Design, new: Design) -> Iterator[Text]:
    if names := _missing(old.by_name, new.by_name):
        yield Text(
            "Variables that the new dictionary lacks: %(count)s of %(total)s (%(names)s).",
            count=len(names),
            total=len(old.fields),
            names=some(names),
        )
    if names := _missing((event.name for event in old.events), {event.name for event in new.events}):
        yield Text("Events that the new files lack: %(count)s (%(names)s).", count=len(names), names=some(names))
    if new.designations is not None and (names := _missing(_designated(old), set(_designated(new)))):
        yield Text("Forms taken off an event: %(count)s (%(names)s).", count=len(names), names=some(names))


def column_losses(old: Sequence[str], new: Sequence[str]) -> Iterator[Text]:
    if names := _missing(old, set(new)):
        yield Text("Columns that the new records lack: %(count)s (%(names)s).", count=len(names), names=some(names))


def row_losses(stored: Collection[RowKey], rows: Sequence[StoredRow], difference: Difference) -> Iterator[Text]:
    subjects, staying = dict.fromkeys(key.subject for key in stored), {row.key.subject for row in rows}
    if names := _missing(subjects, staying):
        yield Text(
            "Subjects that the new records lack: %(count)s of %(total)s (%(names)s).",
            count=len(names),
            total=len(subjects),
            names=some(names),
        )
    lost = [key for key in difference.removed if key.subject in staying and not key.copy]
    lost += [row.key for row in difference.changed if row.is_empty]
    if lost:
        yield Text(
            "Rows that are missing or empty in the new records: %(count)s (of subjects %(names)s).",
            count=len(lost),
            names=some(list(dict.fromkeys(key.subject for key in lost))),
        )


def _designated(design: Design) -> list[str]:
    return [f"{event}/{form}" for event, forms in (design.designations or {}).items() for form in forms]


def _missing(names: Iterable[str], kept: Collection[str]) -> list[str]:
    return [name for name in names if name not in kept]
