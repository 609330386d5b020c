"""One upload: read every file first, outside any transaction, then store all of it or nothing."""

import hashlib
from collections.abc import Mapping, Sequence

from core.audit import Actor, require
from core.errors import InputError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.data import Upload, store_upload
from cra_agent.domain import mirror
from cra_agent.engine.rows import EVENT, INSTRUMENT
from cra_agent.models import Source
from cra_agent.redcap.formats.dates import DateOrder
from cra_agent.redcap.formats.export import Export, read_export
from cra_agent.redcap.formats.files import File
from cra_agent.redcap.formats.rules import read_rules
from cra_agent.selectors.data import source_of

KINDS = ("dictionary", "records", "events", "designations", "project", "rules")
MAX_NAME_LENGTH = 100  # REDCap's own limit, which also keeps a finding's key within what PostgreSQL can index


def import_files(
    study: Study,
    *,
    by: Actor,
    files: Mapping[str, File],
    missing_codes: Sequence[str] | None = None,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
) -> Source:
    require(by, Permission.IMPORT_DATA, study)
    source = source_of(study)
    if not files and (source is None or missing_codes is None):
        raise InputError(Text("Choose at least one file."))
    export = read_export(
        dictionary=files.get("dictionary"),
        records=files.get("records"),
        events=files.get("events"),
        designations=files.get("designations"),
        project=files.get("project"),
        base=source.design if source else None,
        missing_codes=missing_codes,
        encoding=encoding,
        date_order=date_order,
    )
    _limit_names(export, files)
    rows, record_id = export.rows, export.design.record_id.name
    upload = Upload(
        export=export,
        read_against=source.revision if source else 0,
        files={kind: _fingerprint(file) for kind, file in files.items()},
        rows=None if rows is None else mirror.to_stored(rows, record_id),
        columns=[] if rows is None else mirror.value_columns(rows, record_id),
        rules=read_rules(files["rules"], export.design, encoding) if "rules" in files else (),
    )
    return store_upload(study, by=by, upload=upload)


def _limit_names(export: Export, files: Mapping[str, File]) -> None:
    names = {"dictionary": [*export.design.by_name, *export.design.forms], "records": []}
    if export.rows is not None:
        keys = (export.design.record_id.name, EVENT, INSTRUMENT)
        names["records"] = [name for column in keys for name in export.rows[column].drop_nulls().unique()]
    for kind, found in names.items():
        if any(len(name) > MAX_NAME_LENGTH for name in found):
            slot = kind if kind in files else "project"
            reason = Text(
                "%(file)s: A record id, or the name of a field, form or event, is longer than %(limit)s characters.",
                file=files[slot].name,
                limit=MAX_NAME_LENGTH,
            )
            raise InputError(reason, field=slot)


def _fingerprint(file: File) -> dict[str, str | int]:
    return {"name": file.name, "bytes": len(file.content), "sha256": hashlib.sha256(file.content).hexdigest()}
