from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from core.models import Study
from core.views.support import Request
from cra_agent.selectors.data import source_of
from cra_agent.selectors.findings import last_done_run
from cra_agent.selectors.runs import is_current, run_in_hand, standing_failure


def run_context(study: Study) -> dict[str, Any]:
    done = last_done_run(study)
    return {
        "run_in_hand": run_in_hand(study),
        "failed_run": standing_failure(study),
        "done_run": done,
        "outdated": done is not None and not is_current(study, done.source_revision, done.plan_digest),
    }


def study_page(request: Request, study: Study, template: str, **context: Any) -> HttpResponse:
    source = source_of(study)
    shared = {"workspace": study, "source": source, "design": source.design if source else None}
    return render(request, f"cra_agent/{template}.html", shared | context)
