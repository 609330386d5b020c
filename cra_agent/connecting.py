"""What a person does with a study's connection: try it, save it, and sync."""

from dataclasses import dataclass

from django.db import transaction

from core.audit import Actor, require
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.connection import ask_for_full_pass, check_project, connect
from cra_agent.actions.runs import start_run
from cra_agent.models import Connection, QcRun
from cra_agent.pulling import client_for
from cra_agent.redcap.errors import not_sent
from cra_agent.redcap.project import Identity, identify, read_project
from cra_agent.redcap.records import RecordReader
from cra_agent.selectors.connection import connection_of, credentials


@dataclass(frozen=True)
class Probe:
    identity: Identity
    counts: dict[str, int]
    notes: list[Text]


def probe(study: Study, *, by: Actor, url: str, token: str) -> Probe:
    """Reads the design and one subject, which shows what the token may see. It stores nothing."""
    require(by, Permission.IMPORT_DATA, study)
    with client_for(*credentials(study, url, token)) as client:
        project = read_project(client)
        if stored := connection_of(study):
            check_project(stored, project.identity)
        reader = RecordReader(client, project.design)
        subjects = reader.subjects()
        for asked, rows in reader.batches(subjects[:1]):
            if not rows:
                raise not_sent(asked)
    counts = {"fields": len(project.design.fields), "events": len(project.design.events), "subjects": len(subjects)}
    notes = reader.notes(list(reader.received), has_sites=bool(project.sites))
    return Probe(project.identity, counts, [*project.notes, *notes])


def verify_and_connect(study: Study, *, by: Actor, url: str, token: str, server_time_zone: str) -> Connection:
    """A token that does not work never replaces one that does."""
    require(by, Permission.IMPORT_DATA, study)
    with client_for(*credentials(study, url, token)) as client:
        identity, _ = identify(client)
    return connect(study, by=by, url=url, token=token, server_time_zone=server_time_zone, identity=identity)


@transaction.atomic
def sync(study: Study, *, by: Actor) -> QcRun:
    ask_for_full_pass(study, by=by)
    return start_run(study, by=by)
