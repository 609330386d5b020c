"""Which model is in use: the environment's if it names a server, or else the saved one. The two are never mixed."""

from django.conf import settings
from django.db.models import QuerySet

from core import secrets
from core.errors import ConflictError, InputError
from core.text import Text
from llm.endpoint import Endpoint, parse_extra_body, tidy_address
from llm.errors import NotConfiguredError
from llm.models import ModelCall, ModelSettings

VARIABLES = {"base_url": "LLM_BASE_URL", "model": "LLM_MODEL", "api_key": "LLM_API_KEY", "extra_body": "LLM_EXTRA_BODY"}


def set_by_environment() -> bool:
    return bool(settings.LLM_BASE_URL.strip())


def saved_settings() -> ModelSettings | None:
    return ModelSettings.objects.first()


def current_endpoint() -> Endpoint:
    if set_by_environment():
        return _environment_endpoint()
    saved = saved_settings()
    if saved is None:
        raise NotConfiguredError
    try:
        return Endpoint(saved.base_url, saved.model, _key(saved), saved.json_schema, saved.extra_body)
    except ConflictError as error:
        raise NotConfiguredError(error.reason) from None


def kept_key(base_url: str) -> str:
    """The key to use when none was typed. A saved key goes only to the address that it was saved for."""
    saved = saved_settings()
    if saved is None or not saved.encrypted_key:
        return ""
    if saved.base_url != base_url:
        reason = Text("The address has changed. Type the API key again, or choose to use no key.")
        raise InputError(reason, field="api_key")
    return _key(saved)


def recent_calls() -> QuerySet[ModelCall]:
    return ModelCall.objects.order_by("-pk")


def _key(saved: ModelSettings) -> str:
    return secrets.decrypt(saved.encrypted_key) if saved.encrypted_key else ""


def _environment_endpoint() -> Endpoint:
    try:
        return Endpoint(
            tidy_address(settings.LLM_BASE_URL),
            settings.LLM_MODEL.strip(),
            settings.LLM_API_KEY.strip(),
            settings.LLM_JSON_SCHEMA,
            parse_extra_body(settings.LLM_EXTRA_BODY),
        )
    except InputError as error:
        variable = VARIABLES[error.field or "base_url"]
        reason = Text("%(variable)s cannot be used. %(reason)s", variable=variable, reason=error.reason)
        raise NotConfiguredError(reason) from None
