"""A computed sample size, and the JSON in which it is printed and stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.design import Stages
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Values

# Every key that `Result.to_json` can hold, but `design` and `inputs`.
RESULT_KEYS = frozenset(
    {"groups", "total", "groups_before_dropout", "total_before_dropout", "events", "clusters", "stages", "derived"}
    | {"method", "reference", "sensitivity", "power_curve", "warnings", "software"}
)


@dataclass(frozen=True, kw_only=True)
class Size:
    """The subjects to enrol and, where the design has them, its events, clusters in each arm, or stages."""

    groups: tuple[int, ...]
    events: int | None = None
    clusters: tuple[int, ...] | None = None
    stages: Stages | None = None

    @property
    def total(self) -> int:
        return sum(self.groups)

    def size_json(self) -> dict[str, Any]:
        particular = {
            "events": self.events,
            "clusters": self.clusters and list(self.clusters),
            "stages": self.stages and asdict(self.stages),
        }
        return {"groups": list(self.groups), "total": self.total} | {k: v for k, v in particular.items() if v}


def _stored_size(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "groups": tuple(stored["groups"]),
        "events": stored.get("events"),
        "clusters": tuple(stored["clusters"]) if "clusters" in stored else None,
        "stages": Stages(**stored["stages"]) if "stages" in stored else None,
    }


@dataclass(frozen=True, kw_only=True)
class Scenario(Size):
    """The size if one input had another value. `effect` is expected, weaker or stronger, or narrower or wider."""

    effect: str
    input: str
    value: float


@dataclass(frozen=True)
class Curve:
    """`y`, power or precision, against `x`: the total enrolled or, for a two-stage design, the true response rate."""

    x: str
    y: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class Result(Size):
    design: str
    inputs: Values
    groups_before_dropout: tuple[int, ...]
    derived: Mapping[str, float]
    sensitivity: tuple[Scenario, ...]
    power_curve: Curve | None  # None in a result stored without one
    warnings: tuple[Caution, ...]
    reference: str
    software: str

    @property
    def total_before_dropout(self) -> int:
        return sum(self.groups_before_dropout)

    @property
    def method(self) -> Text:
        method = DESIGNS[self.design].method
        if self.inputs.get("correction") == "fleiss":
            return Text("%(method)s with Fleiss's continuity correction", method=method)
        if "correction" in self.inputs:
            return Text("%(method)s without continuity correction", method=method)
        return method

    def to_json(self, language: str = "en") -> dict[str, Any]:
        curve = self.power_curve
        return {
            "design": self.design,
            "inputs": dict(self.inputs),
            **self.size_json(),
            "groups_before_dropout": list(self.groups_before_dropout),
            "total_before_dropout": self.total_before_dropout,
            "derived": dict(self.derived),
            "method": self.method.render(language),
            "reference": self.reference,
            "sensitivity": [
                {"effect": s.effect, "input": s.input, "value": s.value, **s.size_json()} for s in self.sensitivity
            ],
            "power_curve": curve and {"x": curve.x, "y": curve.y, "points": [list(point) for point in curve.points]},
            "warnings": [{"code": w.value, "message": w.message.render(language)} for w in self.warnings],
            "software": self.software,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The numbers as they were stored. Nothing is computed again."""
        curve = stored.get("power_curve")
        return cls(
            design=stored["design"],
            inputs=dict(stored["inputs"]),
            **_stored_size(stored),
            groups_before_dropout=tuple(stored["groups_before_dropout"]),
            derived=dict(stored.get("derived", {})),
            sensitivity=tuple(
                Scenario(effect=s["effect"], input=s["input"], value=s["value"], **_stored_size(s))
                for s in stored["sensitivity"]
            ),
            power_curve=Curve(curve["x"], curve["y"], tuple((x, y) for x, y in curve["points"])) if curve else None,
            warnings=tuple(Caution(warning["code"]) for warning in stored["warnings"]),
            reference=stored["reference"],
            software=stored["software"],
        )
