"""Audit entries in a reader's words.

An app names what its entries hold in its own `audit_terms.py`: `KEYS` gives the label of each key, and `VALUES` the
label of each code that a key can hold. `SENTENCES`, if it is there, lists the keys that hold a stored `Text`. A key
`part.field` is shown under the label of `part`. A key that has no label is shown with spaces for its underscores.
"""

from collections import defaultdict
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from django.apps import apps
from django.utils.module_loading import module_has_submodule
from django.utils.text import capfirst
from django.utils.translation import gettext

from core.audit import TITLES
from core.language import say
from core.models import AuditEvent
from core.text import Text

# What tells one entry from the next. The second kind would mean nothing without its label.
NAMING_KEYS = ("user", "username", "rule", "id", "stage", "focus", "file", "section", "item")
PLACING_KEYS = ("subject", "event", "variable")


class Terms(NamedTuple):
    keys: dict[str, Text]
    values: dict[str, dict[str, Text]]
    sentences: set[str]


@cache
def terms() -> Terms:
    found = Terms({}, defaultdict(dict), set())
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, "audit_terms"):
            module = import_module(f"{app.name}.audit_terms")
            found.keys.update(module.KEYS)
            found.sentences.update(getattr(module, "SENTENCES", ()))
            for key, codes in module.VALUES.items():
                found.values[key].update(codes)
    return found


def title(event: AuditEvent) -> str:
    return say(TITLES[event.action]) if event.action in TITLES else event.action


def topic(event: AuditEvent) -> str:
    """Whom or what the entry is about: a person, a rule, a subject's variable, or a stage and its changed fields."""
    before, after = event.before or {}, event.after or {}
    values = before | after
    said = [_shown(key, values[key]) for key in NAMING_KEYS if isinstance(values.get(key), str)][:1]
    said += [f"{_label(key)} {values[key]}" for key in PLACING_KEYS if values.get(key)]
    dotted = [key for key in values if "." in key]
    for part in dict.fromkeys(key.partition(".")[0] for key in dotted):
        changed = [key for key in dotted if key.startswith(f"{part}.") and before.get(key) != after.get(key)]
        said += [_label(part), ", ".join(map(_label, changed))]
    return " · ".join(filter(None, said))


def changes(event: AuditEvent) -> list[tuple[str, str, str]]:
    """(label, before, after) for each value in the entry."""
    before, after = event.before or {}, event.after or {}
    rows = [(_label(key), _shown(key, before.get(key)), _shown(key, after.get(key))) for key in before | after]
    return [row for row in rows if any(row[1:])]


def _label(key: str) -> str:
    if key in terms().keys:
        return say(terms().keys[key])
    words = capfirst(key.rpartition(".")[2].replace("_", " "))
    return gettext(words) if words else key


def _shown(key: str, value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return gettext("Yes") if value else gettext("No")
        case str() if value in terms().values.get(key, ()):
            return say(terms().values[key][value])
        case list():
            separator = ", " if all(isinstance(item, int) for item in value) else "\n"
            return separator.join(_shown(key, item) for item in value)
        case {"template": str(), "values": dict()} if key in terms().sentences:
            return say(value)
        case dict():
            return "\n".join(f"{_label(name)}: {_shown(name, item)}" for name, item in value.items())
    return str(value)
