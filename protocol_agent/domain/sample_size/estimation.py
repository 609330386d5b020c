"""Designs that estimate a proportion to a chosen precision, and test nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, about_cells, those_that_apply
from protocol_agent.domain.sample_size.design import (
    HAIR,
    ONE_GROUP,
    Design,
    Framework,
    Heading,
    Outcome,
    Solution,
    one_group,
    round_up,
    scaled,
)
from protocol_agent.domain.sample_size.distributions import normal_critical
from protocol_agent.domain.sample_size.inputs import (
    ABSENT,
    BELOW_HALF,
    DROPOUT,
    HALF_OR_MORE,
    TWO_OR_MORE,
    Input,
    Values,
)
from protocol_agent.domain.sample_size.proportions import proportion

EXPECTED_PREVALENCE = proportion(
    "prevalence", Text("Expected prevalence"), Text("The fraction of those enrolled who have the condition.")
)
PRECISION = Input(
    "precision",
    Text("Precision"),
    Text("Half the width of the confidence interval, absolute: 0.05 means ±5 percentage points."),
    limits=BELOW_HALF,
    is_fraction=True,
)
CONFIDENCE = Input(
    "confidence",
    Text("Confidence level"),
    Text("Of the two-sided interval, usually 0.95."),
    default=0.95,
    limits=HALF_OR_MORE,
    is_fraction=True,
)
POPULATION = Input(
    "population",
    Text("Population size"),
    Text("Only when sampling from a small, fixed population. Otherwise leave it out."),
    default=ABSENT,
    limits=TWO_OR_MORE,
)
SENSITIVITY = replace(
    proportion("sensitivity", Text("Expected sensitivity"), Text("Give this, the specificity, or both.")),
    default=ABSENT,
)
SPECIFICITY = replace(
    proportion("specificity", Text("Expected specificity"), Text("Give this, the sensitivity, or both.")),
    default=ABSENT,
)


def _half_width(values: Values, p: float, size: float) -> float:
    return normal_critical((1 - values["confidence"]) / 2) * math.sqrt(p * (1 - p) / size)


def _wald_size(values: Values, p: float) -> float:
    root: float = _half_width(values, p, 1) / values["precision"]
    return root * root


def _reaches_bound(values: Values, p: float) -> bool:
    return bool(values["precision"] >= min(p, 1 - p) * (1 - HAIR))


def _solve_prevalence(values: Values) -> Solution:
    if _reaches_bound(values, values["prevalence"]):
        raise PRECISION.must_be(Text("below both the prevalence and 1 minus it, or the interval would reach 0 or 1"))
    size, population = _wald_size(values, values["prevalence"]), values.get("population")
    if not population:
        return one_group(size)
    solution = one_group(population / (1 + (population - 1) / max(size, 1)))
    if round_up(solution.sizes[0]) / (1 - values["dropout"]) - HAIR > population:
        raise POPULATION.must_be(Text("at least the number to enrol. Accept a wider precision, or expect less dropout"))
    return solution


def _prevalence_precision(values: Values, size: float) -> float:
    population = values.get("population")
    unsampled = max(population - size, 0) / (population - 1) if population else 1
    return _half_width(values, values["prevalence"], size) * math.sqrt(unsampled)


PREVALENCE = Design(
    name="prevalence",
    title=Text("Prevalence survey"),
    heading=Heading.OBSERVATIONAL,
    outcomes=(Outcome.BINARY,),
    framework=Framework.ESTIMATION,
    inputs=(EXPECTED_PREVALENCE, PRECISION, CONFIDENCE, POPULATION, DROPOUT),
    group_labels=ONE_GROUP,
    method=Text("Wald confidence interval for a proportion"),
    reference="Cochran 1977, Sampling Techniques, ch. 4",
    solve=_solve_prevalence,
    achieved=_prevalence_precision,
    effect=PRECISION,
    scale_effect=scaled("precision"),
    cautions=lambda values, groups: about_cells([(groups[0], values["prevalence"])]),
)


def _measures(values: Values) -> list[tuple[float, float]]:
    """Each accuracy that is given, with the share of subjects in whom it is measured."""
    shares = {"sensitivity": values["prevalence"], "specificity": 1 - values["prevalence"]}
    return [(values[name], share) for name, share in shares.items() if name in values]


def _solve_diagnostic(values: Values) -> Solution:
    if not _measures(values):
        reason = Text("Give %(one)s, %(other)s, or both.", one=SENSITIVITY.mention, other=SPECIFICITY.mention)
        raise InputError(reason, field=SENSITIVITY.name)
    return one_group(max(_wald_size(values, p) / share for p, share in _measures(values)))


def _diagnostic_cautions(values: Values, groups: Sequence[int]) -> list[Caution]:
    at_bound = any(_reaches_bound(values, p) for p, _ in _measures(values))
    cells = about_cells((groups[0] * share, p) for p, share in _measures(values))
    return those_that_apply({Caution.INTERVAL_AT_BOUND: at_bound}) or cells


DIAGNOSTIC = replace(
    PREVALENCE,
    name="diagnostic",
    title=Text("Sensitivity and specificity"),
    heading=Heading.ACCURACY,
    outcomes=(Outcome.ACCURACY,),
    inputs=(SENSITIVITY, SPECIFICITY, EXPECTED_PREVALENCE, PRECISION, CONFIDENCE, DROPOUT),
    method=Text("Wald confidence intervals for accuracy, by Buderer's method"),
    reference="Buderer 1996, Acad Emerg Med 3:895",
    solve=_solve_diagnostic,
    achieved=lambda values, size: max(_half_width(values, p, size * share) for p, share in _measures(values)),
    cautions=_diagnostic_cautions,
)
