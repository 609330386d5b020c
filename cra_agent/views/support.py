from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from core.models import Study
from core.views.support import Request
from cra_agent.selectors.data import source_of
from cra_agent.selectors.findings import is_current, last_done_run, runs


def run_context(study: Study) -> dict[str, Any]:
    done = last_done_run(study)
    return {
        "latest_run": runs(study).defer("stored_unevaluated").first(),
        "done_run": done,
        "outdated": done is not None and not is_current(study, done.source_revision, done.rule_versions),
    }


def study_page(request: Request, study: Study, template: str, **context: Any) -> HttpResponse:
    source = source_of(study)
    shared = {"workspace": study, "source": source, "design": source.design if source else None}
    return render(request, f"cra_agent/{template}.html", shared | context)
