"""What a section is written with. It reads the facts and remembers what it read, which is what the section rests on."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from core.documents.blocks import Block, Items, Paragraph, Strong
from core.text import LANGUAGES, Text
from protocol_agent.document import marks
from protocol_agent.document.conditions import Condition
from protocol_agent.document.facts import Facts
from protocol_agent.document.todo import CATALOGUE
from protocol_agent.document.topics import board
from protocol_agent.document.topics.topic import Option
from protocol_agent.domain.fields import Field, Kind
from protocol_agent.domain.stages import STAGES

_GAPS = {topic.key: topic for topic in board.TOPICS}


@dataclass(frozen=True)
class Prose:
    """Marks the place for connecting prose, and says what it is to cover."""

    instruction: Text


Writing = Iterator[Block | Prose]


class Pen:
    def __init__(self, facts: Facts, section: str = "") -> None:
        self._facts = facts
        self._section = section
        self._fields: dict[str, Any] = {}
        self._answers: dict[str, str] = {}
        self._decisions: list[bool] = []
        self.language = facts.language
        self.say = facts.say

    @property
    def stages(self) -> tuple[str, ...]:
        read = {path.partition(".")[0] for path in self._fields}
        return tuple(code for code in STAGES if code in read)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self._fields)

    @property
    def answer_keys(self) -> tuple[str, ...]:
        return tuple(self._answers)

    @property
    def fingerprint(self) -> str:
        read = [self.language, self._fields, self._answers, self._decisions]
        return hashlib.sha256(json.dumps(read, sort_keys=True).encode()).hexdigest()

    def holds(self, condition: Condition) -> bool:
        self._decisions.append(condition(self._facts))
        return self._decisions[-1]

    def title(self) -> str:
        self._fields["title"] = self._facts.title
        return self._facts.title

    def get(self, path: str) -> Any:
        self._fields[path] = self._facts.settled(path)
        return self._fields[path]

    def stage(self, code: str) -> dict[str, Any]:
        self._fields[code] = dict(self._facts.stages.get(code, {}))
        return dict(self._fields[code])

    def note(self, words: list[str]) -> None:
        """For what a section takes from other sections."""
        self._fields["words"] = words

    def prose(self, instruction: Text, *paths: str) -> Prose:
        """`paths` are the fields that the prose draws on beyond those which the section prints."""
        for path in paths:
            self.get(path)
        return Prose(instruction)

    def blank(self, what: Text) -> str:
        return self.say(marks.blank(what))

    def shown(self, field: Field, value: Any) -> str:
        if value is None:
            return ""
        if field.kind is Kind.CHOICE:
            return self.say(field.choices[value])
        if field.kind is Kind.LIST:
            return "\n".join(value)
        return f"{value:.12g}" if field.kind is Kind.NUMBER else str(value)

    def text(self, path: str) -> str:
        """A field word for word. If it is empty: a blank where this study needs it, and otherwise nothing."""
        stage, _, name = path.partition(".")
        field = STAGES[stage].all_fields[name]
        if text := self.shown(field, self.get(path)):
            return text
        is_needed = field.needs > 0 or (path in _GAPS and self.holds(_GAPS[path].applies))
        return self.blank(field.label) if is_needed else ""

    def lead(self, label: Text) -> Strong:
        return Strong(self.say(Text("%(label)s: ", label=label)))

    def labelled(self, label: Text | None, text: str) -> Iterator[Block]:
        first, *rest = [part for part in text.split("\n\n") if part.strip()] or [""]
        if first:
            is_only_a_blank = label is not None and first == self.blank(label)
            yield Paragraph(first if label is None or is_only_a_blank else (self.lead(label), first))
            yield from map(Paragraph, rest)

    def field(self, path: str, label: Text | None = None) -> Iterator[Block]:
        return self.labelled(label or board.label_of(path), self.text(path))

    def listed(self, path: str, lead_in: Text | None = None) -> Iterator[Block]:
        """Under the field's label, unless a sentence leads in."""
        entries = self.get(path) or ()
        if len(entries) > (0 if lead_in else 1):
            yield Paragraph(self.say(lead_in) if lead_in else self.lead(board.label_of(path)), leads_in=True)
            yield Items(entries, numbered=True)
        else:
            yield from self.field(path)

    def answer(self, key: str) -> str:
        """An answer word for word, a blank while it is open, and nothing where the item does not apply."""
        topic = CATALOGUE[key]
        self._answers[key] = (self._facts.answer(key) or self.blank(topic.label)) if topic.applies(self._facts) else ""
        return self._answers[key]

    def chosen(self, key: str) -> Option | None:
        """The proposed wording that the answer is, if it was taken unchanged."""
        answer = self.answer(key)
        return next((o for o in CATALOGUE[key].options if answer in map(o.wording.render, LANGUAGES)), None)

    def answers(self, *keys: str) -> Iterator[Block]:
        for key in keys:
            yield from self.labelled(CATALOGUE[key].label, self.answer(key))

    def other_answers(self, *, alone: bool) -> Iterator[Block]:
        """The section's items that have not been placed yet, so that no answer is lost.

        One that is `alone` under its heading needs no label.
        """
        keys = [key for key, topic in CATALOGUE.items() if topic.section == self._section and key not in self._answers]
        given = [key for key in keys if self.answer(key)]
        return self.labelled(None, self.answer(given[0])) if alone and len(given) == 1 else self.answers(*given)
