"""The to-do list, one item at a time."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from core.errors import ConflictError, InputError, RefusedError
from core.views.support import Request, workspace_or_404
from protocol_agent import drafting
from protocol_agent.actions.answers import request_options, save_answer, skip_item
from protocol_agent.draft.agenda import next_task
from protocol_agent.models import Protocol
from protocol_agent.selectors import manuscript as selectors
from protocol_agent.views.document import beside_the_chat


@require_safe
def start(request: Request, pk: int) -> HttpResponse:
    return _drawn(request, workspace_or_404(request, Protocol, pk))


def item(request: Request, pk: int, key: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    if request.method != "POST":
        return _drawn(request, protocol, key)
    text, revision = request.POST.get("text", ""), request.POST.get("revision", "")
    try:
        save_answer(protocol, by=request.user, key=key, text=text, revision=revision)
    except (InputError, ConflictError) as error:
        return _drawn(request, protocol, key, error)
    return _next(request, protocol, key)


@require_POST
def skip(request: Request, pk: int, key: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    skip_item(protocol, by=request.user, key=key)
    return _next(request, protocol, key)


@require_POST
def propose(request: Request, pk: int, key: str) -> HttpResponse:
    request_options(workspace_or_404(request, Protocol, pk), by=request.user, key=key)
    return redirect("protocols:todo-item", pk, key)


def _next(request: Request, protocol: Protocol, key: str) -> HttpResponse:
    task = drafting.move_on(protocol, by=request.user, after=key)
    return (
        redirect("protocols:todo-item", protocol.pk, task.item.key) if task else redirect("protocols:todo", protocol.pk)
    )


def _drawn(request: Request, protocol: Protocol, key: str = "", refusal: RefusedError | None = None) -> HttpResponse:
    manuscript = selectors.manuscript(protocol)
    tasks = selectors.tasks(protocol, manuscript.facts)
    if key and key not in tasks:
        raise refusal or Http404
    task = tasks[key] if key else next_task(list(tasks.values()))
    context = {
        "task": task,
        "sheet": task and manuscript.sheets.get(task.item.section),
        "options": [manuscript.facts.say(option) for option in task.item.options] if task else [],
        "open": [each for each in tasks.values() if not each.item.is_answered],
        "settled": [each for each in tasks.values() if each.item.is_answered],
        "total": len(tasks),
        "refusal": refusal,
        "typed": request.POST.get("text", ""),
    }
    return beside_the_chat(request, protocol, "todo", context, refusal.http_status if refusal else 200)
