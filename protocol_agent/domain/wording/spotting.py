"""Facts that a user states plainly, in their own words."""

from dataclasses import dataclass

from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import DESIGN
from protocol_agent.domain.wording.letters import folded, pattern

_DESIGN = pattern(DESIGN)


@dataclass(frozen=True)
class Spot:
    path: str
    value: str | float
    quote: str


def spot(text: str) -> list[Spot]:
    words = [text[match.start() : match.end()] for match in _DESIGN.finditer(folded(affirmed(text)))]
    return [Spot("study_design.study_type", word, word) for word in words[-1:]]
