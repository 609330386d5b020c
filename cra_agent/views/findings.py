from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.models import Study
from core.views.support import Request, page_of, workspace_or_404
from cra_agent import downloads
from cra_agent.domain.sight import Sight
from cra_agent.forms import SEVERITIES, STATES, FindingFilter
from cra_agent.selectors import findings as selectors
from cra_agent.selectors.data import design_of
from cra_agent.selectors.sight import sight_of
from cra_agent.templatetags.studies import check_title
from cra_agent.views.support import run_context, study_page
from cra_agent.wording import event_title, form_title


@require_safe
def findings(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    sight = sight_of(study, request.user)
    filters = {"state": "open"} | FindingFilter(request.GET).chosen
    return study_page(
        request,
        study,
        "findings",
        page=page_of(request, selectors.findings(study, sight, **filters)),
        totals=selectors.totals(study, sight),
        filters=filters,
        query=urlencode(filters),
        is_filtered=filters != {"state": "open"},
        states=STATES,
        severities=SEVERITIES,
        menus=_menus(study, sight, filters),
        pinned={name: filters[name] for name in ("subject", "field", "class") if name in filters},
        **run_context(study, sight),
    )


def _menus(study: Study, sight: Sight, filters: dict[str, str]) -> list[dict[str, Any]]:
    """A menu for each of these that tells the study's findings apart."""
    design = design_of(study)
    if design is None:
        return []
    kinds: list[tuple[str, str, Callable[[str], str]]] = [
        ("check", _("Check"), check_title),
        ("form", _("Form"), partial(form_title, design=design)),
        ("event", _("Event"), partial(event_title, design=design)),
        ("site", _("Site"), str),
    ]
    menus = []
    for name, label, title in kinds:
        values = sorted({*selectors.values_found(study, sight, name), filters.get(name, "")} - {""})
        if values:
            options = [(value, title(value)) for value in values]
            menus.append({"name": name, "label": label, "options": options, "chosen": filters.get(name)})
    return menus


@require_safe
def export(request: Request, pk: int, extension: str) -> HttpResponse:
    study, filters = workspace_or_404(request, Study, pk), FindingFilter(request.GET).chosen
    return downloads.findings_file(study, by=request.user, extension=extension, filters=filters)


@require_safe
def unevaluated(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    sight = sight_of(study, request.user)
    context = run_context(study, sight)
    entries = context["done_run"].unevaluated if context["done_run"] else []
    page = page_of(request, entries)
    return study_page(request, study, "unevaluated", page=page, totals=selectors.totals(study, sight), **context)
