"""The confirmed stages as pieces of a document: a value word for word, or a blank where nobody supplied one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from core.documents.blocks import Block, Heading, Highlight, Items, Line, Paragraph, Strong
from core.text import Text
from protocol_agent.domain.fields import Field
from protocol_agent.domain.stages import STAGES


@dataclass(frozen=True)
class Blank(Highlight):
    """Something that a person has still to supply. The appendix lists each by `what`."""

    what: str


@dataclass(frozen=True)
class Facts:
    language: str
    stages: Mapping[str, Mapping[str, Any]]
    needs_review: Collection[str]

    def say(self, text: Text) -> str:
        return text.render(self.language)

    def heading(self, text: Text, level: int = 1) -> Heading:
        return Heading(self.say(text), level)

    def blank(self, what: Text) -> Blank:
        return Blank(self.say(Text("[TO COMPLETE: %(what)s]", what=what)), self.say(what))

    def to_complete(self, *whats: Text) -> list[Block]:
        return [Paragraph(self.blank(what)) for what in whats]

    def lead(self, label: Text) -> Strong:
        return Strong(self.say(Text("%(label)s: ", label=label)))

    def label(self, stage: str, name: str) -> Text:
        return _field(stage, name).label

    def texts(self, stage: str, name: str) -> list[str]:
        """A field's one text, or each text of its list. Empty when it was not supplied."""
        value = self.stages.get(stage, {}).get(name) or []
        return [text for text in ([value] if isinstance(value, str) else value) if text.strip()]

    def value(self, stage: str, name: str) -> Line:
        return "\n".join(self.texts(stage, name)) or self.blank(self.label(stage, name))

    def paragraph(self, stage: str, name: str) -> Paragraph:
        return Paragraph(self.value(stage, name))

    def labelled(self, stage: str, name: str) -> Paragraph:
        texts = self.texts(stage, name)
        if not texts:
            return self.paragraph(stage, name)
        return Paragraph((self.lead(self.label(stage, name)), "\n".join(texts)))

    def items(self, stage: str, name: str) -> Block:
        texts = self.texts(stage, name)
        return Items(texts, numbered=True) if texts else self.paragraph(stage, name)

    def is_in_review(self, stage: str) -> bool:
        return stage in self.stages and stage in self.needs_review

    def review_flag(self, stage: str) -> Highlight:
        return Highlight(self.say(Text("[NEEDS REVIEW: %(stage)s]", stage=STAGES[stage].title)))

    def review_notice(self, stage: str) -> list[Block]:
        if not self.is_in_review(stage):
            return []
        reason = self.say(Text("A stage that this rests on changed after it was confirmed."))
        return [Paragraph((self.review_flag(stage), " ", reason), leads_in=True)]


def _field(stage: str, name: str) -> Field:
    return next(field for field in STAGES[stage].fields if field.name == name)
