from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from core import markdown
from core.views.support import Request, workspace_or_404
from protocol_agent.actions.turns import post_turn, retry_reply, stop_reply
from protocol_agent.domain.board import Board
from protocol_agent.domain.display import label_of
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stages import listed
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.turns import turns as all_turns


def bubbles(turns: Iterable[Turn], board: Board) -> list[dict[str, Any]]:
    return [
        {
            "turn": turn,
            "html": _html(turn),
            "filed": listed(label_of(board, path) for path in turn.filed) if turn.filed else None,
            "offers": [
                offer | {"title": offer["stage"] and board.stages[offer["stage"]].title} for offer in turn.offers
            ],
            "calculated": turn.calculation and describe.headline(Result.from_json(turn.calculation)),
        }
        for turn in turns
    ]


@require_safe
def turns(request: Request, pk: int, first: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    shown = bubbles(all_turns(protocol).filter(number__gte=first), selectors.board(protocol))
    return render(request, "protocol_agent/_turns.html", {"workspace": protocol, "bubbles": shown})


@require_POST
def send(request: Request, pk: int) -> HttpResponse:
    text = request.POST.get("text", "").replace("\r\n", "\n")
    _, reply = post_turn(workspace_or_404(request, Protocol, pk), by=request.user, text=text)
    return trigger_client_event(HttpResponse(status=204), "chat:sent", {"reply": reply.number})


@require_POST
def retry(request: Request, pk: int, turn_id: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    retry_reply(protocol, by=request.user, reply=get_object_or_404(protocol.turns, pk=turn_id))
    return trigger_client_event(HttpResponse(status=204), "chat:changed")


@require_POST
def stop(request: Request, pk: int, turn_id: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    stop_reply(protocol, by=request.user, reply=get_object_or_404(protocol.turns, pk=turn_id))
    return trigger_client_event(HttpResponse(status=204), "chat:changed")


def _html(turn: Turn) -> str:
    """Only a reply is Markdown. What a person wrote stays text."""
    return mark_safe(markdown.to_html(turn.text_so_far)) if turn.role == Turn.Role.ASSISTANT else ""  # noqa: S308
