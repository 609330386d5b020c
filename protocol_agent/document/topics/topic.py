"""How the catalogue of the to-do list is written."""

from dataclasses import dataclass
from typing import Literal

from core.text import Text
from protocol_agent.document.conditions import Condition, always

ItemKind = Literal["ask", "blank", "board"]


@dataclass(frozen=True)
class Option:
    """`plain` is the same commitment as the consent form puts it to the participant."""

    wording: Text
    applies: Condition = always
    plain: Text | None = None


@dataclass(frozen=True)
class Topic:
    key: str
    kind: ItemKind
    section: str
    label: Text
    question: Text
    options: tuple[Option, ...] = ()
    applies: Condition = always


def ask(
    key: str, section: str, label: Text, question: Text, *options: Text | Option, when: Condition = always
) -> Topic:
    """A study decision. Each option is a whole wording, which enters the protocol only once a person chooses it."""
    wordings = tuple(option if isinstance(option, Option) else Option(option) for option in options)
    return Topic(key, "ask", section, label, question, wordings, when)


def fact(key: str, section: str, label: Text, question: Text, *, when: Condition = always) -> Topic:
    """A fact about the world, for which nothing may be proposed."""
    return Topic(key, "blank", section, label, question, (), when)
