"""Superiority designs for a continuous outcome."""

import math
from dataclasses import replace

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, those_that_apply
from protocol_agent.domain.sample_size.design import (
    ONE_GROUP,
    SMALLEST_GROUP,
    TREATMENT_AND_CONTROL,
    Design,
    Heading,
    Outcome,
    Solution,
    one_group,
    scaled,
    short_of_bounds,
    size_with_power,
    tail,
    two_groups_with_power,
)
from protocol_agent.domain.sample_size.distributions import f_test_power, normal_probability, t_critical, t_test_power
from protocol_agent.domain.sample_size.inputs import (
    ALPHA,
    DROPOUT,
    POSITIVE,
    POWER,
    RATIO,
    SIDES,
    TWO_OR_MORE,
    Input,
    Limits,
    Values,
)

JULIOUS = "Julious 2004, Stat Med 23:1921"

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


def two_sample_power(values: Values, controls: float, distance: float) -> float:
    """Of a t test whose null hypothesis lies `distance` from the true difference."""
    treated = values["ratio"] * controls
    shift = distance / values["sd"] / math.sqrt(1 / treated + 1 / controls)
    return t_test_power(shift=shift, df=treated + controls - 2, tail=tail(values))


def _two_means_power(values: Values, controls: float) -> float:
    return two_sample_power(values, controls, abs(values["difference"]))


def _solve_two_means(values: Values) -> Solution:
    DIFFERENCE.require_effect(values, 0)
    return two_groups_with_power(_two_means_power, values)


TWO_MEANS = Design(
    name="two-means",
    title=Text("Two independent means"),
    heading=Heading.PARALLEL,
    outcomes=(Outcome.CONTINUOUS,),
    inputs=(DIFFERENCE, SD, ALPHA, POWER, SIDES, RATIO, DROPOUT),
    group_labels=TREATMENT_AND_CONTROL,
    method=Text("Two-sample t test with pooled variance"),
    reference=JULIOUS,
    solve=_solve_two_means,
    achieved=_two_means_power,
    effect=DIFFERENCE,
    scale_effect=scaled("difference"),
)


def _one_sample_power(values: Values, size: float) -> float:
    shift = abs(values["difference"]) / values["sd"] * math.sqrt(size)
    return t_test_power(shift=shift, df=size - 1, tail=tail(values))


def _one_sample(name: str, title: Text, method: Text, difference: Input, sd: Input, label: Text) -> Design:
    def solve(values: Values) -> Solution:
        difference.require_effect(values, 0)
        return one_group(size_with_power(_one_sample_power, values, SMALLEST_GROUP))

    return replace(
        TWO_MEANS,
        name=name,
        title=title,
        heading=Heading.SINGLE,
        inputs=(difference, sd, ALPHA, POWER, SIDES, DROPOUT),
        group_labels=(label,),
        method=method,
        solve=solve,
        achieved=_one_sample_power,
        effect=difference,
    )


ONE_MEAN = _one_sample(
    "one-mean",
    Text("One mean against a reference value"),
    Text("One-sample t test"),
    Input(
        "difference",
        Text("Difference from the reference value"),
        Text("The expected mean minus the reference value, in the outcome's unit."),
    ),
    replace(SD, help=Text("Of the outcome, in the same unit. Not the standard error.")),
    *ONE_GROUP,
)
PAIRED_MEANS = _one_sample(
    "paired-means",
    Text("Paired means"),
    Text("Paired t test"),
    Input(
        "difference",
        Text("Mean difference within pairs"),
        Text("The mean change worth detecting, such as after minus before, in the outcome's unit."),
    ),
    replace(
        SD,
        label=Text("Standard deviation of the differences"),
        help=Text("Of the differences within pairs, not of the measurements themselves."),
    ),
    Text("Pairs"),
)

MOST_ARMS = 100
ARMS = Input(
    "arms",
    Text("Number of arms"),
    Text("The groups compared, the control among them. All have the same size."),
    limits=Limits(
        lambda x: TWO_OR_MORE.allow(x) and x <= MOST_ARMS, Text("a whole number from 2 to %(most)s", most=MOST_ARMS)
    ),
)
EFFECT_F = Input(
    "effect-f",
    Text("Effect size f"),
    Text("The standard deviation of the arms' means (divisor: the number of arms) over that within an arm."),
    limits=POSITIVE,
)


def _anova_power(values: Values, size: float) -> float:
    arms = values["arms"]
    shift = values["effect-f"] * math.sqrt(arms * size)
    return f_test_power(shift=shift, between=arms - 1, within=arms * (size - 1), alpha=values["alpha"])


def _solve_anova(values: Values) -> Solution:
    arm = one_group(size_with_power(_anova_power, values, SMALLEST_GROUP))
    return replace(arm, sizes=arm.sizes * values["arms"])


ANOVA = Design(
    name="anova",
    title=Text("Several independent means (one-way ANOVA)"),
    heading=Heading.PARALLEL,
    outcomes=(Outcome.CONTINUOUS,),
    inputs=(ARMS, EFFECT_F, ALPHA, POWER, DROPOUT),
    group_labels=(Text("Each arm"),),
    method=Text("F test of one-way analysis of variance"),
    reference="Cohen 1988, Statistical Power Analysis for the Behavioral Sciences, ch. 8",
    solve=_solve_anova,
    achieved=_anova_power,
    effect=EFFECT_F,
    scale_effect=scaled("effect-f"),
    cautions=lambda values, _groups: those_that_apply(
        {Caution.HIGH_ALPHA: values["alpha"] > 0.05, Caution.OVERALL_TEST_ONLY: True}
    ),
)

FEWEST_TO_CORRELATE = 4
R = Input(
    "r",
    Text("Correlation coefficient"),
    Text("The Pearson correlation worth detecting, between -1 and 1."),
    limits=Limits(lambda x: abs(x) < 1, Text("above -1 and below 1")),
)


def _correlation_power(values: Values, size: float) -> float:
    r = abs(values["r"])
    # Fisher's z of the critical r = t / sqrt(t² + df), in a form that holds when that r rounds to 1.
    critical = math.asinh(t_critical(tail(values), size - 2) / math.sqrt(size - 2))
    return normal_probability((math.atanh(r) + r / (2 * (size - 1)) - critical) * math.sqrt(size - 3))


def _solve_correlation(values: Values) -> Solution:
    R.require_effect(values, 0)
    return one_group(size_with_power(_correlation_power, values, FEWEST_TO_CORRELATE), FEWEST_TO_CORRELATE)


CORRELATION = Design(
    name="correlation",
    title=Text("Correlation of two measurements"),
    heading=Heading.OBSERVATIONAL,
    outcomes=(Outcome.CONTINUOUS,),
    inputs=(R, ALPHA, POWER, SIDES, DROPOUT),
    group_labels=ONE_GROUP,
    method=Text("Test of Pearson's correlation, by Fisher's z transformation"),
    reference="Cohen 1988, Statistical Power Analysis for the Behavioral Sciences, ch. 3 and 12",
    solve=_solve_correlation,
    achieved=_correlation_power,
    effect=R,
    scale_effect=lambda values, times: short_of_bounds(values["r"] * times, values["r"], low=-1),
)
