"""Every design that has a method here. The command line, the API, the form and the chat's tool are built from it."""

from core.text import Text
from protocol_agent.domain.sample_size import clusters, estimation, margins, means, proportions, roc, simon, survival
from protocol_agent.domain.sample_size.design import Design

DESIGNS: dict[str, Design] = {
    design.name: design
    for design in (
        means.TWO_MEANS,
        proportions.TWO_PROPORTIONS,
        means.ANOVA,
        survival.LOGRANK,
        survival.LOGRANK_ACCRUAL,
        margins.NON_INFERIORITY_MEANS,
        margins.NON_INFERIORITY_PROPORTIONS,
        margins.EQUIVALENCE_MEANS,
        margins.EQUIVALENCE_PROPORTIONS,
        means.ONE_MEAN,
        means.PAIRED_MEANS,
        proportions.ONE_PROPORTION,
        simon.SIMON,
        clusters.CLUSTER_MEANS,
        clusters.CLUSTER_PROPORTIONS,
        proportions.COHORT,
        proportions.CASE_CONTROL,
        estimation.PREVALENCE,
        means.CORRELATION,
        estimation.DIAGNOSTIC,
        roc.ROC_AUC,
    )
}


def by_heading() -> dict[Text, list[Design]]:
    groups: dict[Text, list[Design]] = {}
    for design in DESIGNS.values():
        groups.setdefault(design.heading, []).append(design)
    return groups
