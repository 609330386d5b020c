"""Ordinary inputs for every design."""

from protocol_agent.domain.sample_size.compute import compute

USUAL = {
    "two-means": {"difference": 5, "sd": 10},
    "two-proportions": {"p1": 0.85, "p0": 0.7},
    "anova": {"arms": 3, "effect-f": 0.25},
    "logrank": {"hr": 0.75, "p-event": 0.5},
    "logrank-accrual": {"hr": 0.75, "median0": 14, "accrual": 18, "follow-up": 12},
    "noninferiority-means": {"margin": 4, "sd": 9},
    "noninferiority-proportions": {"p1": 0.8, "p0": 0.8, "margin": 0.1},
    "equivalence-means": {"margin": 4, "sd": 9},
    "equivalence-proportions": {"p1": 0.7, "p0": 0.7, "margin": 0.1},
    "one-mean": {"difference": 2, "sd": 10},
    "paired-means": {"difference": 3, "sd": 6},
    "one-proportion": {"p1": 0.85, "p0": 0.75},
    "simon": {"p0": 0.05, "p1": 0.25},
    "cluster-means": {"difference": 3, "sd": 10, "cluster-size": 15, "icc": 0.04},
    "cluster-proportions": {"p1": 0.4, "p0": 0.3, "cluster-size": 25, "icc": 0.02},
    "cohort": {"rr": 1.5, "p0": 0.2},
    "case-control": {"odds-ratio": 2.5, "p0": 0.25},
    "prevalence": {"prevalence": 0.25, "precision": 0.05},
    "correlation": {"r": 0.35},
    "diagnostic": {"sensitivity": 0.85, "specificity": 0.9, "prevalence": 0.3, "precision": 0.05},
    "roc-auc": {"auc": 0.75},
}


def size(design, **changes):
    """`p_event=` changes `p-event`."""
    return compute(design, USUAL[design] | {name.replace("_", "-"): value for name, value in changes.items()})
