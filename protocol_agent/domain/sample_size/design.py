"""What every design provides, and the steps that they share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.inputs import Input, Values

LARGEST_TOTAL = 10_000_000
SMALLEST_GROUP = 2
TREATMENT_AND_CONTROL = (Text("Treatment group"), Text("Control group"))


@dataclass(frozen=True)
class Solution:
    """Group sizes before any rounding; infinite when no size within reach has the power."""

    sizes: tuple[float, ...]
    at_floor: bool = False


@dataclass(frozen=True)
class Design:
    name: str
    title: Text
    inputs: tuple[Input, ...]
    group_labels: tuple[Text, ...]
    hypothesis: Text
    method: Callable[[Values], Text]
    reference: str
    hand_check: Text  # why another formula or program may give a slightly different size
    effect: Input  # the input that the sensitivity table varies
    scale_effect: Callable[[Values, float], float]  # its value when the effect is so many times the expected one
    solve: Callable[[Values], Solution]  # refuses inputs that are valid alone but not together
    cautions: Callable[[Values, Sequence[int]], list[Caution]] = lambda _values, _groups: []


def round_up(size: float) -> int:
    # 21 / (1 - 0.3) is 30, though floating point makes it a hair more.
    return math.ceil(size - 1e-9)


def fewest_controls(ratio: float) -> float:
    return SMALLEST_GROUP / min(ratio, 1)


def two_groups(controls: float, ratio: float) -> Solution:
    floor = fewest_controls(ratio)
    size = max(controls, floor)
    return Solution((ratio * size, size), at_floor=controls <= floor)
