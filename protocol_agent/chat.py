"""One turn of the conversation: ask the model, stream its reply and store how that ended."""

from core.audit import SYSTEM
from core.models import Job
from core.text import Text
from llm import gateway
from llm.errors import ModelError
from protocol_agent.actions.turns import fail_reply, finish_reply
from protocol_agent.domain.context import next_step, reply_messages
from protocol_agent.models import Turn
from protocol_agent.selectors import protocols as selectors
from protocol_agent.streaming import Relay


def answer(job: Job) -> None:
    reply = _pending_reply(job)
    if reply is None:
        return
    protocol, board = reply.protocol, selectors.board(reply.protocol)
    if not gateway.is_configured():
        notice = Text(
            "No language model is connected, so I cannot discuss your message. It is saved. An administrator can "
            "connect a model under Administration. The board, the sample size and the Word file all work without one."
        )
        text = "\n\n".join(part.render(protocol.language) for part in (notice, next_step(board)))
        finish_reply(protocol, by=SYSTEM, reply=reply, text=text, by_model=False)
        return
    messages = reply_messages(board, title=protocol.name, stage=reply.stage, history=selectors.history_before(reply))
    relay = Relay(job, reply)
    try:
        with relay.running() as on_text:
            whole = gateway.stream(messages, purpose="protocol.chat", workspace=protocol, on_text=on_text)
    except ModelError as error:
        fail_reply(protocol, by=SYSTEM, reply=reply, reason=error.reason, text=relay.text)
        return
    text = whole.text
    if whole.finish_reason == "length":
        text += "\n\n" + Text("(The reply stops here, at the model's length limit.)").render(protocol.language)
    finish_reply(protocol, by=SYSTEM, reply=reply, text=text, by_model=True)


def give_up(job: Job) -> None:
    if reply := _pending_reply(job):
        reason = Text("The server could not finish this reply. If it happens again, tell an administrator.")
        fail_reply(reply.protocol, by=SYSTEM, reply=reply, reason=reason)


def _pending_reply(job: Job) -> Turn | None:
    return Turn.objects.filter(job=job, state=Turn.State.PENDING).select_related("protocol").first()
