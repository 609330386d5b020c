from dataclasses import replace
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import trigger_client_event

from core.audit import require
from core.errors import ConflictError, InputError
from core.language import reader_language, say
from core.roles import Permission
from core.views.support import Request, posted, workspace_or_404
from protocol_agent.actions.board import confirm_stage, save_draft, set_focus, settle_alternative
from protocol_agent.domain.board import Board
from protocol_agent.domain.history import differences
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.stages import SAMPLE_SIZE, STAGES
from protocol_agent.forms.sample_size import SampleSizeForm
from protocol_agent.forms.stages import PicoForm, StageForm
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors
from protocol_agent.views.cards import board_context
from protocol_agent.views.sample_size import result_context

_FORMS = {"pico": PicoForm, SAMPLE_SIZE: SampleSizeForm}


@require_safe
def board(request: Request, pk: int) -> HttpResponse:
    return render(request, "protocol_agent/_board.html", board_context(workspace_or_404(request, Protocol, pk)))


@require_POST
def focus(request: Request, pk: int) -> HttpResponse:
    set_focus(workspace_or_404(request, Protocol, pk), by=request.user, stage=_known(request.POST.get("stage", "")))
    return HttpResponse(status=204)


@require_safe
def stage(request: Request, pk: int, code: str) -> HttpResponse:
    return _card(request, workspace_or_404(request, Protocol, pk), _known(code))


@require_http_methods(["GET", "POST"])
def edit_stage(request: Request, pk: int, code: str) -> HttpResponse:
    """The pressed button is `do`. A POST with none of the known ones only draws the form again."""
    protocol = workspace_or_404(request, Protocol, pk)
    require(request.user, Permission.EDIT_PROTOCOL, protocol)
    current = selectors.board(protocol)
    form = _FORMS.get(_known(code), StageForm)(posted(request), board=_offered(request, protocol, current), code=code)
    conflict = None
    if form.is_valid() and request.POST.get("do") in ("draft", "confirm", "discard"):
        try:
            changed = _save(request, protocol, current, form)
        except InputError as error:
            form.add_error(form.field_at_fault(error), say(error.reason))
        except ConflictError as error:
            conflict = error
        else:
            saved = {"revision": changed.entries[code].changed_in}
            return trigger_client_event(_card(request, protocol, code), "stage:saved", saved, after="settle")
    context = board_context(protocol)
    context |= {"card": context["cards"][code], "form": form, "revision": form["revision"].value()}
    if conflict:
        context |= _explained(conflict, context["cards"])
    if isinstance(form, SampleSizeForm) and form.inputs:
        context |= _preview(form)
    return render(request, "protocol_agent/_stage_form.html", context)


@require_POST
def alternative(request: Request, pk: int, code: str, name: str, turn: int) -> HttpResponse:
    protocol, take = workspace_or_404(request, Protocol, pk), request.POST.get("do") == "take"
    settle_alternative(protocol, by=request.user, stage=_known(code), name=name, turn=turn, take=take)
    return _card(request, protocol, code)


@require_safe
def history(request: Request, pk: int, code: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    stage = selectors.board(protocol).stages[_known(code)]
    versions = [
        (version, differences(stage, before.data if before else {}, version.data, reader_language()))
        for version, before in selectors.stage_versions(protocol, code)
    ]
    return render(request, "protocol_agent/history.html", {"workspace": protocol, "stage": stage, "versions": versions})


def _offered(request: Request, protocol: Protocol, board: Board) -> Board:
    """`?calculation=N` starts the sample size's form from what was computed for that reply. Nothing is stored."""
    number = request.GET.get("calculation", "")
    if not (number.isascii() and number.isdigit()):
        return board
    calculation = get_object_or_404(protocol.turns, number=number[:9], calculation__isnull=False).calculation or {}
    entry = board.entries[SAMPLE_SIZE]
    draft = {**entry.draft, "design": calculation["design"], "inputs": calculation["inputs"]}
    return replace(board, entries={**board.entries, SAMPLE_SIZE: replace(entry, draft=draft, sources={})})


def _save(request: Request, protocol: Protocol, current: Board, form: StageForm) -> Board:
    code, do = form.stage.code, request.POST["do"]
    data = current.confirmed.get(code, {}) if do == "discard" else form.stage_data()
    act = confirm_stage if do == "confirm" else save_draft
    return act(protocol, by=request.user, stage=code, data=data, revision=form.cleaned_data["revision"])


def _explained(conflict: ConflictError, cards: dict[str, Any]) -> dict[str, Any]:
    if conflict.code == "stale":
        # The page now shows what changed, so the next attempt is made knowing it.
        changed = [cards[code] for code in conflict.details["changed"]]
        return {"stale": conflict.reason, "changed": changed, "revision": conflict.details["revision"]}
    in_the_way = [cards[action["stage"]] for action in conflict.details["quick_actions"]]
    return {"blocked": conflict.reason, "in_the_way": in_the_way}


def _preview(form: SampleSizeForm) -> dict[str, Any]:
    try:
        return {"result": result_context(compute(form.design, form.assumptions()))}
    except InputError as error:
        return {"no_result": error.reason}


def _card(request: Request, protocol: Protocol, code: str) -> HttpResponse:
    context = board_context(protocol)
    return render(request, "protocol_agent/_stage.html", {**context, "card": context["cards"][code]})


def _known(code: str) -> str:
    if code not in STAGES:
        raise Http404
    return code
