"""What a model is told for one reply: its part, the board, the stage in focus and the recent conversation."""

import json
from collections.abc import Sequence
from typing import Any

from core.text import Text
from llm.messages import Message
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.prompts import built_in_prompt
from protocol_agent.domain.stages import STAGES, listed, titles

HISTORY_TURNS = 20
HISTORY_CHARACTERS = 12_000
VALUE_CHARACTERS = 500

STATUS_TITLES = {
    Status.PENDING: Text("Not started"),
    Status.IN_PROGRESS: Text("In draft"),
    Status.COMPLETED: Text("Confirmed"),
    Status.NEEDS_REVIEW: Text("Needs review"),
}


def reply_messages(board: Board, *, title: str, stage: str, history: Sequence[Message]) -> list[Message]:
    """`history` is oldest first and ends with the message to answer, which is always sent whole."""
    language = board.language
    summary = "\n".join(line for code in STAGES for line in _summary(board, code))
    system = "\n\n".join([built_in_prompt("role", language), built_in_prompt(stage, language), _quoted(title), summary])
    return [Message("system", system), *_alternating(_recent(history))]


def next_step(board: Board) -> Text:
    """What the board needs next: the stage in focus where it can go on, or else the first that can."""
    if not board.open_stages:
        return Text("All six stages are confirmed. Download the protocol as a Word file.")
    can_go_on = board.focus in board.open_stages and not board.blockers(board.focus)
    stage = STAGES[board.focus if can_go_on else board.open_stages[0]]
    entry = board.entries[stage.code]
    if entry.review_because:
        changed = titles(entry.review_because)
        return Text("Next: review “%(stage)s”, because of a change to %(changed)s.", stage=stage.title, changed=changed)
    if missing := stage.missing(entry.draft):
        fields = listed(field.shortfall for field in missing)
        return Text("Next: fill in “%(stage)s” on the board. It needs: %(fields)s.", stage=stage.title, fields=fields)
    return Text("Next: read “%(stage)s” on the board and confirm it.", stage=stage.title)


def _summary(board: Board, code: str) -> list[str]:
    stage, entry, language = STAGES[code], board.entries[code], board.language
    lines = [f"- {stage.title.render(language)} ({STATUS_TITLES[board.status(code)].render(language)})"]
    shown = entry.draft if entry.confirmed is None else entry.confirmed
    for field in stage.fields:
        label = field.label.render(language)
        if field.amount(shown):
            lines.append(f"  - {label}: {_quoted(shown[field.name])}")
        if field.amount(entry.draft) and entry.draft[field.name] != shown.get(field.name):
            draft = STATUS_TITLES[Status.IN_PROGRESS].render(language)
            lines.append(f"  - {label} ({draft}): {_quoted(entry.draft[field.name])}")
    if missing := stage.missing(shown):
        gaps = Text("Still missing: %(fields)s.", fields=listed(field.label for field in missing))
        lines.append(f"  - {gaps.render(language)}")
    return lines


def _quoted(value: Any) -> str:
    """On one line and in quotes, so that a person's text cannot pass for a part of the prompt."""
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, str) and len(value) > VALUE_CHARACTERS:
        value = value[:VALUE_CHARACTERS] + "…"
    return json.dumps(value, ensure_ascii=False)[: 2 * VALUE_CHARACTERS]


def _recent(history: Sequence[Message]) -> list[Message]:
    kept = list(history[-HISTORY_TURNS:])
    while len(kept) > 1 and (kept[0].role != "user" or sum(len(m.content) for m in kept) > HISTORY_CHARACTERS):
        del kept[0]
    return kept


def _alternating(history: Sequence[Message]) -> list[Message]:
    """Joins messages that got no reply to the next one: some servers refuse two in a row from one side."""
    joined: list[Message] = []
    for message in history:
        if joined and joined[-1].role == message.role:
            joined[-1] = Message(message.role, f"{joined[-1].content}\n\n{message.content}")
        else:
            joined.append(message)
    return joined
