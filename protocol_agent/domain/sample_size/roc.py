"""The area under one ROC curve, against chance."""

import math

from core.text import Text
from protocol_agent.domain.sample_size.design import (
    CASES_AND_CONTROLS,
    Design,
    Heading,
    Outcome,
    Solution,
    short_of_bounds,
    two_groups,
)
from protocol_agent.domain.sample_size.distributions import normal_quantile
from protocol_agent.domain.sample_size.inputs import (
    ALPHA,
    CONTROLS_PER_CASE,
    DROPOUT,
    POWER,
    SIDES,
    Input,
    Limits,
    Values,
)
from protocol_agent.domain.sample_size.score import ScoreTest

AUC = Input(
    "auc",
    Text("Expected area under the curve"),
    Text("The AUC of the test being studied. Chance alone gives 0.5."),
    limits=Limits(lambda x: 0.5 < x < 1, Text("above 0.5 and below 1")),
    is_fraction=True,
)


def _against_chance(values: Values) -> ScoreTest:
    """Its size is in cases. The rounded constants are those of the published formula."""
    controls, square = values["controls-per-case"], (1.414 * normal_quantile(values["auc"])) ** 2
    variance = 0.0099 * math.exp(-square / 2) * (5 * square + 8 + (square + 8) / controls)
    return ScoreTest(values["auc"] - 0.5, 0.0792 * (1 + 1 / controls), variance)


def _solve(values: Values) -> Solution:
    controls = values["controls-per-case"]
    return two_groups(controls * _against_chance(values).size(values), 1 / controls)


ROC_AUC = Design(
    name="roc-auc",
    title=Text("Area under one ROC curve"),
    heading=Heading.ACCURACY,
    outcomes=(Outcome.ACCURACY,),
    inputs=(AUC, ALPHA, POWER, SIDES, CONTROLS_PER_CASE, DROPOUT),
    group_labels=CASES_AND_CONTROLS,
    method=Text("Test of the area against 0.5, with the binormal variance"),
    reference="Obuchowski, Lieber, Wians 2004, Clin Chem 50:1118",
    solve=_solve,
    achieved=lambda values, controls: _against_chance(values).power(values, controls / values["controls-per-case"]),
    effect=AUC,
    scale_effect=lambda values, times: short_of_bounds(0.5 + (values["auc"] - 0.5) * times, values["auc"]),
)
