"""Having the protocol read, from the suggestions page or the coverage map."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.errors import InputError
from core.models import Study
from core.text import Text
from core.views.support import Request, workspace_or_404
from cra_agent.actions.readings import start_reading
from cra_agent.judge_forms import ReadingForm
from cra_agent.selectors.readings import Kind, obstacles, protocols_of, readings


def reading_context(study: Study, kind: str) -> dict[str, Any]:
    return {
        "reading": readings(study, kind).first(),
        "obstacles": obstacles(study, kind),
        "protocols": protocols_of(study),
    }


@require_POST
def start(request: Request, pk: int, kind: str) -> HttpResponse:
    study, form = workspace_or_404(request, Study, pk), ReadingForm(request.POST)
    if not form.is_valid():
        raise InputError(Text("That document is not one of this study's protocols."))
    start_reading(study, by=request.user, kind=kind, document_id=form.cleaned_data["document"])
    return redirect("studies:suggestions" if kind == Kind.SUGGESTIONS else "studies:coverage", pk)


@require_safe
def progress(request: Request, pk: int, kind: str) -> HttpResponse:
    reading = readings(workspace_or_404(request, Study, pk), kind).filter(finished_at=None).first()
    if reading is None:
        return HttpResponseClientRefresh()
    return render(request, "cra_agent/judge/_progress.html", {"reading": reading})
