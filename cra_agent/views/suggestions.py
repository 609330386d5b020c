from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.errors import InputError
from core.models import Study
from core.text import Text
from core.views.support import Request, page_of, workspace_or_404
from cra_agent.actions.suggestions import accept_suggestion, approve_suggestion, reject_suggestion
from cra_agent.domain.coverage import LONGEST_TEXT
from cra_agent.engine.rules import Rule
from cra_agent.judge_forms import RejectionForm
from cra_agent.models import Suggestion
from cra_agent.selectors.readings import Kind
from cra_agent.selectors.sight import sight_of
from cra_agent.selectors.suggestions import suggestions
from cra_agent.views.builder import editor_page
from cra_agent.views.readings import reading_context
from cra_agent.views.support import study_page

State = Suggestion.State


@require_safe
def listed(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    sight, asked = sight_of(study, request.user), request.GET.get("state", "")
    state, rows = asked if asked in State.values else State.OPEN, suggestions(study, sight)
    context = {
        "page": page_of(request, rows.filter(state=state)),
        "counts": dict(Counter(rows.values_list("state", flat=True))),
        **reading_context(study, Kind.SUGGESTIONS),
    }
    return study_page(request, study, "judge/suggestions", state=state, sight=sight, **context)


def _suggestion_or_404(request: Request, study: Study, suggestion_id: int) -> Suggestion:
    return get_object_or_404(suggestions(study, sight_of(study, request.user)), pk=suggestion_id)


def edit(request: Request, pk: int, suggestion_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    suggestion = _suggestion_or_404(request, study, suggestion_id)

    def save(rule: Rule) -> HttpResponse:
        version = accept_suggestion(study, by=request.user, suggestion=suggestion, edited=rule)
        return redirect("studies:rule", pk, version.pk)

    context = {"rehearsed": suggestion.definition} if request.method == "GET" else {}
    return editor_page(request, study, suggestion.stored_definition, save, **context)


@require_POST
def approve(request: Request, pk: int, suggestion_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    version = approve_suggestion(study, by=request.user, suggestion=_suggestion_or_404(request, study, suggestion_id))
    messages.success(request, _("%(rule)s is in force.") % {"rule": version})
    return redirect("studies:suggestions", pk)


@require_POST
def accept(request: Request, pk: int, suggestion_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    accept_suggestion(study, by=request.user, suggestion=_suggestion_or_404(request, study, suggestion_id))
    messages.success(request, _("A draft does not run until a principal investigator approves it."))
    return redirect("studies:suggestions", pk)


@require_POST
def reject(request: Request, pk: int, suggestion_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    suggestion, form = _suggestion_or_404(request, study, suggestion_id), RejectionForm(request.POST)
    if not form.is_valid():
        raise InputError(Text("Give the reason in at most %(limit)s characters.", limit=LONGEST_TEXT))
    reject_suggestion(study, by=request.user, suggestion=suggestion, **form.cleaned_data)
    messages.success(request, _("The suggestion is rejected, and will not be made again."))
    return redirect("studies:suggestions", pk)
