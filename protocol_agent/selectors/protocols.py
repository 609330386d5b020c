from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet

from core.models import User
from llm.messages import Message
from protocol_agent.domain.board import Board, Entry
from protocol_agent.domain.context import HISTORY_TURNS
from protocol_agent.domain.stages import STAGES
from protocol_agent.models import Protocol, StageState, Turn


def protocols_with_progress(user: User) -> QuerySet[Protocol]:
    settled = Q(stages__confirmed_at__isnull=False, stages__review_because=[])
    return Protocol.visible_to(user).annotate(stages_confirmed=Count("stages", filter=settled))


def board(protocol: Protocol) -> Board:
    """As stored now. The revision is read first: if a change lands in between, it is too old, and never too new."""
    revision, focus = Protocol.objects.values_list("revision", "focus").get(pk=protocol.pk)
    stored = {state.stage: _entry(state) for state in StageState.objects.filter(protocol=protocol)}
    return Board(protocol.language, revision, focus, {code: stored.get(code, Entry()) for code in STAGES})


def confirmations(protocol: Protocol) -> Iterable[StageState]:
    return protocol.stages.filter(confirmed_at__isnull=False).select_related("confirmed_by")


def turns(protocol: Protocol) -> QuerySet[Turn]:
    return protocol.turns.select_related("author", "job").order_by("number")


def last_turn_number(protocol: Protocol) -> int:
    return protocol.turns.order_by("-number").values_list("number", flat=True).first() or 0


def history_before(reply: Turn) -> list[Message]:
    """What was really said: no failed replies, and none of the product's own notices."""
    said = Q(role=Turn.Role.USER) | Q(by_model=True, state=Turn.State.DONE)
    latest = Turn.objects.filter(said, protocol=reply.protocol_id, number__lt=reply.number).order_by("-number")
    return [Message("assistant" if turn.by_model else "user", turn.text) for turn in latest[:HISTORY_TURNS]][::-1]


def _entry(state: StageState) -> Entry:
    draft = {name: written["value"] for name, written in state.draft.items()}
    return Entry(draft, state.confirmed, tuple(state.review_because), state.changed_in)
