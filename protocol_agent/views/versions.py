"""The document's versions, what changed between them, and their files."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from core.errors import ConflictError, InputError
from core.views.support import Request, page_of, workspace_or_404
from protocol_agent import editions
from protocol_agent.models import Protocol
from protocol_agent.selectors import document as selectors
from protocol_agent.views.document import beside_the_chat


def versions(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    refusal, note = None, request.POST.get("note", "")
    if request.method == "POST":
        try:
            editions.save_version(protocol, by=request.user, note=note)
        except (InputError, ConflictError) as error:
            refusal = error
        else:
            return redirect("protocols:versions", pk)
    saved, now = selectors.versions(protocol), selectors.content(protocol)
    last = saved.first()
    context = {
        "page": page_of(request, saved),
        "last": last,
        "is_unsaved": last is None or last.digest != now.digest,
        "changes": selectors.changes(protocol, last.number, now) if last else [],
        "max_note": editions.MAX_NOTE,
        "refusal": refusal,
        "typed": note,
    }
    return beside_the_chat(request, protocol, "versions", context, refusal.http_status if refusal else 200)


@require_safe
def version(request: Request, pk: int, number: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    shown = get_object_or_404(selectors.versions(protocol), number=number)
    earlier = {str(each): each for each in range(number - 1, 0, -1)}
    since = earlier.get(request.GET.get("since", ""), number - 1)
    context = {
        "version": shown,
        "since": since,
        "earlier": earlier.values(),
        "changes": selectors.changes(protocol, since, shown),
    }
    return beside_the_chat(request, protocol, "version", context)


@require_safe
def latest_file(request: Request, pk: int, paper: editions.Paper) -> HttpResponse:
    return editions.latest_file(workspace_or_404(request, Protocol, pk), paper, by=request.user)


@require_safe
def version_file(request: Request, pk: int, number: int, paper: editions.Paper) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    saved = get_object_or_404(selectors.versions(protocol), number=number)
    return editions.version_file(protocol, saved, paper, by=request.user)
