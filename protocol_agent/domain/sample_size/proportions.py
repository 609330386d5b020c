"""Designs for a yes-or-no outcome."""

import math
from collections.abc import Sequence

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.design import TREATMENT_AND_CONTROL, Design, Solution, two_groups
from protocol_agent.domain.sample_size.distributions import normal_quantile
from protocol_agent.domain.sample_size.inputs import ALPHA, DROPOUT, POWER, PROPORTION, RATIO, SIDES, Input, Values

P1 = Input(
    "p1",
    Text("Proportion in the treatment group"),
    Text("The fraction expected to have the outcome with the treatment: 0.85 means 85%%."),
    limits=PROPORTION,
    is_fraction=True,
)
P0 = Input(
    "p0",
    Text("Proportion in the control group"),
    Text("The fraction expected to have the outcome with the control: 0.7 means 70%%."),
    limits=PROPORTION,
    is_fraction=True,
)
CORRECTION = Input(
    "correction",
    Text("Continuity correction"),
    Text("Fleiss's correction gives a larger size, closer to what Fisher's exact test needs."),
    default="none",
    choices={"none": Text("No correction"), "fleiss": Text("Fleiss correction")},
)


def _pooled(values: Values) -> float:
    return float((values["ratio"] * values["p1"] + values["p0"]) / (values["ratio"] + 1))


def _solve_two_proportions(values: Values) -> Solution:
    p1, p0, ratio = values["p1"], values["p0"], values["ratio"]
    if p1 == p0:
        reason = Text("%(input)s must differ from p0: there would be no effect to detect.", input=P1.mention)
        raise InputError(reason, field=P1.name)
    gap, pooled = abs(p1 - p0), _pooled(values)
    z_alpha = -normal_quantile(values["alpha"] / values["sides"])
    null_spread = math.sqrt(pooled * (1 - pooled) * (1 + 1 / ratio))
    true_spread = math.sqrt(p1 * (1 - p1) / ratio + p0 * (1 - p0))
    root = (z_alpha * null_spread + normal_quantile(values["power"]) * true_spread) / gap
    if values["correction"] == "fleiss":
        root = (root + math.sqrt(root * root + 2 * (1 + 1 / ratio) / gap)) / 2
    return two_groups(root * root, ratio)


def _scale_p1(values: Values, times: float) -> float:
    p1, p0 = values["p1"], values["p0"]
    scaled = p0 + times * (p1 - p0)
    # Where a stronger effect would pass 0 or 1, go half of the remaining way.
    return float(scaled if 1e-12 < scaled < 1 - 1e-12 else (p1 + (p1 > p0)) / 2)


def _small_cells(values: Values, groups: Sequence[int]) -> list[Caution]:
    treated, controls = groups
    rows = [(treated, values["p1"]), (controls, values["p0"]), (min(groups), _pooled(values))]
    return [Caution.SMALL_CELLS] if any(size * min(p, 1 - p) < 5 - 1e-9 for size, p in rows) else []


def _method(values: Values) -> Text:
    if values["correction"] == "fleiss":
        return Text("Pearson chi-square test with Fleiss's continuity correction")
    return Text("Pearson chi-square test without continuity correction")


TWO_PROPORTIONS = Design(
    name="two-proportions",
    title=Text("Two independent proportions"),
    inputs=(P1, P0, ALPHA, POWER, SIDES, RATIO, CORRECTION, DROPOUT),
    group_labels=TREATMENT_AND_CONTROL,
    hypothesis=Text("The null hypothesis is that the outcome is equally frequent in the two groups."),
    method=_method,
    reference="Fleiss, Tytun, Ury 1980, Biometrics 36:343",
    hand_check=Text(
        "Formulas with an unpooled variance or an arcsine transformation give slightly different sizes, "
        "and other programs may round unequal groups differently."
    ),
    effect=P1,
    scale_effect=_scale_p1,
    solve=_solve_two_proportions,
    cautions=_small_cells,
)
