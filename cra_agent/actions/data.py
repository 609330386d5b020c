from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from core.audit import Actor, Change, action
from core.errors import ConflictError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.rules import save_rules
from cra_agent.domain.mirror import RowKey, StoredRow
from cra_agent.engine.rules import Rule
from cra_agent.models import Record, Source
from cra_agent.redcap.formats.export import Export
from cra_agent.selectors.data import source_of

BATCH = 500


@dataclass(frozen=True)
class Upload:
    """Files that have been read and found usable."""

    export: Export
    read_against: int  # the revision of the stored design that filled in whatever was not uploaded
    files: dict[str, dict[str, Any]]
    rows: list[StoredRow] | None
    columns: list[str]
    rules: Sequence[Rule]


@action("data.import", Text("Uploaded files"), needs=Permission.IMPORT_DATA)
def store_upload(study: Study, *, by: Actor, upload: Upload) -> Change[Source]:
    """Records replace all earlier ones. With none, the earlier ones stay."""
    source = source_of(study) or Source(study=study)
    if source.revision != upload.read_against:
        raise ConflictError(Text("Someone else uploaded files at the same moment. Upload yours again."), code="stale")
    before = {**source.counts, "files": source.files} if source.pk else None
    counts, changed = upload.export.counts, {}
    if upload.rows is None:
        counts |= {name: source.counts.get(name, 0) for name in ("subjects", "rows")}
    else:
        changed = _replace_records(study, upload.rows)
        source.columns, source.data_at = upload.columns, timezone.now()
    source.revision += 1
    source.stored_design = upload.export.design.model_dump(mode="json", exclude_defaults=True)
    source.counts, source.files = counts, upload.files
    source.notes = [note.to_json() for note in upload.export.notes]
    source.save()
    if upload.rules:
        save_rules(study, by=by, rules=upload.rules)
    return Change(source, source, before, {**counts, **changed, "files": upload.files})


def _replace_records(study: Study, rows: list[StoredRow]) -> dict[str, int]:
    stored = {
        RowKey(*key): (pk, digest) for pk, digest, *key in study.records.values_list("pk", "digest", *RowKey._fields)
    }
    known = {row.key: stored.pop(row.key) for row in rows if row.key in stored}
    written = [row for row in rows if row.key not in known or known[row.key][1] != row.digest]
    gone = [pk for pk, _ in stored.values()]
    for start in range(0, len(gone), BATCH):
        Record.objects.filter(pk__in=gone[start : start + BATCH]).delete()
    for start in range(0, len(written), BATCH):
        batch = written[start : start + BATCH]
        Record.objects.bulk_create(
            [Record(study_id=study.pk, **row.key._asdict(), cells=row.cells, digest=row.digest) for row in batch],
            update_conflicts=True,
            unique_fields=["study", *RowKey._fields],
            update_fields=["cells", "digest"],
        )
    added = len(rows) - len(known)
    return {"rows_added": added, "rows_changed": len(written) - added, "rows_removed": len(gone)}
