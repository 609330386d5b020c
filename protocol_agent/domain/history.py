"""What differs between two confirmed versions of a stage."""

from dataclasses import dataclass

from core.text import Text
from protocol_agent.domain.display import rows
from protocol_agent.domain.fields import Data
from protocol_agent.domain.stages import Stage


@dataclass(frozen=True)
class Difference:
    name: str
    label: Text
    removed: list[str]
    added: list[str]


def differences(stage: Stage, old: Data, new: Data, language: str) -> list[Difference]:
    before, after = ({row.name: row for row in rows(stage, data, language)} for data in (old, new))
    found = []
    for name, row in (after | before).items():
        was, now = (side[name].words if name in side else [] for side in (before, after))
        if was != now:
            kept = set() if sorted(was) == sorted(now) else set(was) & set(now)  # a new order shows whole
            found.append(Difference(name, row.label, *([w for w in side if w not in kept] for side in (was, now))))
    return found
