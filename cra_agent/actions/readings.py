from typing import Any

from django.utils import timezone

from core import jobs
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError, InputError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.models import ProtocolReading
from cra_agent.selectors.readings import obstacles, protocols_of, readings

JOB = "study.read_protocol"


@action("reading.start", Text("Asked for the protocol to be read"), needs=Permission.WRITE_RULES)
def start_reading(study: Study, *, by: Actor, kind: str, document_id: int | None = None) -> Change[ProtocolReading]:
    """Reads the newest protocol unless another is named. A second request shares one that is under way."""
    if under_way := readings(study, kind).filter(finished_at=None).first():
        return Change(under_way)
    for code, reason in obstacles(study, kind).items():
        raise ConflictError(reason, code=code)
    document = next((each for each in protocols_of(study) if document_id in (None, each.pk)), None)
    if document is None:
        raise InputError(Text("That document is not one of this study's protocols."), field="document")
    job = jobs.enqueue(JOB, {}, lock_key=f"{kind}:{study.pk}")
    reading = study.readings.create(kind=kind, document=document, job=job)
    return Change(reading, reading, after={"file": document.title, "looking_for": kind})


@action("reading.finish", Text("Finished reading the protocol"), needs=Access.SYSTEM_ONLY)
def finish_reading(
    study: Study, *, by: Actor, reading: ProtocolReading, problem: Text | None = None, **columns: Any
) -> Change[None]:
    unfinished = study.readings.filter(pk=reading.pk, finished_at=None)
    if not unfinished.update(finished_at=timezone.now(), stored_problem=problem and problem.to_json(), **columns):
        return Change(None)
    reading.refresh_from_db()
    after = {"looking_for": reading.kind, "added": reading.added, "problem": reading.stored_problem}
    return Change(None, reading, after=after)
