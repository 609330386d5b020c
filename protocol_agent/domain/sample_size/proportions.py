"""Superiority designs for a yes-or-no outcome."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, about_cells
from protocol_agent.domain.sample_size.design import (
    CASES_AND_CONTROLS,
    ONE_GROUP,
    TREATMENT_AND_CONTROL,
    Design,
    Heading,
    Outcome,
    Solution,
    one_group,
    scaled_ratio,
    short_of_bounds,
    two_groups,
)
from protocol_agent.domain.sample_size.inputs import (
    ALPHA,
    CONTROLS_PER_CASE,
    DROPOUT,
    POSITIVE,
    POWER,
    PROPORTION,
    RATIO,
    SIDES,
    Input,
    Values,
)
from protocol_agent.domain.sample_size.score import ScoreTest, difference_variance


def proportion(name: str, label: Text, explanation: Text) -> Input:
    return Input(name, label, explanation, limits=PROPORTION, is_fraction=True)


P1 = proportion(
    "p1",
    Text("Proportion in the treatment group"),
    Text("The fraction expected to have the outcome with the treatment: 0.85 means 85%%."),
)
P0 = proportion(
    "p0",
    Text("Proportion in the control group"),
    Text("The fraction expected to have the outcome with the control: 0.7 means 70%%."),
)
CORRECTION = Input(
    "correction",
    Text("Continuity correction"),
    Text("Fleiss's correction gives a larger size, closer to what Fisher's exact test needs."),
    default="none",
    choices={"none": Text("No correction"), "fleiss": Text("Fleiss correction")},
)


def _pooled(values: Values) -> float:
    return float(values["p0"] + (values["p1"] - values["p0"]) / (1 + 1 / values["ratio"]))


def _chi_square(values: Values) -> ScoreTest:
    p1, p0, ratio, pooled = values["p1"], values["p0"], values["ratio"], _pooled(values)
    correction = (1 + 1 / ratio) / 2 if values["correction"] == "fleiss" else 0
    return ScoreTest(
        abs(p1 - p0), difference_variance(pooled, pooled, ratio), difference_variance(p1, p0, ratio), correction
    )


def _solve_chi_square(values: Values) -> Solution:
    return two_groups(_chi_square(values).size(values), values["ratio"])


def _solve_two_proportions(values: Values) -> Solution:
    P1.require_effect(values, values["p0"], "p0")
    return _solve_chi_square(values)


def _chi_square_power(values: Values, controls: float) -> float:
    return _chi_square(values).power(values, controls)


def scale_p1(values: Values, times: float) -> float:
    return short_of_bounds(values["p0"] + times * (values["p1"] - values["p0"]), values["p1"])


def small_cells(values: Values, groups: Sequence[int]) -> list[Caution]:
    treated, controls = groups
    return about_cells([(treated, values["p1"]), (controls, values["p0"]), (min(groups), _pooled(values))])


TWO_PROPORTIONS = Design(
    name="two-proportions",
    title=Text("Two independent proportions"),
    heading=Heading.PARALLEL,
    outcomes=(Outcome.BINARY,),
    inputs=(P1, P0, ALPHA, POWER, SIDES, RATIO, CORRECTION, DROPOUT),
    group_labels=TREATMENT_AND_CONTROL,
    method=Text("Pearson chi-square test"),
    reference="Fleiss, Tytun, Ury 1980, Biometrics 36:343",
    solve=_solve_two_proportions,
    achieved=_chi_square_power,
    effect=P1,
    scale_effect=scale_p1,
    cautions=small_cells,
)

EXPECTED = proportion("p1", Text("Expected proportion"), P1.help)
TARGET = proportion(
    "p0", Text("Target value"), Text("The performance goal or historical proportion to test against: 0.7 means 70%%.")
)


def _against_target(values: Values) -> ScoreTest:
    p1, p0 = values["p1"], values["p0"]
    return ScoreTest(abs(p1 - p0), p0 * (1 - p0), p1 * (1 - p1))


def _solve_one_proportion(values: Values) -> Solution:
    EXPECTED.require_effect(values, values["p0"], "p0")
    return one_group(_against_target(values).size(values))


ONE_PROPORTION = Design(
    name="one-proportion",
    title=Text("One proportion against a target value"),
    heading=Heading.SINGLE,
    outcomes=(Outcome.BINARY, Outcome.ACCURACY),
    inputs=(EXPECTED, TARGET, ALPHA, POWER, SIDES, DROPOUT),
    group_labels=ONE_GROUP,
    method=Text("Score test of one proportion"),
    reference="Fleiss, Levin, Paik 2003, Statistical Methods for Rates and Proportions, ch. 2",
    solve=_solve_one_proportion,
    achieved=lambda values, size: _against_target(values).power(values, size),
    effect=EXPECTED,
    scale_effect=scale_p1,
    cautions=lambda values, groups: about_cells([(groups[0], values["p1"]), (groups[0], values["p0"])]),
)


def _by_ratio(effect: Input, as_proportions: Callable[[Values], Values]) -> Design:
    """Two proportions, of which the first follows from the second and a ratio of risks or odds."""

    def solve(values: Values) -> Solution:
        effect.require_effect(values, 1)
        proportions = as_proportions(values)
        return replace(_solve_chi_square(proportions), derived={"p1": proportions["p1"]})

    return replace(
        TWO_PROPORTIONS,
        heading=Heading.OBSERVATIONAL,
        solve=solve,
        achieved=lambda values, size: _chi_square_power(as_proportions(values), size),
        effect=effect,
        scale_effect=scaled_ratio(effect.name),
        cautions=lambda values, groups: small_cells(as_proportions(values), groups),
    )


RR = Input("rr", Text("Relative risk"), Text("The risk in the exposed over that in the unexposed."), limits=POSITIVE)
ODDS_RATIO = Input(
    "odds-ratio", Text("Odds ratio"), Text("The odds of exposure in cases over those in controls."), limits=POSITIVE
)


def _risks(values: Values) -> Values:
    p1 = values["rr"] * values["p0"]
    if p1 >= 1 - 1e-12:
        raise RR.must_be(Text("below 1 / p0, or the risk in the exposed would reach 100%%"))
    return {**values, "p1": p1}


def _exposures(values: Values) -> Values:
    exposed = values["odds-ratio"] * values["p0"]
    return {**values, "p1": exposed / (exposed + (1 - values["p0"])), "ratio": 1 / values["controls-per-case"]}


COHORT = replace(
    _by_ratio(RR, _risks),
    name="cohort",
    title=Text("Cohort study (relative risk)"),
    inputs=(
        RR,
        proportion("p0", Text("Risk in the unexposed"), Text("Over the whole follow-up: 0.1 means 10%%.")),
        ALPHA,
        POWER,
        SIDES,
        replace(
            RATIO,
            label=Text("Exposed per unexposed subject"),
            help=Text("0.25 means one exposed subject for every four unexposed."),
        ),
        CORRECTION,
        DROPOUT,
    ),
    group_labels=(Text("Exposed"), Text("Unexposed")),
    reference="Woodward 2014, Epidemiology: Study Design and Data Analysis, ch. 8",
)
CASE_CONTROL = replace(
    _by_ratio(ODDS_RATIO, _exposures),
    name="case-control",
    title=Text("Unmatched case-control study (odds ratio)"),
    inputs=(
        ODDS_RATIO,
        proportion("p0", Text("Exposure among controls"), Text("The fraction of controls exposed: 0.3 means 30%%.")),
        ALPHA,
        POWER,
        SIDES,
        CONTROLS_PER_CASE,
        CORRECTION,
        DROPOUT,
    ),
    group_labels=CASES_AND_CONTROLS,
    reference="Schlesselman 1982, Case-Control Studies, ch. 6",
)
