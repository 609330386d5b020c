"""Cluster randomised trials: the size for randomising individuals, times the design effect."""

from collections.abc import Sequence
from dataclasses import replace

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.design import Design, Heading, Solution, round_up
from protocol_agent.domain.sample_size.inputs import (
    ALPHA,
    DROPOUT,
    POWER,
    SIDES,
    TWO_OR_MORE,
    ZERO_TO_ONE,
    Input,
    Values,
)
from protocol_agent.domain.sample_size.means import TWO_MEANS
from protocol_agent.domain.sample_size.proportions import TWO_PROPORTIONS

CLUSTER_SIZE = Input(
    "cluster-size",
    Text("Cluster size"),
    Text("Subjects enrolled in each cluster, such as a ward, clinic or village."),
    limits=TWO_OR_MORE,
)
ICC = Input(
    "icc",
    Text("Intracluster correlation"),
    Text("How alike the subjects of one cluster are (ICC), from a similar study."),
    limits=ZERO_TO_ONE,
)


def _design_effect(values: Values) -> float:
    return float(1 + (values["cluster-size"] - 1) * values["icc"])


def _individually(values: Values) -> Values:
    return {**values, "ratio": 1, "correction": "none"}


def _clustered(base: Design, name: str, title: Text) -> Design:
    def solve(values: Values) -> Solution:
        solution, effect = base.solve(_individually(values)), _design_effect(values)
        sizes = tuple(size * effect for size in solution.sizes)
        return replace(solution, sizes=sizes, derived={"design_effect": effect})

    def power(values: Values, size: float) -> float:
        independent = size / _design_effect(values)
        return base.achieved(_individually(values), independent) if base.achieved and independent >= 1.99 else 0

    def cautions(values: Values, groups: Sequence[int]) -> list[Caution]:
        independent = [round_up(size / _design_effect(values)) for size in groups]
        clusters = round_up(groups[0] / (1 - values["dropout"]) / values["cluster-size"])
        return [*base.cautions(_individually(values), independent), *([Caution.FEW_CLUSTERS] if clusters < 15 else [])]

    return replace(
        base,
        name=name,
        title=title,
        heading=Heading.CLUSTER,
        inputs=(*(item for item in base.inputs if item.required), CLUSTER_SIZE, ICC, ALPHA, POWER, SIDES, DROPOUT),
        method=Text("%(method)s, inflated by the design effect", method=base.method),
        reference="Donner, Birkett, Buck 1981, Am J Epidemiol 114:906",
        solve=solve,
        achieved=power,
        cautions=cautions,
    )


CLUSTER_MEANS = _clustered(TWO_MEANS, "cluster-means", Text("Two means, randomised by cluster"))
CLUSTER_PROPORTIONS = _clustered(TWO_PROPORTIONS, "cluster-proportions", Text("Two proportions, randomised by cluster"))
