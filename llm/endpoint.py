"""Where a model is and how to speak to it. An Endpoint that exists is valid."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any
from urllib.parse import urlsplit

from core.errors import InputError
from core.text import Text
from llm.values import parse_object

RESERVED_PARAMETERS = ("messages", "model", "stream", "tools")


class Use(IntEnum):
    """What a server is for. Each use has its own address, model and key."""

    CHAT = 1
    EMBEDDING = 2


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    json_schema: bool = False
    extra_body: dict[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not _is_plain_address(self.base_url):
            reason = Text("The address must begin with http:// or https://, and hold no password, space, ? or #.")
            raise InputError(reason, field="base_url")
        if not 0 < len(self.model) <= 200 or not self.model.isprintable():
            raise InputError(Text("Give the model's name as its server lists it."), field="model")
        if not re.fullmatch(r"[!-~]*", self.api_key):
            reason = Text("The API key holds a space or another character that no key has. Copy it again.")
            raise InputError(reason, field="api_key")
        for name in RESERVED_PARAMETERS:
            if name in self.extra_body:
                raise InputError(Text("The extra parameters cannot set %(name)s.", name=name), field="extra_body")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""


def tidy_address(typed: str) -> str:
    """Providers' manuals often show the whole address of a route, and people paste that."""
    return typed.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/embeddings")


def parse_extra_body(typed: str) -> dict[str, Any]:
    parameters = parse_object(typed.strip() or "{}")
    if parameters is None:
        reason = Text('The extra parameters must be a JSON object, such as {"enable_thinking": false}.')
        raise InputError(reason, field="extra_body")
    return parameters


def _is_plain_address(address: str) -> bool:
    if not address.isprintable() or re.search(r"[\s?#@\\]", address):
        return False
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
