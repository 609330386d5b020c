"""The conversation. What a reply needs is read from its end, so that turn 500 costs what turn 5 does."""

from django.db.models import Q, QuerySet

from llm.messages import Message
from protocol_agent.domain.context import HISTORY_TURNS, Previous
from protocol_agent.domain.grounding import Said
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.models import Protocol, Turn

# A person's messages, a model's finished replies and the interview's questions; no other notice or failure.
_SAID = Q(role=Turn.Role.USER) | Q(by_model=True, state=Turn.State.DONE) | ~Q(asked="")


def turns(protocol: Protocol) -> QuerySet[Turn]:
    return protocol.turns.select_related("author", "job").order_by("number")


def last_turn_number(protocol: Protocol) -> int:
    return protocol.turns.order_by("-number").values_list("number", flat=True).first() or 0


def message_before(reply: Turn) -> Turn:
    return Turn.objects.select_related("author").get(protocol=reply.protocol_id, number=reply.number - 1)


def reply_before(reply: Turn) -> Turn | None:
    return Turn.objects.filter(protocol=reply.protocol_id, number=reply.number - 2).first()


def previous(reply: Turn) -> Previous:
    earlier = Turn.objects.filter(protocol=reply.protocol_id, role=Turn.Role.ASSISTANT, number__lt=reply.number)
    last = earlier.exclude(intent__in=(Intent.CONFIRM_SYNC, Intent.GENERATE)).order_by("-number").first()
    return Previous(last.asked, tuple(last.filed)) if last else Previous()


def history_before(reply: Turn, stage: str) -> list[Message]:
    latest = Turn.objects.filter(_SAID, protocol=reply.protocol_id, stage=stage, number__lt=reply.number)
    spoken = latest.order_by("-number").values_list("role", "text")[:HISTORY_TURNS]
    return [Message("user" if role == Turn.Role.USER else "assistant", text) for role, text in spoken][::-1]


def said_up_to(reply: Turn, count: int) -> list[Said]:
    numbers = (reply.number - count + 1, reply.number)
    spoken = Turn.objects.filter(_SAID, protocol=reply.protocol_id, number__range=numbers).order_by("number")
    return [as_said(turn) for turn in spoken]


def as_said(turn: Turn) -> Said:
    is_quotable = turn.role == Turn.Role.USER or (turn.by_model and turn.state == Turn.State.DONE)
    return Said(turn.number, turn.role if is_quotable else "product", turn.text)
