from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from core.models import Study
from core.views.support import Request, page_of, posted, refusals_shown_on, workspace_or_404
from cra_agent.actions.requirements import add_requirement, change_requirement
from cra_agent.domain.coverage import TITLES, Cover
from cra_agent.judge_forms import CoverForm, RequirementForm
from cra_agent.selectors.coverage import counts, coverage_map
from cra_agent.selectors.readings import Kind
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.sight import seen_rules, sight_of
from cra_agent.selectors.verdicts import why_no_model
from cra_agent.views.readings import reading_context
from cra_agent.views.support import study_page


def coverage(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    form = RequirementForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            add_requirement(study, by=request.user, **form.cleaned_data)
            messages.success(request, _("The requirement is on the map."))
            return redirect("studies:coverage", pk)
    lines, state = coverage_map(study, sight_of(study, request.user)), request.GET.get("state", "")
    wanted = {state} if state in TITLES else set(Cover) - {Cover.DISMISSED}
    context = {
        "page": page_of(request, [line for line in lines if line.cover in wanted]),
        "figures": [(cover, TITLES[cover], count) for cover, count in counts(lines).items()] if lines else [],
        **reading_context(study, Kind.REQUIREMENTS),
    }
    return study_page(request, study, "judge/coverage", form=form, state=state, no_model=why_no_model(), **context)


def requirement(request: Request, pk: int, requirement_id: int) -> HttpResponse:
    """The address carries the filter of the list that led here."""
    study = workspace_or_404(request, Study, pk)
    sight, found = sight_of(study, request.user), get_object_or_404(study.requirements, pk=requirement_id)
    [line] = coverage_map(study, sight, found)
    linked = [link.version.rule.code for link in line.links]
    others = seen_rules(current_rules(study), sight).order_by("rule__code").values_list("rule__code", flat=True)
    initial = {"rules": linked, "mark": found.mark, "note": found.note}
    form = CoverForm(posted(request), codes=dict.fromkeys([*linked, *others]), initial=initial)
    back = reverse("studies:coverage", args=[pk], query=request.GET, fragment=f"requirement-{found.pk}")
    if form.is_valid():
        with refusals_shown_on(form):
            change_requirement(study, by=request.user, requirement=found, **form.cleaned_data)
            return redirect(back)
    return study_page(request, study, "judge/requirement", line=line, form=form, back=back)
