from typing import Any

from core import secrets
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError
from core.text import Text
from llm import selectors
from llm.endpoint import Endpoint, Use
from llm.models import ModelCall, ModelSettings


@action("model.save", Text("Set the language model"), needs=Access.ADMINISTRATOR)
def save_settings(*, by: Actor, endpoint: Endpoint, use: Use = Use.CHAT) -> Change[None]:
    if selectors.set_by_environment(use):
        raise ConflictError(Text("The model is set by the server's environment. Change it there."), code="environment")
    earlier = selectors.saved_settings(use)
    saved = ModelSettings(
        id=use.value,
        base_url=endpoint.base_url,
        model=endpoint.model,
        encrypted_key=secrets.encrypt(endpoint.api_key) if endpoint.api_key else "",
        json_schema=endpoint.json_schema,
        extra_body=endpoint.extra_body,
    )
    saved.save()
    after = _audited(saved) | {"key_changed": _earlier_key(earlier) != endpoint.api_key}
    return Change(None, saved, before=_audited(earlier) if earlier else None, after=after)


@action("model.remove", Text("Removed the language model"), needs=Access.ADMINISTRATOR)
def remove_settings(*, by: Actor, use: Use = Use.CHAT) -> Change[None]:
    saved = selectors.saved_settings(use)
    if saved is None:
        return Change(None)
    ModelSettings.objects.filter(pk=use).delete()
    return Change(None, saved, before=_audited(saved))


def _audited(saved: ModelSettings) -> dict[str, Any]:
    return {
        "use": Use(saved.pk).name.lower(),
        "base_url": saved.base_url,
        "model": saved.model,
        "has_key": bool(saved.encrypted_key),
        "json_schema": saved.json_schema,
        "extra_body": saved.extra_body,
    }


def _earlier_key(earlier: ModelSettings | None) -> str | None:
    try:
        return selectors.kept_key(Use(earlier.pk), earlier.base_url) if earlier else ""
    except ConflictError:  # saved under another secret key, and now being replaced
        return None


@action("model.read_call", Text("Read what was sent to a model"), needs=Access.ADMINISTRATOR)
def record_reading(*, by: Actor, call: ModelCall) -> Change[None]:
    return Change(None, call, after={"call": call.pk, "purpose": call.purpose})
