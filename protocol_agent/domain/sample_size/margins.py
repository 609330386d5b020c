"""Non-inferiority and equivalence: one or two one-sided tests against a margin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, those_that_apply
from protocol_agent.domain.sample_size.design import (
    HAIR,
    Design,
    Framework,
    Heading,
    Solution,
    short_of_bounds,
    two_groups_with_power,
)
from protocol_agent.domain.sample_size.inputs import ALPHA, DROPOUT, POSITIVE, POWER, PROPORTION, RATIO, Input, Values
from protocol_agent.domain.sample_size.means import SD, TWO_MEANS, two_sample_power
from protocol_agent.domain.sample_size.proportions import P0, P1, TWO_PROPORTIONS, small_cells
from protocol_agent.domain.sample_size.score import ScoreTest, difference_variance

ONE_SIDED_ALPHA = replace(ALPHA, label=Text("One-sided significance level"))
NON_INFERIORITY_ALPHA = replace(
    ONE_SIDED_ALPHA, help=Text("0.025 corresponds to a two-sided 95%% confidence interval."), default=0.025
)
EQUIVALENCE_ALPHA = replace(
    ONE_SIDED_ALPHA, help=Text("Of each of the two tests: 0.05 corresponds to a 90%% interval, and 0.025 to 95%%.")
)
BETTER = Input(
    "better",
    Text("Direction of benefit"),
    Text("Higher is better for a cure rate, say, and lower for pain or complications."),
    default="higher",
    choices={"higher": Text("Higher is better"), "lower": Text("Lower is better")},
)
EXPECTED_DIFFERENCE = Input(
    "difference",
    Text("Expected difference in means"),
    Text("Treatment minus control, in the outcome's unit: 0 if they are thought to be alike."),
    default=0,
)
_NON_INFERIORITY_MARGIN, _EQUIVALENCE_MARGIN = Text("Non-inferiority margin"), Text("Equivalence margin")
_IN_UNITS = Input(
    "margin",
    _NON_INFERIORITY_MARGIN,
    Text("The largest difference that is clinically acceptable, as a positive number in the outcome's unit."),
    limits=POSITIVE,
)
_IN_POINTS = replace(
    _IN_UNITS,
    help=Text("The largest absolute difference that is clinically acceptable: 0.1 means 10 percentage points."),
    limits=PROPORTION,
    is_fraction=True,
)


def _farrington_manning_power(values: Values, controls: float, boundary: float) -> float:
    p1, p0, ratio = values["p1"], values["p0"], values["ratio"]
    # The likeliest control proportion on the boundary, by bisection on the sign of the likelihood's slope. The slope
    # is infinite at both ends, and the cubic's closed form loses digits for rare outcomes.
    low, high = max(0, -boundary), min(1, 1 - boundary)
    for _ in range(60):
        control = (low + high) / 2
        treated = min(control + boundary, 1)
        rises = ratio * (p1 - treated) * control * (1 - control) + (p0 - control) * treated * (1 - treated) > 0
        low, high = (control, high) if rises else (low, control)
    variances = difference_variance(treated, control, ratio), difference_variance(p1, p0, ratio)
    return ScoreTest(abs(p1 - p0 - boundary), *variances).power(values, controls)


def boundaries(values: Values) -> list[float]:
    """The differences, treatment minus control, that the study has to rule out."""
    sides = {"higher": [-1], "lower": [1], None: [-1, 1]}[values.get("better")]
    return [side * values["margin"] for side in sides]


@dataclass(frozen=True)
class _Scale:
    """What differs between means and proportions."""

    like: Design
    difference: Callable[[Values], float]
    power: Callable[[Values, float, float], float]  # of one test, against one boundary
    slack: Callable[[Values], float]  # a difference this close to the margin is at it


_MEANS = _Scale(
    TWO_MEANS,
    lambda values: values["difference"],
    lambda values, controls, boundary: two_sample_power(values, controls, abs(values["difference"] - boundary)),
    lambda values: HAIR * min(values["margin"], 1),
)
_PROPORTIONS = _Scale(
    replace(TWO_PROPORTIONS, reference="Farrington, Manning 1990, Stat Med 9:1447"),
    lambda values: values["p1"] - values["p0"],
    _farrington_manning_power,
    lambda _values: HAIR,
)


def _against_margin(scale: _Scale, framework: Framework, inputs: tuple[Input, ...]) -> Design:
    by_name = {item.name: item for item in inputs}
    margin, expected = by_name["margin"], by_name.get("difference", P1)

    def power(values: Values, controls: float) -> float:
        return max(1 - sum(1 - scale.power(values, controls, boundary) for boundary in boundaries(values)), 0)

    def solve(values: Values) -> Solution:
        difference = scale.difference(values)
        for boundary in boundaries(values):
            if (boundary - difference if boundary > 0 else difference - boundary) <= scale.slack(values):
                reason = Text(
                    "The expected difference, %(difference)s, is at or beyond the margin, so no sample size can rule "
                    "the margin out. Check %(margin)s and %(expected)s.",
                    difference=f"{difference:.6g}",
                    margin=margin.mention,
                    expected=expected.mention,
                )
                raise InputError(reason, field=margin.name)
        return two_groups_with_power(power, values)

    def scale_expected(values: Values, times: float) -> float:
        moved = float(values[expected.name] + (times - 1) * (scale.difference(values) - boundaries(values)[0]))
        return short_of_bounds(moved, values["p1"]) if expected is P1 else moved

    def scale_margin(values: Values, times: float) -> float:
        return float(values["margin"] + (times - 1) * (values["margin"] - abs(scale.difference(values))))

    def cautions(values: Values, groups: Sequence[int]) -> list[Caution]:
        cells = small_cells(values, groups) if expected is P1 else []
        return [*those_that_apply({Caution.HIGH_ALPHA: values["alpha"] > 0.025}), *cells]

    # No difference is more favourable to equivalence than 0, so there the sensitivity table varies the margin.
    is_equivalence = framework is Framework.EQUIVALENCE
    return replace(
        scale.like,
        heading=Heading.MARGIN,
        framework=framework,
        inputs=inputs,
        solve=solve,
        achieved=power,
        effect=margin if is_equivalence else expected,
        scale_effect=scale_margin if is_equivalence else scale_expected,
        cautions=cautions,
    )


_NON_INFERIORITY = (BETTER, NON_INFERIORITY_ALPHA, POWER, RATIO, DROPOUT)
_EQUIVALENCE = (EQUIVALENCE_ALPHA, POWER, RATIO, DROPOUT)

NON_INFERIORITY_MEANS = replace(
    _against_margin(_MEANS, Framework.NON_INFERIORITY, (_IN_UNITS, SD, EXPECTED_DIFFERENCE, *_NON_INFERIORITY)),
    name="noninferiority-means",
    title=Text("Non-inferiority of two means"),
    method=Text("One-sided two-sample t test against the margin"),
)
NON_INFERIORITY_PROPORTIONS = replace(
    _against_margin(_PROPORTIONS, Framework.NON_INFERIORITY, (P1, P0, _IN_POINTS, *_NON_INFERIORITY)),
    name="noninferiority-proportions",
    title=Text("Non-inferiority of two proportions"),
    method=Text("One-sided Farrington-Manning score test"),
)
EQUIVALENCE_MEANS = replace(
    _against_margin(
        _MEANS,
        Framework.EQUIVALENCE,
        (replace(_IN_UNITS, label=_EQUIVALENCE_MARGIN), SD, EXPECTED_DIFFERENCE, *_EQUIVALENCE),
    ),
    name="equivalence-means",
    title=Text("Equivalence of two means"),
    method=Text("Two one-sided t tests"),
)
EQUIVALENCE_PROPORTIONS = replace(
    _against_margin(
        _PROPORTIONS, Framework.EQUIVALENCE, (P1, P0, replace(_IN_POINTS, label=_EQUIVALENCE_MARGIN), *_EQUIVALENCE)
    ),
    name="equivalence-proportions",
    title=Text("Equivalence of two proportions"),
    method=Text("Two one-sided Farrington-Manning score tests"),
)
