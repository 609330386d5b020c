"""A REDCap project in memory, which a test edits as people would in REDCap. `tests.redcap_sandbox` serves it."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, SITE
from cra_agent.redcap.formats.export import read_export
from cra_agent.redcap.formats.kinds import DICTIONARY_COLUMNS


def _table(file):
    return list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"), newline="")))


class Project:
    """Takes the files of an upload. CSV files are served as they are; a project XML goes through its reader.

    What the files do not say and REDCap would know (events, designations, repeats, sites) is inferred from the rows.
    """

    def __init__(self, files, missing_codes=()):
        self.title, self.missing_codes, self.repeats = "Sandbox project", list(missing_codes), []
        rows = self._from_xml(files["project"]) if "project" in files else self._from_csv(files)
        self.record_id = self.metadata[0]["field_name"]
        self.records, self.columns = {}, None  # each subject's rows, with their filled cells
        for row in rows:
            self.columns = self.columns or list(row)
            self.records.setdefault(row[self.record_id], []).append({name: v for name, v in row.items() if v})
        self.columns = self.columns or [self.record_id, *(c for f in self.metadata[1:] for c in self._columns_of(f))]
        self.saved_at = dict.fromkeys(self.records, datetime.now(UTC) - timedelta(days=30))
        self._infer([row for rows in self.records.values() for row in rows])

    def save(self, subject, event="", form="", instance=0, **values):
        """Sets values in a row, which is added if it is not there. `form` is for a repeating form only."""
        assert set(values) <= set(self.columns), "not in the project"
        rows = self.records.setdefault(subject, [])
        place = {EVENT: event, INSTRUMENT: form, INSTANCE: str(instance or "")}
        row = next((row for row in rows if all(row.get(name, "") == place[name] for name in place)), None)
        if row is None:
            rows.append(row := {self.record_id: subject, SITE: rows[0].get(SITE, "") if rows else "", **place})
        row.update({name: str(value) for name, value in values.items()})
        self.saved_at[subject] = datetime.now(UTC)

    def delete(self, subject, event=None, form="", instance=0):
        """A whole subject or, given its event ("" in a classic project), one row. No date range shows either."""
        place = (event, form, str(instance or ""))
        rows = self.records[subject]
        rows[:] = [row for row in rows if tuple(row.get(name, "") for name in (EVENT, INSTRUMENT, INSTANCE)) != place]
        if event is None or not rows:
            del self.records[subject]

    def rename(self, subject, new_id):
        self.records[new_id] = [row | {self.record_id: new_id} for row in self.records.pop(subject)]
        self.saved_at[new_id] = self.saved_at.pop(subject)

    def define(self, name, **cells):
        """Changes a field's dictionary cells, by their API names, or adds it at the end of the last form."""
        field = next((field for field in self.metadata if field["field_name"] == name), None)
        if field is None:
            field = dict.fromkeys(DICTIONARY_COLUMNS, "") | {"field_name": name, "field_type": "text"}
            field["form_name"] = self.metadata[-1]["form_name"]
            self.metadata.append(field)
        field.update(cells)
        self.columns += [column for column in self._columns_of(field) if column not in self.columns]

    def undefine(self, name):
        self.metadata = [field for field in self.metadata if field["field_name"] != name]
        self.columns = [column for column in self.columns if self.field_of(column) != name]

    @property
    def forms(self):
        return list(dict.fromkeys(field["form_name"] for field in self.metadata))

    @staticmethod
    def field_of(column):
        return column.split("___")[0]

    def form_of_columns(self):
        forms = {field["field_name"]: field["form_name"] for field in self.metadata}
        forms |= {f"{form}_complete": form for form in self.forms}
        return {column: forms.get(column) or forms.get(self.field_of(column)) for column in self.columns}

    @staticmethod
    def _columns_of(field):
        if field["field_type"] != "checkbox":
            return [] if field["field_type"] == "descriptive" else [field["field_name"]]
        codes = (choice.split(",")[0].strip().lower() for choice in field["select_choices_or_calculations"].split("|"))
        return [f"{field['field_name']}___{re.sub('[^a-z0-9]', '_', code)}" for code in codes]

    def _from_csv(self, files):
        self.metadata = [
            dict(zip(DICTIONARY_COLUMNS, row.values(), strict=True)) for row in _table(files["dictionary"])
        ]
        self.events, self.mapping = (
            _table(files[kind]) if kind in files else [] for kind in ("events", "designations")
        )
        if "records" not in files:
            return []
        return csv.DictReader(io.TextIOWrapper(io.BytesIO(files["records"].content), "utf-8-sig", newline=""))

    def _from_xml(self, file):
        export = read_export(project=file)
        design = export.design
        self.metadata = [_definition(field) for field in design.fields]
        self.events = [
            {"event_name": event.label, "arm_num": event.arm, "unique_event_name": event.name}
            | {name: getattr(event, name) for name in ("day_offset", "offset_min", "offset_max")}
            for event in design.events
        ]
        self.mapping = [
            {"arm_num": event.arm, "unique_event_name": event.name, "form": form}
            for event in design.events
            for form in design.designations[event.name]
        ]
        self.repeats, self.missing_codes = list(design.repeats), [*design.missing_codes, *self.missing_codes]
        unused = [] if design.events else [EVENT]
        unused += [] if export.rows[SITE].count() else [SITE]
        unused += [] if design.repeats else [INSTRUMENT, INSTANCE]
        return export.rows.drop(unused).iter_rows(named=True)

    def _infer(self, rows):
        repeated = ((row.get(EVENT, ""), row.get(INSTRUMENT, "")) for row in rows if INSTANCE in row)
        self.repeats = list(dict.fromkeys([*self.repeats, *repeated]))
        self.sites = {row[SITE]: row[SITE].replace("_", " ").title() for row in rows if SITE in row}
        names = dict.fromkeys(row[EVENT] for row in rows if EVENT in row)
        self.events = self.events or [
            {"event_name": name, "arm_num": _arm(name), "unique_event_name": name} for name in names
        ]
        if self.events and not self.mapping:
            form_of = self.form_of_columns() | {self.record_id: None}
            used = dict.fromkeys((row[EVENT], form_of[name]) for row in rows for name in row if form_of[name])
            self.mapping = [{"arm_num": _arm(event), "unique_event_name": event, "form": form} for event, form in used]


def _arm(event):
    return int(re.search(r"_arm_(\d+)", event)[1])


def _definition(field):
    listed = field.type in ("dropdown", "radio", "checkbox")
    choices = " | ".join(f"{choice.code}, {choice.label}" for choice in field.choices) if listed else field.calculation
    cells = [field.name, field.form, field.section, field.type, field.label, choices, field.note, field.validation]
    cells += [field.minimum, field.maximum, "y" * field.identifier, field.branching, "y" * field.required]
    return dict(zip(DICTIONARY_COLUMNS, [*cells, "", "", "", "", field.annotation], strict=True))
