"""Where each value of a draft came from. A slot is one value: a field, an item of a list, a row or an assumption."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from protocol_agent.domain.fields import Data, Field, Kind
from protocol_agent.domain.stages import Stage
from protocol_agent.domain.wording.letters import folded


class Origin(StrEnum):
    HAND = auto()  # a form or the API
    USER = auto()  # a person's words in the chat
    READING = auto()  # the assistant's wording for what a person said
    ASSISTANT = auto()  # the assistant's own proposal


@dataclass(frozen=True)
class Source:
    """It outlives a value that was taken out, so that an earlier turn cannot put the value back."""

    origin: Origin
    turn: int  # the one quoted or, for a hand edit, the conversation's last at the time
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Alternative:
    """Wording from the chat that may not replace what a field holds unless a person takes it."""

    value: str
    source: Source


def key_of(text: str) -> str:
    return "".join(folded(text).split()).strip(".。;,，")


def slot_of(field: Field, member: Any) -> str:
    """`member` is an item, a row, or the name of an assumption."""
    return f"{field.name}/{key_of(member[field.columns[0].name] if field.kind is Kind.TABLE else member)}"


def slots(stage: Stage, data: Data) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, field in stage.all_fields.items():
        if not field.amount(data):
            continue
        if field.kind in (Kind.LIST, Kind.TABLE):
            found |= {slot_of(field, member): member for member in data[name]}
        elif field.kind is Kind.OBJECT:
            found |= {slot_of(field, key): value for key, value in data[name].items()}
        else:
            found[name] = data[name]
    return found


def edited_by_hand(stage: Stage, old: Data, new: Data, turn: int) -> dict[str, Source]:
    """Each slot that differs, and its whole field, so that a late result adds nothing to a list that was put right."""
    before, after = slots(stage, old), slots(stage, new)
    changed = [slot for slot in before | after if before.get(slot) != after.get(slot)]
    return dict.fromkeys([*changed, *(slot.partition("/")[0] for slot in changed)], Source(Origin.HAND, turn))
