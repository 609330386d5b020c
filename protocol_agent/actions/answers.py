from core import jobs
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError
from core.models import Job
from core.roles import Permission
from core.text import Text
from protocol_agent.actions.prose import announce, typed
from protocol_agent.draft.agenda import Task
from protocol_agent.models import Protocol
from protocol_agent.selectors import manuscript as selectors

OPTIONS_JOB = "protocol.options"


@action("todo.answer", Text("Answered a to-do item"), needs=Permission.EDIT_PROTOCOL)
def save_answer(protocol: Protocol, *, by: Actor, key: str, text: str, revision: str) -> Change[None]:
    """An empty text opens the item again."""
    text, task = typed(text), _task(protocol, key)
    if task.item.kind == "board":
        raise ConflictError(Text("This is settled on the board, where it is confirmed with its stage."), code="board")
    if text == task.item.answer:
        return Change(None)
    if revision != task.revision:
        raise ConflictError(Text("Someone changed this answer after you opened it. Read it first."), code="stale")
    row, _ = protocol.answers.update_or_create(key=key, defaults={"text": text, "is_skipped": False})
    announce(protocol)
    return Change(None, row, {"wording": task.item.answer}, {"item": _name(protocol, task), "wording": text})


@action("todo.skip", Text("Left a to-do item for later"), needs=Permission.EDIT_PROTOCOL)
def skip_item(protocol: Protocol, *, by: Actor, key: str) -> Change[None]:
    """It stays open, and only moves to the end of the walk."""
    task = _task(protocol, key)
    if task.is_skipped or task.item.is_answered:
        return Change(None)
    row, _ = protocol.answers.update_or_create(key=key, defaults={"is_skipped": True})
    announce(protocol)
    return Change(None, row, after={"item": _name(protocol, task)})


@action("todo.request", Text("Asked the model for options"), needs=Permission.EDIT_PROTOCOL)
def request_options(protocol: Protocol, *, by: Actor, key: str) -> Change[None]:
    task = _task(protocol, key)
    if task.item.kind != "ask":
        raise ConflictError(Text("Only you can know this, so nothing is proposed."), code="fact")
    if task.is_proposing:
        return Change(None)
    job = jobs.enqueue(OPTIONS_JOB, {}, queue="chat", lock_key=f"options:{protocol.pk}")
    row, _ = protocol.answers.update_or_create(key=key, defaults={"job": job, "failure": None})
    announce(protocol)
    return Change(None, row, after={"item": _name(protocol, task)})


@action("todo.propose", Text("Finished asking the model for options"), needs=Access.SYSTEM_ONLY)
def store_options(protocol: Protocol, *, by: Actor, job: Job, outcome: list[str] | Text) -> Change[None]:
    """`outcome` is the wordings, or why there are none."""
    row = protocol.answers.filter(job=job).first()
    if row is None:
        return Change(None)
    row.job = None
    announce(protocol)
    if isinstance(outcome, Text):
        row.failure = outcome.to_json()
        row.save()
        return Change(None, row, after={"state": "failed"}, reason=str(outcome))
    row.proposals = outcome
    row.save()
    return Change(None, row, after={"proposals": outcome})


def _task(protocol: Protocol, key: str) -> Task:
    task = selectors.tasks(protocol, selectors.facts(protocol)).get(key)
    if task is None:
        raise ConflictError(Text("The design has changed, and this item no longer applies."), code="gone")
    return task


def _name(protocol: Protocol, task: Task) -> str:
    return task.item.label.render(protocol.language)
