import json
from typing import Any

from django import template
from django.template.context import Context
from django.urls import reverse
from django.utils.html import format_html

from core.audit import TITLES
from core.language import say
from core.models import AuditEvent

SUBJECT_KEYS = ("user", "username", "rule", "id", "stage", "file")  # what tells one entry from the next

register = template.Library()
register.filter(say)


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<i class="fa-solid fa-{}" aria-hidden="true"></i>', name)


@register.simple_tag(takes_context=True)
def tab(context: Context, route: str, label: str, *args: Any, exact: bool = False) -> str:
    """A navigation link that is marked on its own page and, unless `exact`, on the pages below it."""
    url, here = reverse(route, args=args), context["request"].path
    if here == url or (not exact and here.startswith(url)):
        return format_html('<a class="nav-link active" aria-current="page" href="{}">{}</a>', url, label)
    return format_html('<a class="nav-link" href="{}">{}</a>', url, label)


@register.filter
def action_title(event: AuditEvent) -> str:
    title = say(TITLES[event.action]) if event.action in TITLES else event.action
    values = (event.before or {}) | (event.after or {})
    subject = next((values[key] for key in SUBJECT_KEYS if isinstance(values.get(key), str)), None)
    return f"{title} · {subject}" if subject else title


@register.filter
def changes(event: AuditEvent) -> list[tuple[str, str, str]]:
    """(name, before, after) for each value in an audit entry."""
    before, after = event.before or {}, event.after or {}
    return [(name, _shown(before.get(name)), _shown(after.get(name))) for name in {**before, **after}]


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
