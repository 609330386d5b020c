from django.core.paginator import Paginator
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from core.models import Study
from core.views.support import Request, page_of, workspace_or_404
from cra_agent.forms import FindingFilter
from cra_agent.selectors.history import changes_to_project, project_change, value_history
from cra_agent.selectors.sight import sight_of
from cra_agent.views.support import study_page

CHANGES_A_PAGE = 10


@require_safe
def values(request: Request, pk: int) -> HttpResponse:
    study, chosen = workspace_or_404(request, Study, pk), FindingFilter(request.GET).chosen
    asked = {name: chosen.get(name, "") for name in ("subject", "field")}
    changes = value_history(study, sight_of(study, request.user), asked["subject"], field=asked["field"])
    return study_page(request, study, "history", page=page_of(request, changes), asked=asked)


@require_safe
def changes(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    sight = sight_of(study, request.user)
    page = Paginator(changes_to_project(study, sight), CHANGES_A_PAGE).get_page(request.GET.get("page"))
    shown = [project_change(change, sight) for change in page]
    return study_page(request, study, "changes", page=page, changes=shown, sight=sight)
