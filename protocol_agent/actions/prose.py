from dataclasses import replace

from core import jobs, live
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError
from core.models import Job
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.checking import check_text
from protocol_agent.domain.fields import visible_length
from protocol_agent.draft.manuscript import Sheet, Writing
from protocol_agent.models import Prose, Protocol
from protocol_agent.selectors.manuscript import WRITING, manuscript

SECTION_JOB = "protocol.section"


@action("section.edit", Text("Edited a section's text"), needs=Permission.EDIT_PROTOCOL)
def edit_section(protocol: Protocol, *, by: Actor, section: str, text: str, revision: str) -> Change[None]:
    """The person has now read the text against the facts, so it is no longer stale. A pending rewrite is dropped."""
    text = typed(text)
    sheet = _as_seen(protocol, section, revision)
    row = _store(protocol, sheet, replace(sheet.writing, text=text, basis=sheet.basis))
    return Change(None, row, {"wording": sheet.writing.text}, {"section": sheet.section.name, "wording": text})


@action("section.accept", Text("Accepted a section's text after checking it"), needs=Permission.EDIT_PROTOCOL)
def accept_section(protocol: Protocol, *, by: Actor, section: str, revision: str) -> Change[None]:
    """Vouches for what is flagged, and for the text against the facts as they are now."""
    sheet = _as_seen(protocol, section, revision)
    if not (sheet.flags or sheet.shifts):
        return Change(None)
    words = [flag.words for flag in sheet.flags]
    row = _store(protocol, sheet, replace(sheet.writing, accepted=[*sheet.writing.accepted, *words], basis=sheet.basis))
    return Change(
        None, row, after={"section": sheet.section.name, "wording": sheet.writing.text, "accepted_flags": words}
    )


@action("section.request", Text("Asked the model to write a section"), needs=Permission.EDIT_PROTOCOL)
def request_section(protocol: Protocol, *, by: Actor, section: str, revision: str) -> Change[None]:
    sheet = _as_seen(protocol, section, revision)
    if not sheet.section.brief:
        raise ConflictError(Text("This section holds facts and decisions, which a model does not write."), code="facts")
    if sheet.awaited:
        reason = Text("Confirm these stages first: %(stages)s.", stages=sheet.awaited)
        raise ConflictError(reason, code="dependencies")
    return Change(None, queue_section(protocol, sheet), after={"section": sheet.section.name})


@action("section.write", Text("Stored the model's text for a section"), needs=Access.SYSTEM_ONLY)
def store_section(protocol: Protocol, *, by: Actor, job: Job, sheet: Sheet, writing: Writing) -> Change[None]:
    """An edit takes the section from its job, so a late result finds nothing to write to."""
    row = protocol.prose.filter(job=job).first()
    if row is None:
        return Change(None)
    old = WRITING.validate_python(row.writing)
    row.replaced = old.text if old.is_edited and old.text else row.replaced
    row.title, row.writing, row.job = sheet.section.title, WRITING.dump_python(writing, mode="json"), None
    row.save()
    announce(protocol)
    return Change(None, row, {"wording": old.text}, {"section": sheet.section.name, "wording": writing.text})


@action("section.fail", Text("Could not write a section"), needs=Access.SYSTEM_ONLY)
def fail_section(protocol: Protocol, *, by: Actor, job: Job, reason: Text) -> Change[None]:
    row = protocol.prose.filter(job=job).first()
    if row is None:
        return Change(None)
    row.job, row.failure = None, reason.to_json()
    row.save()
    announce(protocol)
    return Change(None, row, after={"section": row.title, "state": "failed"}, reason=str(reason))


def queue_section(protocol: Protocol, sheet: Sheet) -> Prose:
    """For actions."""
    row, _ = protocol.prose.get_or_create(section=sheet.section.code, defaults={"title": sheet.section.title})
    if row.job_id is None:
        row.job, row.failure = enqueue(protocol, SECTION_JOB), None
        row.save()
        announce(protocol)
    return row


def enqueue(protocol: Protocol, kind: str) -> Job:
    """One at a time and in order, so that a hospital's one small model server is not flooded."""
    return jobs.enqueue(kind, {}, lock_key=f"document:{protocol.pk}")


def announce(protocol: Protocol) -> None:
    live.publish(protocol.pk, {"type": "document"})


def typed(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    check_text(text, "text")
    return text if visible_length(text) else ""


def _as_seen(protocol: Protocol, section: str, revision: str) -> Sheet:
    sheet = manuscript(protocol).sheets.get(section)
    if sheet is None:
        raise ConflictError(Text("The design has changed, and this section is no longer in the outline."), code="gone")
    if revision != sheet.revision:
        reason = Text("This section, or a fact under it, changed after you opened it. Read it again first.")
        raise ConflictError(reason, code="stale")
    return sheet


def _store(protocol: Protocol, sheet: Sheet, writing: Writing) -> Prose:
    row, _ = protocol.prose.get_or_create(section=sheet.section.code)
    if row.job:
        jobs.cancel(row.job)
    row.title, row.writing = sheet.section.title, WRITING.dump_python(writing, mode="json")
    row.job = row.failure = None
    row.save()
    announce(protocol)
    return row
