from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from core.forms import WorkspaceForm
from core.views.support import Request, page_of, posted, workspace_or_404
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.models import Protocol


@require_safe
def protocols(request: Request) -> HttpResponse:
    return render(request, "protocol_agent/list.html", {"page": page_of(request, Protocol.visible_to(request.user))})


def new(request: Request) -> HttpResponse:
    form = WorkspaceForm(posted(request), initial={"language": get_language()})
    if form.is_valid():
        return redirect("protocols:detail", create_protocol(by=request.user, **form.cleaned_data).pk)
    return render(request, "protocol_agent/new.html", {"form": form})


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    return render(request, "protocol_agent/frame.html", {"workspace": workspace_or_404(request, Protocol, pk)})
