"""Sentences that code writes once and each reader sees in their own language. Needs no Django."""

import gettext
from functools import cache
from pathlib import Path
from typing import Any, Self

LANGUAGES = {"en": "English", "zh-hans": "简体中文"}
LOCALE_FOLDER = Path(__file__).parent / "locale"


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language != "zh-hans":
        return gettext.NullTranslations()
    return gettext.translation("django", LOCALE_FOLDER, ["zh_Hans"])


class Text:
    """An English `%(name)s` template and its values. The values, unless Text themselves, are never translated."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, /, **values: "str | int | float | Text") -> None:
        self.template = template
        self.values = values

    @classmethod
    def verbatim(cls, words: str) -> Self:
        """A person's own words, shown as they were written."""
        return cls("%(words)s", words=words)

    @classmethod
    def translated(cls, versions: dict[str, str]) -> Self:
        """Words that a person gave in each of LANGUAGES."""
        return cls("", **versions)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        values = {name: cls.from_json(v) if isinstance(v, dict) else v for name, v in stored["values"].items()}
        return cls(stored["template"], **values)

    def to_json(self) -> dict[str, Any]:
        values = {name: v.to_json() if isinstance(v, Text) else v for name, v in self.values.items()}
        return {"template": self.template, "values": values}

    def render(self, language: str) -> str:
        if not self.template:
            return str(self.values.get(language) or self.values["en"])
        values = {name: v.render(language) if isinstance(v, Text) else v for name, v in self.values.items()}
        return _catalogue(language).gettext(self.template) % values

    def __str__(self) -> str:
        return self.render("en")

    def __repr__(self) -> str:
        return f"Text({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and (self.template, self.values) == (other.template, other.values)

    def __hash__(self) -> int:
        return hash((self.template, frozenset(self.values.items())))
