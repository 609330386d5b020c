"""What a person does in the chat."""

from core import jobs
from core.audit import Actor, Change, action
from core.errors import ConflictError, InputError
from core.roles import Permission
from core.text import Text
from protocol_agent.actions.replies import announce, end_reply, queue_filing
from protocol_agent.domain.checking import check_text
from protocol_agent.domain.fields import visible_length
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors.turns import last_turn_number

REPLY_JOB = "protocol.reply"
STOPPED = Text("It was stopped before its end.")


@action("turn.post", Text("Sent a message"), needs=Permission.EDIT_PROTOCOL)
def post_turn(protocol: Protocol, *, by: Actor, text: str) -> Change[tuple[Turn, Turn]]:
    """Returns the message and its reply, which is pending."""
    check_text(text, "text")
    if not visible_length(text):
        raise InputError(Text("Write a message first."), field="text")
    number = last_turn_number(protocol) + 1
    stage = Protocol.objects.values_list("focus", flat=True).get(pk=protocol.pk)
    message = protocol.turns.create(
        number=number, role=Turn.Role.USER, author=by, text=text, stage=stage, state=Turn.State.DONE
    )
    reply = Turn(protocol=protocol, number=number + 1, role=Turn.Role.ASSISTANT, stage=stage)
    _ask(protocol, reply)
    return Change((message, reply), message, after={"text": text, "stage": stage})


@action("turn.retry", Text("Asked again for a reply"), needs=Permission.EDIT_PROTOCOL)
def retry_reply(protocol: Protocol, *, by: Actor, reply: Turn) -> Change[Turn]:
    """Of a reply that arrived but could not be filed on the board, only the filing is tried again."""
    reply.refresh_from_db()
    if reply.state == Turn.State.DONE and reply.filing == Turn.State.FAILED:
        queue_filing(reply)
        reply.refresh_from_db()
        return Change(reply, reply, {"filing": Turn.State.FAILED}, {"filing": reply.filing})
    if reply.state != Turn.State.FAILED:
        raise ConflictError(Text("Only a reply that failed can be tried again."), code="not_failed")
    before = {"state": reply.state, "text": reply.text}
    _ask(protocol, reply)
    return Change(reply, reply, before, {"state": reply.state})


@action("turn.stop", Text("Stopped a reply"), needs=Permission.EDIT_PROTOCOL)
def stop_reply(protocol: Protocol, *, by: Actor, reply: Turn) -> Change[Turn]:
    """What had arrived is kept, and what the person said is still filed."""
    reply.refresh_from_db()
    job, text = reply.job, reply.text_so_far
    if job is None or not end_reply(
        reply, state=Turn.State.FAILED, text=text, by_model=True, failure=STOPPED.to_json()
    ):
        raise ConflictError(Text("That reply has already ended."), code="not_pending")
    jobs.cancel(job)
    queue_filing(reply)
    reply.refresh_from_db()
    return Change(reply, reply, {"state": Turn.State.PENDING}, {"state": reply.state})


def _ask(protocol: Protocol, reply: Turn) -> None:
    reply.state, reply.text, reply.failure = Turn.State.PENDING, "", None
    reply.asked, reply.offers, reply.filing, reply.filing_failure = "", [], "", None
    announce(reply)  # before the job is woken, so that pages hear of the turn ahead of its first words
    reply.job = jobs.enqueue(REPLY_JOB, {}, queue="chat", lock_key=f"protocol:{protocol.pk}")
    reply.save()
