"""Everything that a protocol's documents may state: the confirmed stages, and the answers to the to-do list."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core.text import Text
from protocol_agent.document.kinds import StudyKind, study_kind
from protocol_agent.document.stated import stated
from protocol_agent.domain.fields import Data, visible_length


@dataclass(frozen=True)
class Facts:
    """`stages` holds confirmed data alone, by stage code, as the board stores it. `answers` is by the to-do item's key.

    `needs_review` names the stages whose ground has changed since they were confirmed.
    """

    title: str
    language: str
    stages: Mapping[str, Data]
    answers: Mapping[str, str] = field(default_factory=dict)
    needs_review: Collection[str] = ()
    is_demo: bool = False

    @cached_property
    def kind(self) -> StudyKind:
        return study_kind(self.stages.get("study_design", {}))

    def get(self, path: str) -> Any:
        """The value at `stage.field`, or None where there is nothing to read. Zero is a value."""
        stage, _, name = path.partition(".")
        value = _without_gaps(self.stages.get(stage, {}).get(name))
        return None if _is_empty(value) else value

    @cached_property
    def _stated(self) -> dict[str, str]:
        return {f"study_design.{name}": value for name, value in stated(self.stages.get("study_design", {})).items()}

    def settled(self, path: str) -> Any:
        """As `get`, or else what the design's own words say."""
        value = self.get(path)
        return self._stated.get(path) if value is None else value

    def answer(self, key: str) -> str:
        """Empty while the item is open."""
        answer = self.answers.get(key, "")
        return answer.strip() if visible_length(answer) else ""

    def say(self, text: Text) -> str:
        return text.render(self.language)

    def is_in_review(self, stage: str) -> bool:
        return stage in self.stages and stage in self.needs_review


def _is_empty(value: Any) -> bool:
    return not visible_length(value) if isinstance(value, str) else value in (None, [])


def _without_gaps(value: Any) -> Any:
    """The API accepts a blank line in a list, and a blank cell in a row."""
    if isinstance(value, list):
        return [item for item in map(_without_gaps, value) if not _is_empty(item)]
    if isinstance(value, dict):
        return {name: cell for name, given in value.items() if not _is_empty(cell := _without_gaps(given))}
    return value
