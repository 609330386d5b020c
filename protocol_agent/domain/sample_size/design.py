"""What every design provides, and the steps that they share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.distributions import smallest_size
from protocol_agent.domain.sample_size.inputs import Input, Values

LARGEST_TOTAL = 10_000_000
SMALLEST_GROUP = 2
# 0.8 - 0.7 is 0.1 and 21 / (1 - 0.3) is 30, though floating point makes each a hair more.
HAIR = 1e-9
TREATMENT_AND_CONTROL = (Text("Treatment group"), Text("Control group"))
CASES_AND_CONTROLS = (Text("Cases"), Text("Controls"))
ONE_GROUP = (Text("Single group"),)


class Outcome(StrEnum):
    CONTINUOUS = "continuous"
    BINARY = "binary"
    TIME_TO_EVENT = "time_to_event"
    ACCURACY = "accuracy"


class Framework(StrEnum):
    SUPERIORITY = "superiority"
    NON_INFERIORITY = "non_inferiority"
    EQUIVALENCE = "equivalence"
    ESTIMATION = "estimation"


class Heading:
    """The groups of a list of designs."""

    PARALLEL = Text("Comparing parallel groups")
    MARGIN = Text("Non-inferiority and equivalence")
    SINGLE = Text("Single-arm and paired studies")
    CLUSTER = Text("Cluster randomised trials")
    OBSERVATIONAL = Text("Observational studies")
    ACCURACY = Text("Diagnostic studies")


@dataclass(frozen=True)
class Stages:
    """Stop if at most `r1` of the first `n1` patients respond; promising if more than `r` of all `n` do."""

    n1: int
    r1: int
    n: int
    r: int


@dataclass(frozen=True)
class Solution:
    """Group sizes before any rounding; infinite when no size within reach has the power."""

    sizes: tuple[float, ...]
    at_floor: bool = False
    events: float | None = None
    stages: Stages | None = None
    derived: Mapping[str, float] = field(default_factory=dict)  # steps on the way that the justification reports


@dataclass(frozen=True, kw_only=True)
class Design:
    name: str
    title: Text
    heading: Text
    outcomes: tuple[Outcome, ...]
    framework: Framework = Framework.SUPERIORITY
    inputs: tuple[Input, ...]
    group_labels: tuple[Text, ...]  # one label alone stands for any number of equal groups
    method: Text
    reference: str
    solve: Callable[[Values], Solution]  # refuses inputs that are valid alone but not together
    achieved: Callable[[Values, float], float] | None  # power, or precision, with so many analysed in the last group
    effect: Input  # the input that the sensitivity table varies
    scale_effect: Callable[[Values, float], float]  # its value when the effect is so many times the expected one
    cautions: Callable[[Values, Sequence[int]], list[Caution]] = lambda _values, _groups: []


def round_up(size: float) -> int:
    return math.ceil(size - HAIR)


def tail(values: Values) -> float:
    """The one-sided significance level."""
    return float(values["alpha"] / values.get("sides", 1))


def one_group(size: float, floor: int = SMALLEST_GROUP) -> Solution:
    return Solution((max(size, floor),), at_floor=size <= floor)


def fewest_controls(ratio: float) -> float:
    return SMALLEST_GROUP / min(ratio, 1)


def two_groups(controls: float, ratio: float) -> Solution:
    floor = fewest_controls(ratio)
    size = max(controls, floor)
    return Solution((ratio * size, size), at_floor=controls <= floor)


def size_with_power(power: Callable[[Values, float], float], values: Values, floor: float) -> float:
    return smallest_size(lambda size: power(values, size) - values["power"], floor, LARGEST_TOTAL)


def two_groups_with_power(power: Callable[[Values, float], float], values: Values) -> Solution:
    ratio = values["ratio"]
    if max(ratio, 1 / ratio) > LARGEST_TOTAL:
        return two_groups(math.inf, ratio)
    return two_groups(size_with_power(power, values, fewest_controls(ratio)), ratio)


def scaled(name: str, no_effect: float = 0) -> Callable[[Values, float], float]:
    return lambda values, times: no_effect + (values[name] - no_effect) * times


def scaled_ratio(name: str) -> Callable[[Values, float], float]:
    return lambda values, times: values[name] * values[name] ** (times - 1)


def short_of_bounds(value: float, expected: float, low: float = 0) -> float:
    """Where a stronger effect would pass `low` or 1, it goes half of the remaining way."""
    if low + 1e-12 < value < 1 - 1e-12:
        return value
    return (expected + (1 if value > expected else low)) / 2
