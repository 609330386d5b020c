from core import jobs
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError
from core.models import Job
from core.roles import Permission
from core.text import Text
from protocol_agent.actions.prose import announce, enqueue, queue_section
from protocol_agent.actions.review import request_review
from protocol_agent.models import Generation, Protocol
from protocol_agent.selectors.manuscript import manuscript

FINISH_JOB = "protocol.generation"


@action("document.generate", Text("Generated the document"), needs=Permission.EDIT_PROTOCOL)
def generate(protocol: Protocol, *, by: Actor, with_model: bool) -> Change[None]:
    """Writes the prose that is missing or stale. A second press during a run changes nothing."""
    now = manuscript(protocol)
    if not now.facts.stages:
        reason = Text("The document is written from confirmed stages, and none is confirmed yet.")
        raise ConflictError(reason, code="dependencies")
    run, _ = Generation.objects.get_or_create(protocol=protocol)
    if run.job_id:
        return Change(None)
    due = [sheet for sheet in now.sheets.values() if with_model and sheet.is_due]
    run.sections = [queue_section(protocol, sheet).section for sheet in due]
    run.job, run.failure = enqueue(protocol, FINISH_JOB), None
    run.save()
    announce(protocol)
    return Change(None, run, after={"sections": [sheet.section.name for sheet in due]})


@action("document.stop", Text("Stopped writing the document"), needs=Permission.EDIT_PROTOCOL)
def stop_generating(protocol: Protocol, *, by: Actor) -> Change[None]:
    """What has been written stays."""
    runs, prose = Generation.objects.filter(protocol=protocol), protocol.prose.all()
    pending = list(
        Job.objects.filter(pk__in=[*runs.values_list("job", flat=True), *prose.values_list("job", flat=True)])
    )
    for job in pending:
        jobs.cancel(job)
    runs.update(job=None)
    prose.update(job=None)
    announce(protocol)
    return Change(None, protocol if pending else None)


@action("document.finish", Text("Finished generating the document"), needs=Access.SYSTEM_ONLY)
def finish_generating(protocol: Protocol, *, by: Actor, job: Job, failure: Text | None = None) -> Change[None]:
    if not Generation.objects.filter(job=job).update(job=None, failure=failure and failure.to_json()):
        return Change(None)
    request_review(protocol, by=by)
    announce(protocol)
    return Change(None, protocol, reason=str(failure or ""))
