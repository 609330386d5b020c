"""The states of a finding. `reconcile` holds what a run does to them; people confirm, close and reopen."""

from enum import StrEnum, auto

from core.text import Text


class FindingState(StrEnum):
    NEW = auto()
    CONFIRMED = auto()
    RESOLVED = auto()


class Resolution(StrEnum):
    CLEARED = auto()  # the data now passes
    WAIVED = auto()  # a person accepted the data as it is
    WITHDRAWN = auto()  # its rule no longer asks, or a person confirmed that its row or check is gone


OPEN = (FindingState.NEW, FindingState.CONFIRMED)

TITLES: dict[str, Text] = {
    FindingState.NEW: Text("New"),
    FindingState.CONFIRMED: Text("Confirmed as real"),
    FindingState.RESOLVED: Text("Resolved"),
    Resolution.CLEARED: Text("Corrected"),
    Resolution.WAIVED: Text("Waived"),
    Resolution.WITHDRAWN: Text("Withdrawn"),
}
# What a list can be filtered by, besides one state.
SELECTIONS = {"open": Text("Open"), "unchecked": Text("Not rechecked"), "all": Text("All")}
