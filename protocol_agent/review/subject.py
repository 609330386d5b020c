"""The protocol under review: its confirmed values, each with the place where it is changed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from protocol_agent.domain.fields import Data
from protocol_agent.domain.stages import STAGES
from protocol_agent.review.points import Part, Place, digest


@dataclass(frozen=True)
class Subject:
    language: str
    stages: Mapping[str, Data]
    needs_review: Collection[str] = ()

    @property
    def basis(self) -> str:
        return digest([self.stages, sorted(self.needs_review)])

    def stage(self, code: str) -> Place:
        return Place(Part.STAGE, code, STAGES[code].title)
