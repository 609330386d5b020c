"""How far a protocol covers its guideline. Filled means that someone supplied it, not that it is good."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from core.text import Text
from protocol_agent.document import guidelines, todo
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import has_blank
from protocol_agent.document.outline import outline
from protocol_agent.document.topics import board


class Status(StrEnum):
    FILLED = "filled"
    PARTIAL = "partial"
    BLANK = "blank"
    NOT_APPLICABLE = "not_applicable"

    @property
    def label(self) -> Text:
        return _LABELS[self]


_LABELS = {
    Status.FILLED: Text("Filled in"),
    Status.PARTIAL: Text("Partly filled in"),
    Status.BLANK: Text("Not filled in"),
    Status.NOT_APPLICABLE: Text("Not applicable"),
}


@dataclass(frozen=True)
class Coverage:
    """`section` is an outline code, "cover", or empty where the item does not apply; `place` is how a reader finds it.

    `missing` holds the keys of the open to-do items.
    """

    guideline: str
    number: str
    topic: Text
    section: str
    place: str
    status: Status
    missing: tuple[str, ...]


def coverage(facts: Facts, prose: Mapping[str, str] | None = None) -> list[Coverage]:
    """Prose fills no item, since it may hold no fact of its own; a blank left in it keeps the item partial."""
    guideline = guidelines.for_study(facts)
    places = {"cover": facts.say(Text("Cover page"))} | {section.code: section.name for section in outline(facts)}
    settled = {topic.key: False for topic in board.TOPICS if topic.applies(facts)}
    settled |= {item.key: item.is_answered and not facts.is_in_review(item.stage) for item in todo.items(facts)}
    unfinished = [
        places[code].split()[0] + "." for code, text in (prose or {}).items() if code in places and has_blank(text)
    ]
    rows = []
    for item in guideline.requirements:
        needs = [key for key in item.needs if key in settled]
        missing = tuple(key for key in needs if not settled[key])
        section = item.section if needs else ""
        place = places.get(section, "")
        if not needs:
            status = Status.NOT_APPLICABLE
        elif len(missing) == len(needs):
            status = Status.BLANK
        elif missing or any(number.startswith(place.split()[0] + ".") for number in unfinished):
            status = Status.PARTIAL
        else:
            status = Status.FILLED
        rows.append(Coverage(guideline.name, item.number, item.topic, section, place, status, missing))
    return rows
