from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_POST, require_safe

from core.views.support import Request, page_of, posted, workspace_or_404
from llm import gateway
from protocol_agent.actions.protocols import create_protocol, set_archived
from protocol_agent.domain.stages import STAGES
from protocol_agent.forms.protocols import ProtocolForm
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.turns import last_turn_number, turns
from protocol_agent.views.cards import board_context
from protocol_agent.views.conversation import bubbles

RECENT_TURNS = 60


@require_safe
def protocols(request: Request) -> HttpResponse:
    every, archived = selectors.protocols_with_progress(request.user), "archived" in request.GET
    context = {
        "page": page_of(request, every.filter(is_archived=archived)),
        "stage_count": len(STAGES),
        "archived": archived,
        "has_archived": every.filter(is_archived=True).exists(),
    }
    return render(request, "protocol_agent/list.html", context)


def new(request: Request) -> HttpResponse:
    form = ProtocolForm(posted(request), initial={"language": get_language()})
    if form.is_valid():
        return redirect("protocols:detail", create_protocol(by=request.user, **form.cleaned_data).pk)
    return render(request, "protocol_agent/new.html", {"form": form})


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    context = chat_context(request, protocol) | board_context(protocol)
    return render(request, "protocol_agent/detail.html", context)


@require_POST
def archive(request: Request, pk: int) -> HttpResponse:
    archived = request.POST.get("do") == "archive"
    set_archived(workspace_or_404(request, Protocol, pk), by=request.user, archived=archived)
    return redirect("protocols:list") if archived else redirect("protocols:detail", pk)


def chat_context(request: Request, protocol: Protocol) -> dict[str, Any]:
    """For `_chat.html`."""
    board = selectors.board(protocol)
    hidden = 0 if "all" in request.GET else max(last_turn_number(protocol) - RECENT_TURNS, 0)
    return {
        "workspace": protocol,
        "board": board,
        "bubbles": bubbles(turns(protocol).filter(number__gt=hidden), board),
        "has_earlier_turns": hidden > 0,
        "has_model": gateway.is_configured(),
    }
