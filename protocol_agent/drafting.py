"""The model's work on the document, a job at a time: one section's prose, or the options for one decision."""

from contextlib import suppress

from core.audit import SYSTEM, Actor
from core.errors import ConflictError
from core.models import Job
from core.text import Text
from llm import gateway
from llm.errors import ModelError
from llm.knowledge.search import search
from protocol_agent.actions.answers import request_options, store_options
from protocol_agent.actions.generation import finish_generating
from protocol_agent.actions.prose import announce, fail_section, store_section
from protocol_agent.draft import requests
from protocol_agent.draft.agenda import Task, next_task
from protocol_agent.draft.manuscript import Passage, Sheet, Writing
from protocol_agent.editions import save_version
from protocol_agent.models import Answer, Prose, Protocol
from protocol_agent.selectors import manuscript as selectors
from protocol_agent.selectors.playbook import current_playbook

OWN_PASSAGES, LIBRARY_PASSAGES = 4, 2
BROKE = Text("Something went wrong in Trialwright. Try again; if it persists, tell an administrator.")
CHANGED = Text("The board changed, and this no longer applies.")


def write_section(job: Job) -> None:
    row = Prose.objects.filter(job=job).first()
    if row is None:
        return
    protocol = row.protocol
    announce(protocol)
    sheet = selectors.manuscript(protocol).sheets.get(row.section)
    if sheet is None or not sheet.model_can_write:
        fail_section(protocol, by=SYSTEM, job=job, reason=CHANGED)
        return
    passages = _passages(protocol, sheet)
    messages = requests.prose_request(sheet, passages, current_playbook().prompt("prose", protocol.language))
    try:
        text = requests.kept_prose(gateway.complete(messages, purpose="protocol.prose", workspace=protocol))
    except ModelError as error:
        fail_section(protocol, by=SYSTEM, job=job, reason=error.reason)
    else:
        store_section(protocol, by=SYSTEM, job=job, sheet=sheet, writing=Writing(text, text, passages, (), sheet.basis))


def give_up_section(job: Job) -> None:
    if protocol := Protocol.objects.filter(prose__job=job).first():
        fail_section(protocol, by=SYSTEM, job=job, reason=BROKE)


def finish(job: Job) -> None:
    if protocol := Protocol.objects.filter(generation__job=job).first():
        with suppress(ConflictError):  # a version already holds this text
            save_version(protocol, by=SYSTEM, note=Text("Generated from the board").render(protocol.language))
        finish_generating(protocol, by=SYSTEM, job=job)


def give_up_finishing(job: Job) -> None:
    if protocol := Protocol.objects.filter(generation__job=job).first():
        finish_generating(protocol, by=SYSTEM, job=job, failure=BROKE)


def propose(job: Job) -> None:
    row = Answer.objects.filter(job=job).first()
    if row is None:
        return
    protocol = row.protocol
    facts = selectors.facts(protocol)
    task = selectors.tasks(protocol, facts).get(row.key)
    outcome: list[str] | Text = CHANGED
    if task:
        messages = requests.options_request(task.item, facts, current_playbook().prompt("options", protocol.language))
        try:
            reply = gateway.structured(messages, requests.Options, purpose="protocol.options", workspace=protocol)
            outcome = requests.kept_options(reply, task.item, facts)
        except ModelError as error:
            outcome = error.reason
    store_options(protocol, by=SYSTEM, job=job, outcome=outcome)


def give_up_proposing(job: Job) -> None:
    if protocol := Protocol.objects.filter(answers__job=job).first():
        store_options(protocol, by=SYSTEM, job=job, outcome=BROKE)


def move_on(protocol: Protocol, *, by: Actor, after: str) -> Task | None:
    """The next open item. For a decision, the model starts on its options without being asked."""
    task = next_task(list(selectors.tasks(protocol, selectors.facts(protocol)).values()), after)
    if task and task.item.kind == "ask" and task.proposals is None and not task.failure and gateway.is_configured():
        request_options(protocol, by=by, key=task.item.key)
    return task


def _passages(protocol: Protocol, sheet: Sheet) -> list[Passage]:
    subject, method = requests.queries(sheet)
    hits = [
        *search(subject, workspace=protocol, library=False, language=protocol.language, limit=OWN_PASSAGES).hits,
        *search(method, language=protocol.language, limit=LIBRARY_PASSAGES).hits,
    ]
    return [Passage(hit.document, hit.place, hit.passage, hit.url) for hit in hits]
