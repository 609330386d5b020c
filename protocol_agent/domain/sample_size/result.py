"""A computed sample size, and the JSON in which it is printed and stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Values


@dataclass(frozen=True)
class Scenario:
    """The size, after dropout, if one input had another value. `effect` is weaker, expected or stronger."""

    effect: str
    input: str
    value: float
    groups: tuple[int, ...]

    @property
    def total(self) -> int:
        return sum(self.groups)


@dataclass(frozen=True)
class Result:
    design: str
    inputs: Values
    groups: tuple[int, ...]
    groups_before_dropout: tuple[int, ...]
    sensitivity: tuple[Scenario, ...]
    warnings: tuple[Caution, ...]
    reference: str
    software: str

    @property
    def total(self) -> int:
        return sum(self.groups)

    @property
    def total_before_dropout(self) -> int:
        return sum(self.groups_before_dropout)

    @property
    def method(self) -> Text:
        return DESIGNS[self.design].method(self.inputs)

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "design": self.design,
            "inputs": dict(self.inputs),
            "groups": list(self.groups),
            "total": self.total,
            "groups_before_dropout": list(self.groups_before_dropout),
            "total_before_dropout": self.total_before_dropout,
            "method": self.method.render(language),
            "reference": self.reference,
            "sensitivity": [
                {"effect": s.effect, "input": s.input, "value": s.value, "groups": list(s.groups), "total": s.total}
                for s in self.sensitivity
            ],
            "warnings": [{"code": w.value, "message": w.message.render(language)} for w in self.warnings],
            "software": self.software,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The numbers as they were stored. Nothing is computed again."""
        return cls(
            design=stored["design"],
            inputs=dict(stored["inputs"]),
            groups=tuple(stored["groups"]),
            groups_before_dropout=tuple(stored["groups_before_dropout"]),
            sensitivity=tuple(
                Scenario(s["effect"], s["input"], s["value"], tuple(s["groups"])) for s in stored["sensitivity"]
            ),
            warnings=tuple(Caution(warning["code"]) for warning in stored["warnings"]),
            reference=stored["reference"],
            software=stored["software"],
        )
