"""The states of a finding. `reconcile` holds what a run does to them; people confirm, waive and withdraw."""

from enum import StrEnum, auto

from core.text import Text


class FindingState(StrEnum):
    NEW = auto()
    CONFIRMED = auto()
    RESOLVED = auto()


class Resolution(StrEnum):
    CLEARED = auto()  # the data now passes
    WAIVED = auto()  # a person accepted the data as it is
    WITHDRAWN = auto()  # its rule no longer asks


OPEN = (FindingState.NEW, FindingState.CONFIRMED)

TITLES: dict[str, Text] = {
    FindingState.NEW: Text("New"),
    FindingState.CONFIRMED: Text("Confirmed as real"),
    FindingState.RESOLVED: Text("Resolved"),
    Resolution.CLEARED: Text("Corrected"),
    Resolution.WAIVED: Text("Waived"),
    Resolution.WITHDRAWN: Text("Rule withdrawn"),
}
