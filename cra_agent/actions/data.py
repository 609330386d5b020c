from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.utils import timezone

from core.audit import Actor, Change, action
from core.errors import ConflictError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.rules import save_rules
from cra_agent.domain.mirror import Difference, RowKey
from cra_agent.engine.rules import Rule
from cra_agent.models import Record, Source
from cra_agent.redcap.formats.export import Export
from cra_agent.selectors.data import source_of

BATCH = 500
# In SQL: building a model for each row costs several times the write, and SQLite's other writers wait meanwhile.
WRITE_RECORD = """
    INSERT INTO "cra_agent_record" (study_id, subject, event, form, instance, copy, cells, digest)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (study_id, subject, event, form, instance, copy)
    DO UPDATE SET cells = excluded.cells, digest = excluded.digest
"""


@dataclass(frozen=True)
class NewRecords:
    columns: list[str]
    difference: Difference
    stored_ids: Mapping[RowKey, int]


@dataclass(frozen=True)
class Upload:
    """Files that have been read and found usable."""

    export: Export
    read_against: int  # the revision that filled in whatever was not uploaded, and that the records were compared with
    files: dict[str, dict[str, Any]]
    records: NewRecords | None
    rules: Sequence[Rule]  # checked against the export's design
    losses: Sequence[Text]


@action("data.import", Text("Uploaded files"), needs=Permission.IMPORT_DATA)
def store_upload(study: Study, *, by: Actor, upload: Upload) -> Change[Source]:
    """Records replace all earlier ones. With none, the earlier ones stay."""
    source = source_of(study) or Source(study=study)
    if source.revision != upload.read_against:
        raise ConflictError(Text("Someone else uploaded files at the same moment. Upload yours again."), code="stale")
    before = {**source.counts, "files": source.files} if source.pk else None
    counts, changed = upload.export.counts, {}
    if upload.records is None:
        counts |= {name: source.counts.get(name, 0) for name in ("subjects", "rows")}
    else:
        changed = _replace_records(study, upload.records)
        source.columns, source.data_at = upload.records.columns, timezone.now()
    source.revision += 1
    source.stored_design = upload.export.design.model_dump(mode="json", exclude_defaults=True)
    source.counts, source.files = counts, upload.files
    source.notes = [note.to_json() for note in upload.export.notes]
    source.losses = [loss.to_json() for loss in upload.losses]
    source.save()
    if upload.rules:
        save_rules(study, by=by, rules=upload.rules, checked=True)
    lost = {"lost": source.losses} if source.losses else {}
    return Change(source, source, before, {**counts, **changed, **lost, "files": upload.files})


def _replace_records(study: Study, records: NewRecords) -> dict[str, int]:
    added, changed, removed = records.difference
    gone, written = [records.stored_ids[key] for key in removed], added + changed
    for start in range(0, len(gone), BATCH):
        Record.objects.filter(pk__in=gone[start : start + BATCH]).delete()
    with connection.cursor() as cursor:
        cursor.executemany(WRITE_RECORD, [(study.pk, *row.key, row.cells, row.digest) for row in written])
    return {"rows_added": len(added), "rows_changed": len(changed), "rows_removed": len(removed)}
