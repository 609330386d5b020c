"""Reads every route's body, and refuses what no route could store or repeat back."""

import re
from collections.abc import Mapping
from typing import IO, Any

from django.utils.datastructures import MultiValueDict
from rest_framework import parsers
from rest_framework.exceptions import ParseError
from rest_framework.utils import json

from core.errors import InputError
from core.text import Text

MAX_DEPTH = 32
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = Text("The JSON is nested more than %(limit)s levels deep.", limit=MAX_DEPTH)


def check_values(value: object, field: str | None = None, depth: int = 0) -> None:
    """A refusal names the outermost key above the fault."""
    if depth > MAX_DEPTH:
        raise InputError(_TOO_DEEP, field=field)
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise InputError(Text("The request holds a null or broken character."), field=field)
    if isinstance(value, dict):
        for key, item in value.lists() if isinstance(value, MultiValueDict) else value.items():
            check_values(key, field)
            check_values(item, field or key, depth + 1)
    elif isinstance(value, list):
        for item in value:
            check_values(item, field, depth + 1)


class Json(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            body = json.loads(stream.read())  # JSON is Unicode, whatever charset the header names
        except RecursionError:
            raise InputError(_TOO_DEEP) from None
        except ValueError as error:
            raise ParseError(f"JSON parse error - {error}") from None
        check_values(body)
        return body


class Form(parsers.FormParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        body = super().parse(*args, **kwargs)
        check_values(body)
        return body


class Multipart(parsers.MultiPartParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        body = super().parse(*args, **kwargs)
        check_values(body.data)
        check_values(body.files)
        return body
