from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from core.views.support import Request, page_of, posted, workspace_or_404
from llm import gateway
from protocol_agent import downloads
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.domain.stages import STAGES
from protocol_agent.forms import ProtocolForm
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors
from protocol_agent.views.cards import board_context
from protocol_agent.views.conversation import bubbles

RECENT_TURNS = 60


@require_safe
def protocols(request: Request) -> HttpResponse:
    page = page_of(request, selectors.protocols_with_progress(request.user))
    return render(request, "protocol_agent/list.html", {"page": page, "stage_count": len(STAGES)})


def new(request: Request) -> HttpResponse:
    form = ProtocolForm(posted(request), initial={"language": get_language()})
    if form.is_valid():
        return redirect("protocols:detail", create_protocol(by=request.user, **form.cleaned_data).pk)
    return render(request, "protocol_agent/new.html", {"form": form})


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    hidden = 0 if "all" in request.GET else max(selectors.last_turn_number(protocol) - RECENT_TURNS, 0)
    context = {
        **board_context(protocol),
        "bubbles": bubbles(selectors.turns(protocol).filter(number__gt=hidden)),
        "has_earlier_turns": hidden > 0,
        "has_model": gateway.is_configured(),
    }
    return render(request, "protocol_agent/detail.html", context)


@require_safe
def word_file(request: Request, pk: int) -> HttpResponse:
    return downloads.word_file(workspace_or_404(request, Protocol, pk), by=request.user)
