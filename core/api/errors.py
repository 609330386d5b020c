from typing import Any

from django.http import Http404
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core.errors import ConflictError, InputError, RefusedError
from core.language import say
from core.text import Text

NOT_FOUND = Text("This does not exist, or you are not a member.")


def answer(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Http404):  # its own text names a model
        return Response({"detail": say(NOT_FOUND)}, status=404)
    if not isinstance(error, RefusedError):
        return exception_handler(error, context)
    body: dict[str, Any] = {"detail": say(error.reason)}
    if isinstance(error, InputError) and error.field:
        body["field"] = error.field
    if isinstance(error, ConflictError):
        body |= {"code": error.code, **error.details}
    return Response(body, status=error.http_status)
