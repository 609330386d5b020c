"""Which model is in use: the environment's if it names a server, or else the saved one. The two are never mixed."""

from django.conf import settings
from django.db.models import QuerySet

from core import secrets
from core.errors import ConflictError, InputError
from core.models import User
from core.text import Text
from llm.endpoint import Endpoint, Use, parse_extra_body, tidy_address
from llm.errors import NotConfiguredError
from llm.models import ModelCall, ModelSettings

PREFIXES = {Use.CHAT: "LLM_", Use.EMBEDDING: "LLM_EMBEDDING_"}


def set_by_environment(use: Use = Use.CHAT) -> bool:
    return bool(_variable(use, "BASE_URL"))


def saved_settings(use: Use = Use.CHAT) -> ModelSettings | None:
    return ModelSettings.objects.filter(pk=use).first()


def current_endpoint(use: Use = Use.CHAT) -> Endpoint:
    if set_by_environment(use):
        return _environment_endpoint(use)
    saved = saved_settings(use)
    if saved is None:
        raise NotConfiguredError
    try:
        return Endpoint(saved.base_url, saved.model, _key(saved), saved.json_schema, saved.extra_body)
    except ConflictError as error:
        raise NotConfiguredError(error.reason) from None


def is_set(use: Use) -> bool:
    """Someone has set a server, though perhaps not in a way that can be used."""
    return set_by_environment(use) or saved_settings(use) is not None


def kept_key(use: Use, base_url: str) -> str:
    """The key to use when none was typed. A saved key goes only to the address that it was saved for."""
    saved = saved_settings(use)
    if saved is None or not saved.encrypted_key:
        return ""
    if saved.base_url != base_url:
        reason = Text("The address has changed. Type the API key again, or choose to use no key.")
        raise InputError(reason, field="api_key")
    return _key(saved)


def recent_calls() -> QuerySet[ModelCall]:
    return ModelCall.objects.defer("sent").order_by("-pk")


def calls_open_to(administrator: User) -> QuerySet[ModelCall]:
    """What was sent about a study is not read by someone who is to see only a part of that study."""
    limited = [member.workspace_id for member in administrator.memberships.all() if member.is_limited]
    return ModelCall.objects.exclude(workspace__in=limited)


def _key(saved: ModelSettings) -> str:
    return secrets.decrypt(saved.encrypted_key) if saved.encrypted_key else ""


def _variable(use: Use, name: str) -> str:
    value: str = getattr(settings, PREFIXES[use] + name)
    return value.strip()


def _environment_endpoint(use: Use) -> Endpoint:
    server = tidy_address(_variable(use, "BASE_URL")), _variable(use, "MODEL"), _variable(use, "API_KEY")
    try:
        if use is Use.EMBEDDING:
            return Endpoint(*server)
        return Endpoint(*server, settings.LLM_JSON_SCHEMA, parse_extra_body(settings.LLM_EXTRA_BODY))
    except InputError as error:
        variable = PREFIXES[use] + (error.field or "base_url").upper()
        reason = Text("%(variable)s cannot be used. %(reason)s", variable=variable, reason=error.reason)
        raise NotConfiguredError(reason) from None
