"""Designs for a continuous outcome."""

import math

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.design import (
    LARGEST_TOTAL,
    TREATMENT_AND_CONTROL,
    Design,
    Solution,
    fewest_controls,
    two_groups,
)
from protocol_agent.domain.sample_size.distributions import smallest_size, t_test_surplus
from protocol_agent.domain.sample_size.inputs import ALPHA, DROPOUT, POSITIVE, POWER, RATIO, SIDES, Input, Values

DIFFERENCE = Input(
    "difference",
    Text("Difference in means"),
    Text("The difference worth detecting, treatment minus control, in the outcome's unit."),
)
SD = Input(
    "sd",
    Text("Standard deviation"),
    Text("Of the outcome within each group, in the same unit. Not the standard error."),
    limits=POSITIVE,
)


def _solve_two_means(values: Values) -> Solution:
    if values["difference"] == 0:
        reason = Text("%(input)s must not be 0: there would be no effect to detect.", input=DIFFERENCE.mention)
        raise InputError(reason, field=DIFFERENCE.name)
    effect, ratio = abs(values["difference"]) / values["sd"], values["ratio"]

    def surplus(controls: float) -> float:
        treated = ratio * controls
        return t_test_surplus(
            shift=effect / math.sqrt(1 / treated + 1 / controls),
            df=treated + controls - 2,
            tail=values["alpha"] / values["sides"],
            power=values["power"],
        )

    return two_groups(smallest_size(surplus, fewest_controls(ratio), LARGEST_TOTAL / (1 + ratio)), ratio)


TWO_MEANS = Design(
    name="two-means",
    title=Text("Two independent means"),
    inputs=(DIFFERENCE, SD, ALPHA, POWER, SIDES, RATIO, DROPOUT),
    group_labels=TREATMENT_AND_CONTROL,
    hypothesis=Text("The null hypothesis is that the two groups have the same mean."),
    method=lambda _values: Text("Two-sample t test with pooled variance"),
    reference="Julious 2004, Stat Med 23:1921",
    hand_check=Text(
        "A hand calculation with the normal (z) formula gives slightly fewer subjects than the t test, "
        "and other programs may round unequal groups differently."
    ),
    effect=DIFFERENCE,
    scale_effect=lambda values, times: values["difference"] * times,
    solve=_solve_two_means,
)
