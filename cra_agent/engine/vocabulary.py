"""Finds a dictionary's fields by the words in their labels and names, in English and Chinese."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cra_agent.engine.design import Field

_LONGEST_LABEL = 300


def plain(words: str) -> str:
    return re.sub(r"<[^<>]*>|[\s_-]+", " ", words[:_LONGEST_LABEL]).strip().lower()


def says(pattern: str, *texts: str) -> bool:
    """A word ends where Latin letters do, so `\\bae\\b` is found in "AE名称"."""
    return any(re.search(pattern, plain(text), re.ASCII) for text in texts)


class Words(NamedTuple):
    """Patterns, the most telling first."""

    wanted: tuple[str, ...]
    unless: str = "(?!)"

    def find(self, fields: Iterable[Field]) -> Field | None:
        """A label tells more than a name."""
        left = [field for field in fields if not says(self.unless, field.label, field.name)]
        for pattern in self.wanted:
            for part in ("label", "name"):
                if found := next((field for field in left if says(pattern, getattr(field, part))), None):
                    return found
        return None

    def name_in(self, fields: Iterable[Field]) -> str:
        field = self.find(fields)
        return field.name if field else ""


def is_date(field: Field) -> bool:
    unvalidated = not field.validation and says(r"\bdate\b|日期", field.label)
    return field.type == "text" and (field.validation.lower().startswith("date") or unvalidated)


def codes_saying(pattern: str, field: Field) -> list[str]:
    return [choice.code for choice in field.choices if says(pattern, choice.label)]


def yes_codes(field: Field) -> list[str]:
    return codes_saying(r"^(yes|y|true)\b|^(是|有|符合)", field)


def no_codes(field: Field) -> list[str]:
    return codes_saying(r"^(no|n|false)($|[ ,(])|^(否|无$|不符合)", field)
