from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from core.models import Study
from core.views.support import Request, page_of, workspace_or_404
from cra_agent.actions.rules import approve_rule, retire_rule
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.forms import UploadForm
from cra_agent.models import RuleVersion
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.sight import seen_rules, sight_of
from cra_agent.views.support import study_page


@require_safe
def rules(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    page = page_of(request, seen_rules(current_rules(study), sight_of(study, request.user)))
    return study_page(request, study, "rules", page=page, built_in=BUILTIN_CHECKS, form=UploadForm())


@require_POST
def approve(request: Request, pk: int, version_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    approve_rule(study, by=request.user, version=_version_or_404(request, study, version_id))
    return redirect("studies:rules", pk)


@require_POST
def retire(request: Request, pk: int, version_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    retire_rule(study, by=request.user, version=_version_or_404(request, study, version_id))
    return redirect("studies:rules", pk)


def _version_or_404(request: Request, study: Study, version_id: int) -> RuleVersion:
    versions = RuleVersion.objects.filter(rule__study=study)
    return get_object_or_404(seen_rules(versions, sight_of(study, request.user)), pk=version_id)
