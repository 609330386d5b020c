"""Reasons to look again at a size that was computed. Results store the code, so each reader gets their language."""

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

    @property
    def message(self) -> Text:
        return _MESSAGES[self]


_MESSAGES = {
    Caution.LOW_POWER: Text("Power is below 0.8, so the study may well miss a real effect."),
    Caution.HIGH_ALPHA: Text(
        "The one-sided significance level is above 0.025, the usual limit for a confirmatory test."
    ),
    Caution.HIGH_DROPOUT: Text(
        "Dropout is above 20%%. Enrolling more subjects restores power but does not remove bias."
    ),
    Caution.UNEVEN_ALLOCATION: Text("Allocation is beyond 4:1, where enlarging the larger group adds little power."),
    Caution.SMALL_CELLS: Text(
        "An expected cell count is below 5, so the normal approximation is poor. An exact method is advisable."
    ),
    Caution.SMALLEST_SIZE: Text(
        "The power is already met with 2 subjects in the smallest group. Check the expected effect and its units."
    ),
}


def about_inputs(values: Values) -> list[Caution]:
    applies = {
        Caution.LOW_POWER: values["power"] < 0.8,
        Caution.HIGH_ALPHA: values["alpha"] / values["sides"] > 0.025,
        Caution.HIGH_DROPOUT: values["dropout"] > 0.2,
        Caution.UNEVEN_ALLOCATION: not 1 / 4 <= values["ratio"] <= 4,
    }
    return [caution for caution, holds in applies.items() if holds]
