"""One field of a stage: what kind of value it holds, and how much of it completes the stage."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from core.text import Text

Data = Mapping[str, Any]


class Kind(Enum):
    TEXT = auto()
    LIST = auto()  # of texts
    COUNT = auto()
    NUMBER = auto()
    CHOICE = auto()
    TABLE = auto()  # a list of objects; the first column names the row
    OBJECT = auto()


@dataclass(frozen=True)
class Field:
    name: str
    label: Text
    kind: Kind = Kind.TEXT
    hint: Text | None = None
    needs: int = 0  # the characters, items or count that complete it; 0 for an optional field
    only_with: tuple[str, str] | None = None  # needed only while this other field has this value
    choices: Mapping[str, Text] = field(default_factory=dict)
    columns: tuple["Field", ...] = ()
    least: float = 0  # of a NUMBER

    def is_needed(self, data: Data) -> bool:
        return self.needs > 0 and (self.only_with is None or data.get(self.only_with[0]) == self.only_with[1])

    @property
    def shortfall(self) -> Text:
        if self.needs <= 1:
            return self.label
        if self.kind is Kind.TEXT:
            return Text("%(field)s (at least %(count)s characters)", field=self.label, count=self.needs)
        return Text("%(field)s (at least %(count)s)", field=self.label, count=self.needs)

    def amount(self, data: Data) -> int:
        value = data.get(self.name)
        if self.kind is Kind.NUMBER:
            return int(value is not None)  # day 0 is a value
        if not value:
            return 0
        if self.kind is Kind.TEXT:
            return visible_length(value)
        if self.kind is Kind.LIST:
            return sum(visible_length(item) > 0 for item in value)
        if self.kind is Kind.CHOICE:
            return 1
        return max(value, 0) if self.kind is Kind.COUNT else len(value)


def visible_length(text: str) -> int:
    """Padding and the zero-width characters that come with pasted text are no answer."""
    return len(" ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split()))


def is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def changed_names(old: Data, new: Data) -> list[str]:
    """A field that is left out is the same as one that is empty."""
    pairs = {name: (old.get(name), new.get(name)) for name in {**old, **new}}
    return [name for name, pair in pairs.items() if pair[0] != pair[1] and not all(map(is_empty, pair))]
