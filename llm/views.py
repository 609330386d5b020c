import json
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.audit import Access, require
from core.views.support import Request, download, page_of, posted, refusals_shown_on
from llm import actions, gateway, selectors
from llm.endpoint import Use
from llm.errors import NotConfiguredError
from llm.forms import SettingsForm
from llm.knowledge import indexing
from llm.models import ModelCall

ROUTES = {Use.CHAT: "llm:settings", Use.EMBEDDING: "llm:embedding"}


def model_settings(request: Request, use: Use) -> HttpResponse:
    """One page shows both servers. `use` says whose form was posted."""
    require(request.user, Access.ADMINISTRATOR)
    form = SettingsForm(posted(request), use)
    if form.is_valid():
        with refusals_shown_on(form):
            actions.save_settings(by=request.user, endpoint=form.endpoint(), use=use)
            if use is Use.EMBEDDING:
                indexing.embed_everything()
            messages.success(request, _("The model's settings are saved."))
            return redirect("llm:settings")
    if request.POST.get("api_key") and "api_key" not in form.errors:
        form.add_error("api_key", _("Nothing was saved, so type the key again."))
    servers = {each.name.lower(): _server(form if each is use else SettingsForm(None, each)) for each in Use}
    calls = page_of(request, selectors.recent_calls())
    return render(request, "llm/settings.html", {**servers, "timeout": settings.LLM_TIMEOUT, "page": calls})


@require_POST
def try_connection(request: Request, use: Use) -> HttpResponse:
    require(request.user, Access.ADMINISTRATOR)
    context: dict[str, Any] = {}
    if selectors.set_by_environment(use):
        context["call"] = gateway.try_endpoint(selectors.current_endpoint(use), use)
    else:
        context["form"] = form = SettingsForm(request.POST, use)
        if form.is_valid():
            with refusals_shown_on(form):
                context["call"] = gateway.try_endpoint(form.endpoint(), use)
    context["page"] = page_of(request, selectors.recent_calls())
    return render(request, "llm/_test_result.html", context)


@require_POST
def remove(request: Request, use: Use) -> HttpResponse:
    actions.remove_settings(by=request.user, use=use)
    messages.success(request, _("The saved settings and their key are removed."))
    return redirect("llm:settings")


@require_safe
def call(request: Request, call_id: int) -> HttpResponse:
    record = _opened(request, call_id)
    page = page_of(request, [_parts(body) for body in record.sent])
    return render(request, "llm/call.html", {"call": record, "page": page})


@require_safe
def call_as_json(request: Request, call_id: int) -> HttpResponse:
    content = _json(_opened(request, call_id).sent).encode()
    return download(content, filename=f"call-{call_id}.json", content_type="application/json")


def _opened(request: Request, call_id: int) -> ModelCall:
    require(request.user, Access.ADMINISTRATOR)
    record = get_object_or_404(selectors.calls_open_to(request.user), pk=call_id)
    actions.record_reading(by=request.user, call=record)
    return record


def _parts(body: dict[str, Any]) -> list[tuple[str, str]]:
    """The whole of a request, with its texts apart so that they can be read."""
    parts = [("input", text) for text in body.get("input", ())] if "messages" not in body else []
    for message in body.get("messages", ()):
        others = {key: value for key, value in message.items() if key not in ("role", "content")}
        parts.append((message["role"], message["content"] + (f"\n{_json(others)}" if others else "")))
    texts = "messages" if "messages" in body else "input"
    return [*parts, (_("Other parameters"), _json({key: value for key, value in body.items() if key != texts}))]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _server(form: SettingsForm) -> dict[str, Any]:
    server: dict[str, Any] = {
        "name": form.use.name.lower(),
        "url": reverse(ROUTES[form.use]),
        "form": form,
        "by_environment": selectors.set_by_environment(form.use),
    }
    try:
        endpoint = selectors.current_endpoint(form.use)
        server["in_use"] = {"model": endpoint.model, "base_url": endpoint.base_url}
    except NotConfiguredError as error:
        server["problem"] = error.reason if selectors.is_set(form.use) else None
    return server
