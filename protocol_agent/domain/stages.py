"""The six stages: their fields, when each is complete, and which must be confirmed before which."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from typing import Any

from core.text import Text

Data = Mapping[str, Any]
NOT_APPLICABLE = Text("Not applicable")
SAMPLE_SIZE = "sample_size"
EXTERNAL = "external"  # the design of a sample size that was worked out elsewhere


class Kind(Enum):
    TEXT = auto()
    LIST = auto()  # of texts
    COUNT = auto()
    OBJECT = auto()


@dataclass(frozen=True)
class Field:
    name: str
    label: Text
    kind: Kind = Kind.TEXT
    needs: int = 0  # the characters, items or count that complete it; 0 for an optional field
    only_with: tuple[str, str] | None = None  # needed only while this other field has this value

    def is_needed(self, data: Data) -> bool:
        return self.needs > 0 and (self.only_with is None or data.get(self.only_with[0]) == self.only_with[1])

    @property
    def shortfall(self) -> Text:
        if self.needs > 1:
            return Text("%(field)s (at least %(count)s characters)", field=self.label, count=self.needs)
        return self.label

    def amount(self, data: Data) -> int:
        value = data.get(self.name)
        if not value:
            return 0
        if self.kind is Kind.TEXT:
            return visible_length(value)
        if self.kind is Kind.LIST:
            return sum(visible_length(item) > 0 for item in value)
        return max(value, 0) if self.kind is Kind.COUNT else len(value)


@dataclass(frozen=True)
class Stage:
    code: str
    title: Text
    fields: tuple[Field, ...]
    requires: tuple[str, ...] = ()  # hard: confirmed before this one can be
    wants: tuple[tuple[str, ...], ...] = ()  # soft: wanted before talking; one filled path of each group will do

    def missing(self, data: Data) -> list[Field]:
        return [field for field in self.fields if field.is_needed(data) and field.amount(data) < field.needs]

    def completeness(self, data: Data) -> int:
        """A percentage that is 100 exactly when nothing is missing."""
        needed = [field for field in self.fields if field.is_needed(data)]
        return sum(min(100 * field.amount(data) // field.needs, 100) for field in needed) // len(needed)

    def is_started(self, data: Data) -> bool:
        return any(field.amount(data) for field in self.fields)


def rests_on(stages: Mapping[str, Stage], code: str) -> list[str]:
    """The stages that one requires, and those that they require, in the board's order."""
    below = {other for required in stages[code].requires for other in (required, *rests_on(stages, required))}
    return [other for other in stages if other in below]


def listed(items: Iterable[Text]) -> Text:
    return reduce(lambda first, second: Text("%(first)s, %(second)s", first=first, second=second), items)


def titles(codes: Iterable[str]) -> Text:
    return listed(STAGES[code].title for code in codes)


def visible_length(text: str) -> int:
    """Padding and the zero-width characters that come with pasted text are no answer."""
    return len(" ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split()))


_IN_ORDER = (
    Stage("scientific_question", Text("Scientific question"), (Field("content", Text("Research question"), needs=30),)),
    Stage(
        "pico",
        Text("PICO"),
        (
            Field("population", Text("Population"), needs=1),
            Field("intervention", Text("Intervention or exposure"), needs=1),
            Field("comparison", Text("Comparison"), needs=1),
            Field("outcome", Text("Outcome"), needs=1),
        ),
        wants=(("scientific_question.content", "pico.population", "pico.intervention", "pico.outcome"),),
    ),
    Stage(
        "topic_evaluation",
        Text("Topic evaluation"),
        (
            Field("feasibility", Text("Feasibility")),
            Field("novelty", Text("Novelty")),
            Field("significance", Text("Significance")),
            Field("summary", Text("Overall assessment"), needs=1),
        ),
        requires=("pico",),
        wants=(("scientific_question.content",),),
    ),
    Stage(
        "study_design",
        Text("Study design"),
        (
            Field("study_type", Text("Study type"), needs=1),
            Field("design_features", Text("Design features"), Kind.LIST),
            Field("details", Text("Design details")),
        ),
        requires=("pico",),
        wants=(("pico.population",), ("pico.outcome", "endpoints.primary")),
    ),
    Stage(
        "endpoints",
        Text("Endpoints"),
        (
            Field("primary", Text("Primary endpoint"), Kind.LIST, needs=1),
            Field("secondary", Text("Secondary endpoints"), Kind.LIST),
            Field("safety", Text("Safety endpoints"), Kind.LIST),
            Field("confounders", Text("Confounders"), Kind.LIST),
            Field("follow_up", Text("Follow-up")),
        ),
        requires=("study_design",),
        wants=(("study_design.study_type", "study_design.design_features", "study_design.details"),),
    ),
    Stage(
        SAMPLE_SIZE,
        Text("Sample size"),
        (
            Field("design", Text("Calculation method")),
            Field("inputs", Text("Assumptions"), Kind.OBJECT),
            Field("total", Text("Total sample size"), Kind.COUNT, needs=1),
            Field("source", Text("Who worked it out, and how"), needs=1, only_with=("design", EXTERNAL)),
            Field("rationale", Text("Where the assumptions come from")),
        ),
        requires=("study_design", "endpoints"),
        wants=(("study_design.study_type",), ("endpoints.primary",)),
    ),
)
STAGES = {stage.code: stage for stage in _IN_ORDER}
FIRST_STAGE = _IN_ORDER[0].code
