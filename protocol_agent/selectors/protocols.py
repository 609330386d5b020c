from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet
from pydantic import TypeAdapter

from core.models import User
from protocol_agent.domain.board import Board, Entry
from protocol_agent.domain.sources import Alternative, Source
from protocol_agent.models import Confirmation, Protocol, StageState
from protocol_agent.selectors.playbook import current_playbook

SOURCES = TypeAdapter(dict[str, Source])
ALTERNATIVES = TypeAdapter(dict[str, Alternative])


def protocols_with_progress(user: User) -> QuerySet[Protocol]:
    settled = Q(stages__confirmed_at__isnull=False, stages__review_because={})
    return Protocol.visible_to(user).annotate(stages_confirmed=Count("stages", filter=settled))


def board(protocol: Protocol) -> Board:
    """As stored now. The revision is read first: if a change lands in between, it is too old, and never too new."""
    revision, focus, because = Protocol.objects.values_list("revision", "focus", "focus_because").get(pk=protocol.pk)
    stored = {state.stage: _entry(state) for state in StageState.objects.filter(protocol=protocol)}
    stages = current_playbook().stages
    return Board(
        protocol.language, revision, focus, {code: stored.get(code, Entry()) for code in stages}, stages, because
    )


def confirmed_states(protocol: Protocol) -> Iterable[StageState]:
    return protocol.stages.filter(confirmed_at__isnull=False).select_related("confirmed_by")


def stage_versions(protocol: Protocol, stage: str) -> list[tuple[Confirmation, Confirmation | None]]:
    """Newest first, each with the one before it."""
    versions = list(protocol.confirmations.filter(stage=stage).select_related("by").order_by("-revision"))
    return list(zip(versions, [*versions[1:], None], strict=False))


def _entry(state: StageState) -> Entry:
    return Entry(
        state.draft,
        state.confirmed,
        {stage: tuple(names) for stage, names in state.review_because.items()},
        state.changed_in,
        SOURCES.validate_python(state.sources),
        ALTERNATIVES.validate_python(state.alternatives),
        state.confirmed_turn,
    )
