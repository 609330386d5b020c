"""Sentences in the language of whoever made the request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.utils.functional import lazy
from django.utils.translation import get_language

from core.text import Text


def reader_language() -> str:
    return get_language() or settings.LANGUAGE_CODE


def say(text: Text | dict[str, Any]) -> str:
    """Takes a Text, live or stored."""
    return (text if isinstance(text, Text) else Text.from_json(text)).render(reader_language())


say_later: Callable[[Text], str] = lazy(say, str)
