from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.audit import Access, require
from core.views.support import Request, page_of, posted, refusals_shown_on
from llm import actions, gateway, selectors
from llm.errors import NotConfiguredError
from llm.forms import SettingsForm


def model_settings(request: Request) -> HttpResponse:
    require(request.user, Access.ADMINISTRATOR)
    saved = selectors.saved_settings()
    form = SettingsForm(posted(request), saved)
    if form.is_valid():
        with refusals_shown_on(form):
            actions.save_settings(by=request.user, endpoint=form.endpoint())
            messages.success(request, _("The model's settings are saved."))
            return redirect("llm:settings")
    if request.POST.get("api_key") and "api_key" not in form.errors:
        form.add_error("api_key", _("Nothing was saved, so type the key again."))
    context: dict[str, Any] = {
        "form": form,
        "saved": saved,
        "by_environment": selectors.set_by_environment(),
        "timeout": settings.LLM_TIMEOUT,
        "page": page_of(request, selectors.recent_calls()),
    }
    try:
        endpoint = selectors.current_endpoint()
        context["in_use"] = {"model": endpoint.model, "base_url": endpoint.base_url}
    except NotConfiguredError as error:
        context["problem"] = error.reason if saved or context["by_environment"] else None
    return render(request, "llm/settings.html", context)


@require_POST
def try_connection(request: Request) -> HttpResponse:
    require(request.user, Access.ADMINISTRATOR)
    context: dict[str, Any] = {}
    if selectors.set_by_environment():
        context["call"] = gateway.try_endpoint(selectors.current_endpoint())
    else:
        context["form"] = form = SettingsForm(request.POST, selectors.saved_settings())
        if form.is_valid():
            with refusals_shown_on(form):
                context["call"] = gateway.try_endpoint(form.endpoint())
    context["page"] = page_of(request, selectors.recent_calls())
    return render(request, "llm/_test_result.html", context)


@require_POST
def remove(request: Request) -> HttpResponse:
    actions.remove_settings(by=request.user)
    messages.success(request, _("The saved settings and their key are removed."))
    return redirect("llm:settings")
