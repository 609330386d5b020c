"""What Django answers when no view does: a page for a browser, and JSON for the API and for a page's own requests."""

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from core.api.errors import NOT_FOUND
from core.middleware import refusal, wants_json
from core.text import Text


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if wants_json(request):
        return refusal(request, Text("The request cannot be read, or has too many or too large parts."), 400)
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, NOT_FOUND, 404) if wants_json(request) else defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if wants_json(request):
        return refusal(request, Text("The server failed. If it happens again, tell your administrator."), 500)
    return defaults.server_error(request)
