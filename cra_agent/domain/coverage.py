"""Whether anything checks what the protocol requires."""

from enum import StrEnum, auto

from pydantic import BaseModel

from core.text import Text

MOST_REQUIREMENTS = 1_000
LONGEST_TEXT = 2_000


class Cover(StrEnum):
    UNCOVERED = auto()
    COVERED = auto()
    MANUAL = auto()
    NOT_COLLECTED = auto()
    DISMISSED = auto()  # kept, so that it is not found again


TITLES: dict[str, Text] = {
    Cover.UNCOVERED: Text("Uncovered"),
    Cover.COVERED: Text("Covered by a rule"),
    Cover.MANUAL: Text("Checked by hand"),
    Cover.NOT_COLLECTED: Text("Not collected"),
    Cover.DISMISSED: Text("Not a requirement"),
}
MARKS = (Cover.MANUAL, Cover.NOT_COLLECTED, Cover.DISMISSED)  # what a person can say; the others follow from the rules


class Quotes(BaseModel):
    requirements: list[str]


def cover_of(mark: str, *, has_working_rule: bool) -> Cover:
    if has_working_rule and mark != Cover.DISMISSED:
        return Cover.COVERED
    return Cover(mark or Cover.UNCOVERED)
