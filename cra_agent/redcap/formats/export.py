"""Reads whichever of a project's files were given into one design and one frame of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from core.errors import InputError
from core.text import Text
from cra_agent.engine.design import Design
from cra_agent.redcap.formats.dates import DateOrder
from cra_agent.redcap.formats.dictionary import read_dictionary
from cra_agent.redcap.formats.events import read_designations, read_events
from cra_agent.redcap.formats.files import File, Source, some
from cra_agent.redcap.formats.records import read_records


@dataclass(frozen=True)
class Export:
    design: Design
    rows: pl.DataFrame | None  # laid out as `engine.rows` says; None when no records came
    notes: tuple[Text, ...] = ()

    @property
    def field_count(self) -> int:
        return len(self.design.fields)

    @property
    def form_count(self) -> int:
        return len(self.design.forms)

    @property
    def subject_count(self) -> int:
        return 0 if self.rows is None else self.rows[self.design.record_id.name].n_unique()

    @property
    def row_count(self) -> int:
        return 0 if self.rows is None else self.rows.height

    @property
    def counts(self) -> dict[str, int]:
        return {
            "fields": self.field_count,
            "forms": self.form_count,
            "subjects": self.subject_count,
            "rows": self.row_count,
        }


def read_export(
    *,
    dictionary: File | None = None,
    records: File | None = None,
    events: File | None = None,
    designations: File | None = None,
    project: File | None = None,
    base: Design | None = None,
    missing_codes: Sequence[str] | None = None,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
) -> Export:
    """What is not given comes from `base`, a study's stored design. A refusal's `field` is the argument at fault."""
    notes: list[Text] = []
    rows = None
    codes = [code.strip() for code in missing_codes or ()]
    if missing_codes is None and base:
        codes = list(base.missing_codes)
    if project and dictionary:
        raise InputError(Text("Give either a data dictionary or a project XML file, not both."), field="project")
    if project:
        from cra_agent.redcap.formats.odm import read_project  # loaded only when needed, for start-up time

        design, rows = read_project(Source(project, "project", encoding, notes))
        codes = [*design.missing_codes, *codes]
    elif dictionary:
        fields = read_dictionary(Source(dictionary, "dictionary", encoding, notes), date_order)
        design = base.changed(fields=fields) if base else Design(fields=fields)
    elif base:
        design = base
    else:
        raise InputError(Text("A data dictionary or a project XML file is needed first."), field="dictionary")
    design = design.changed(missing_codes=tuple(dict.fromkeys(filter(None, codes))))
    if events:
        design = design.changed(events=read_events(Source(events, "events", encoding, notes)))
    if designations:
        source = Source(designations, "designations", encoding, notes)
        design = design.changed(designations=read_designations(source))
        _check_designations(source, design)
    if records:
        source = Source(records, "records", encoding, notes)
        if rows is not None:
            source.note(Text("These records were read instead of those in the project XML file."))
        rows, coverage = read_records(source, design, date_order)
        design = design.changed(coverage=coverage)
    elif rows is None and base:  # the study's earlier records stay
        design = design.changed(coverage=base.coverage)
    notes += _unused_forms(design)
    return Export(design, rows, tuple(notes))


def _check_designations(source: Source, design: Design) -> None:
    designations = design.designations or {}
    forms = list(dict.fromkeys(form for names in designations.values() for form in names))
    unknown = [form for form in forms if form not in design.forms]
    if unknown == forms:
        raise source.refusal(Text("None of its forms is in the data dictionary. Are both files from the same project?"))
    if unknown:
        source.note(Text("These forms are not in the data dictionary: %(names)s.", names=some(unknown)))
    events = {event.name for event in design.events}
    if events and (unknown := [event for event in designations if event not in events]):
        source.note(Text("These events are not among the project's events: %(names)s.", names=some(unknown)))


def _unused_forms(design: Design) -> list[Text]:
    used = {form for forms in (design.designations or {}).values() for form in forms}
    unused = [form for form in design.forms if used and form not in used]
    if not unused:
        return []
    return [Text("These forms are designated to no event, so they are not checked: %(names)s.", names=some(unused))]
