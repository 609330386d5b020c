"""Reasons to look again at a size that was computed. Results store the code, so each reader gets their language."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from core.text import Text
from protocol_agent.domain.sample_size.inputs import Values


class Caution(StrEnum):
    LOW_POWER = "low_power"
    HIGH_ALPHA = "high_alpha"
    HIGH_DROPOUT = "high_dropout"
    UNEVEN_ALLOCATION = "uneven_allocation"
    SMALL_CELLS = "small_cells"
    SMALLEST_SIZE = "smallest_size"
    EXTREME_HAZARD_RATIO = "extreme_hazard_ratio"
    UNEQUAL_LOGRANK = "unequal_logrank"
    INTERVAL_AT_BOUND = "interval_at_bound"
    FEW_CLUSTERS = "few_clusters"
    OVERALL_TEST_ONLY = "overall_test_only"

    @property
    def message(self) -> Text:
        return _MESSAGES[self]


_MESSAGES = {
    Caution.LOW_POWER: Text("Power is below 0.8, so the study may well miss a real effect."),
    Caution.HIGH_ALPHA: Text(
        "The significance level (alpha) is above 0.025 one-sided, or 0.05 two-sided, the usual limit for a "
        "confirmatory test."
    ),
    Caution.HIGH_DROPOUT: Text(
        "Dropout is above 20%%. Enrolling more subjects restores power but does not remove bias."
    ),
    Caution.UNEVEN_ALLOCATION: Text("Allocation is beyond 4:1, where enlarging the larger group adds little power."),
    Caution.SMALL_CELLS: Text(
        "An expected cell count is below 5, so the normal approximation is poor. An exact method is advisable."
    ),
    Caution.SMALLEST_SIZE: Text(
        "The smallest size that the method allows is already enough. Check the assumptions and their units."
    ),
    Caution.EXTREME_HAZARD_RATIO: Text(
        "The hazard ratio (hr) is outside 0.5 to 2, where Schoenfeld's approximation weakens. Confirm the power by "
        "simulation."
    ),
    Caution.UNEQUAL_LOGRANK: Text(
        "Allocation (ratio) is unequal, where Schoenfeld's approximation weakens. Confirm the power by simulation."
    ),
    Caution.INTERVAL_AT_BOUND: Text(
        "An estimate plus or minus the precision reaches 0 or 1, so the normal approximation is poor. An exact method "
        "is advisable."
    ),
    Caution.FEW_CLUSTERS: Text(
        "There are fewer than 15 clusters in each arm. The design effect ignores the lost degrees of freedom and "
        "unequal cluster sizes, so at least one more cluster in each arm is advisable."
    ),
    Caution.OVERALL_TEST_ONLY: Text(
        "This size powers the overall test only. For claims about pairs of arms, use two independent means "
        "(two-means) with alpha divided by the number of comparisons."
    ),
}


def those_that_apply(conditions: Mapping[Caution, bool]) -> list[Caution]:
    return [caution for caution, holds in conditions.items() if holds]


def about_inputs(values: Values) -> list[Caution]:
    """A design that does not take `sides` judges its own significance level."""
    allocation = values.get("ratio", values.get("controls-per-case", 1))
    return those_that_apply(
        {
            Caution.LOW_POWER: values.get("power", 1) < 0.8,
            Caution.HIGH_ALPHA: "sides" in values and values["alpha"] / values["sides"] > 0.025,
            Caution.HIGH_DROPOUT: values["dropout"] > 0.2,
            Caution.UNEVEN_ALLOCATION: not 1 / 4 <= allocation <= 4,
        }
    )


def about_cells(rows: Iterable[tuple[float, float]]) -> list[Caution]:
    """Each row is a number of subjects and the proportion of them expected to have the outcome."""
    return [Caution.SMALL_CELLS] if any(size * min(p, 1 - p) < 5 - 1e-9 for size, p in rows) else []
