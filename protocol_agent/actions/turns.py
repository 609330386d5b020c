from core import jobs, live
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError, InputError
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.checking import check_text
from protocol_agent.domain.fields import visible_length
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors

REPLY_JOB = "protocol.reply"


@action("turn.post", Text("Sent a message"), needs=Permission.EDIT_PROTOCOL)
def post_turn(protocol: Protocol, *, by: Actor, text: str) -> Change[tuple[Turn, Turn]]:
    """Returns the message and its reply, which is pending."""
    check_text(text, "text")
    if not visible_length(text):
        raise InputError(Text("Write a message first."), field="text")
    number = selectors.last_turn_number(protocol) + 1
    stage = Protocol.objects.values_list("focus", flat=True).get(pk=protocol.pk)
    message = protocol.turns.create(
        number=number, role=Turn.Role.USER, author=by, text=text, stage=stage, state=Turn.State.DONE
    )
    reply = Turn(protocol=protocol, number=number + 1, role=Turn.Role.ASSISTANT, stage=stage)
    _ask(protocol, reply)
    return Change((message, reply), message, after={"text": text, "stage": stage})


@action("turn.retry", Text("Asked again for a reply"), needs=Permission.EDIT_PROTOCOL)
def retry_reply(protocol: Protocol, *, by: Actor, reply: Turn) -> Change[Turn]:
    reply.refresh_from_db()
    if reply.state != Turn.State.FAILED:
        raise ConflictError(Text("Only a reply that failed can be tried again."), code="not_failed")
    before = {"state": reply.state, "text": reply.text}
    _ask(protocol, reply)
    return Change(reply, reply, before, {"state": reply.state})


@action("turn.finish", Text("Replied"), needs=Access.SYSTEM_ONLY)
def finish_reply(protocol: Protocol, *, by: Actor, reply: Turn, text: str, by_model: bool) -> Change[None]:
    if not _end(reply, state=Turn.State.DONE, text=text, by_model=by_model):
        return Change(None)
    return Change(None, reply, after={"text": text})


@action("turn.fail", Text("Could not reply"), needs=Access.SYSTEM_ONLY)
def fail_reply(protocol: Protocol, *, by: Actor, reply: Turn, reason: Text, text: str = "") -> Change[None]:
    """`text` is what had arrived before the failure."""
    if not _end(reply, state=Turn.State.FAILED, text=text, by_model=bool(text), failure=reason.to_json()):
        return Change(None)
    return Change(None, reply, after={"state": Turn.State.FAILED}, reason=str(reason))


def _ask(protocol: Protocol, reply: Turn) -> None:
    reply.state, reply.text, reply.failure = Turn.State.PENDING, "", None
    _announce(reply)  # before the job is woken, so that pages hear of the turn ahead of its first words
    reply.job = jobs.enqueue(REPLY_JOB, {}, queue="chat", lock_key=f"protocol:{protocol.pk}")
    reply.save()


def _end(reply: Turn, **values: object) -> bool:
    ended = bool(Turn.objects.filter(pk=reply.pk, state=Turn.State.PENDING).update(job=None, **values))
    if ended:
        _announce(reply)
    return ended


def _announce(reply: Turn) -> None:
    live.publish(reply.protocol_id, {"type": "turn", "number": reply.number})
