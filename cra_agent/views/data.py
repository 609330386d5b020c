from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from core.language import say
from core.models import Study
from core.views.support import Request, page_of, posted, refusals_shown_on, workspace_or_404
from cra_agent.actions.runs import start_run
from cra_agent.forms import UploadForm, upload_arguments
from cra_agent.selectors import data as selectors
from cra_agent.uploads import import_files
from cra_agent.views.support import study_page


@require_safe
def variables(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    asked = {name: request.GET.get(name, "") for name in ("search", "form")}
    listed = selectors.variables(selectors.design_of(study), **asked)
    return study_page(request, study, "variables", page=page_of(request, listed), asked=asked)


def upload(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    design = selectors.design_of(study)
    codes = ", ".join(design.missing_codes if design else ())
    form = UploadForm(posted(request), request.FILES or None, initial={"missing_codes": codes})
    if form.is_valid():
        with refusals_shown_on(form):
            return _store_and_check(request, study, form)
    if request.htmx:  # only the message is replaced, so that the chosen files stay chosen
        return render(request, "cra_agent/_upload_problem.html", {"form": form})
    return study_page(request, study, "upload", form=form)


def _store_and_check(request: Request, study: Study, form: UploadForm) -> HttpResponse:
    values = {name: value for name, value in form.cleaned_data.items() if name in form.changed_data}
    if "missing_codes" not in request.POST:  # the rules page sends its file alone
        values.pop("missing_codes", None)
    source = import_files(study, by=request.user, **upload_arguments(values))
    start_run(study, by=request.user)
    read = _("Stored. Fields: %(fields)s, forms: %(forms)s, subjects: %(subjects)s, rows: %(rows)s.")
    messages.success(request, read % source.counts)
    for note in source.notes:
        messages.warning(request, say(note))
    results = resolve_url("studies:findings", study.pk)
    return HttpResponseClientRedirect(results) if request.htmx else redirect(results)
