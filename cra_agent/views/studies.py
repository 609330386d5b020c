from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.language import reader_language
from core.models import Study
from core.views.support import Request, page_of, posted, workspace_or_404
from cra_agent.actions.runs import start_run
from cra_agent.actions.studies import create_study
from cra_agent.forms import StudyForm
from cra_agent.selectors.findings import summary
from cra_agent.selectors.sight import sight_of
from cra_agent.views.support import run_context


@require_safe
def studies(request: Request) -> HttpResponse:
    page = page_of(request, Study.visible_to(request.user))
    listed = [summary(study, sight_of(study, request.user)) for study in page]
    return render(request, "cra_agent/studies.html", {"page": page, "listed": listed})


def new(request: Request) -> HttpResponse:
    form = StudyForm(posted(request), initial={"language": reader_language(), "time_zone": settings.TIME_ZONE})
    if form.is_valid():
        return redirect("studies:upload", create_study(by=request.user, **form.cleaned_data).pk)
    return render(request, "cra_agent/new.html", {"form": form})


@require_safe
def study(request: Request, pk: int) -> HttpResponse:
    return redirect("studies:findings", workspace_or_404(request, Study, pk).pk)


@require_POST
def run(request: Request, pk: int) -> HttpResponse:
    start_run(workspace_or_404(request, Study, pk), by=request.user)
    return redirect("studies:findings", pk)


@require_safe
def run_status(request: Request, pk: int) -> HttpResponse:
    """The banner about the run in hand. A page that shows an older run's results is told to reload."""
    workspace = workspace_or_404(request, Study, pk)
    context = run_context(workspace)
    if context["done_run"] and str(context["done_run"].pk) != request.GET.get("shown"):
        return HttpResponseClientRefresh()
    return render(request, "cra_agent/_run_status.html", {"workspace": workspace, **context})
