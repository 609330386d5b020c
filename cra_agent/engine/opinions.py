"""What a soft rule asks about a row, and what comes back. The engine calls no model: its caller has the answers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.text import Text
from cra_agent.engine.outcomes import Outcome

if TYPE_CHECKING:
    from cra_agent.engine.rules import Rule


class Question(NamedTuple):
    subject: str
    values: tuple[tuple[str, str], ...]  # field and value, a choice by its label


class Opinion(NamedTuple):
    """Why there is no answer is counted over all sites, so that message must say nothing of the row."""

    outcome: Outcome
    message: Text


Opinions = Callable[["Rule", Sequence[Question]], Sequence[Opinion]]


def no_opinions(rule: "Rule", questions: Sequence[Question]) -> Sequence[Opinion]:
    reason = Text("Only a language model can judge this soft rule, and none is asked here.")
    return [Opinion(Outcome.UNKNOWN, reason)] * len(questions)
