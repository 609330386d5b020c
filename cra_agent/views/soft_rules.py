from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from core.models import Study
from core.views.support import Request, posted, workspace_or_404
from cra_agent.actions.verdicts import set_budget
from cra_agent.domain.gaps import Gap
from cra_agent.engine.templates.soft import SOFT
from cra_agent.judge_forms import BudgetForm
from cra_agent.selectors.findings import findings
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.sight import seen_rules, sight_of
from cra_agent.selectors.verdicts import budget_of, judgings, why_no_model
from cra_agent.views.support import study_page

AGREEMENTS_SHOWN = 20


def soft_rules(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    sight, budget = sight_of(study, request.user), budget_of(study)
    form = BudgetForm(posted(request), initial={"budget": budget})
    if form.is_valid():
        set_budget(study, by=request.user, rows=form.cleaned_data["budget"])
        messages.success(request, _("The budget is saved. It applies from the next run."))
        return redirect("studies:soft-rules", pk)
    passed = findings(study, sight, state="open", gap=Gap.MODEL_PASS)
    context = {
        "versions": seen_rules(current_rules(study), sight).filter(stored_definition__template=SOFT),
        "judging": None if sight.is_limited else judgings(study).first(),  # its counts are the whole study's
        "passed": passed[:AGREEMENTS_SHOWN],
        "passed_count": passed.count(),
    }
    return study_page(request, study, "judge/soft_rules", form=form, budget=budget, no_model=why_no_model(), **context)
