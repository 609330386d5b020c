"""The board as a model reads it. A person's text is quoted on one line, so that it cannot pass for the prompt."""

import json

from core.text import Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.display import STATUS_TITLES, review_reason, rows
from protocol_agent.domain.sources import Origin
from protocol_agent.domain.stages import listed
from protocol_agent.domain.wording.numbers import durations_in

_PROPOSAL = Text("(your proposal, not yet accepted)")
_TIMED = ("pico.outcome", "endpoints.primary", "endpoints.follow_up")


def quoted(text: str, limit: int) -> str:
    return json.dumps(text if len(text) <= limit else text[:limit] + "…", ensure_ascii=False)


def stage_lines(board: Board, code: str, limit: int, *, with_gaps: bool = True) -> list[str]:
    """The draft, which is the newest word. `limit` is in characters, for each field."""
    stage, entry, language = board.stages[code], board.entries[code], board.language
    lines = [f"- {stage.title.render(language)} ({STATUS_TITLES[board.status(code)].render(language)})"]
    for row in rows(stage, entry.draft, language):
        if row.name in stage.all_fields:
            origins = {entry.sources[slot].origin for slot, _ in row.values if slot in entry.sources}
            is_proposal = origins == {Origin.ASSISTANT} and entry.confirmed is None
            mark = f" {_PROPOSAL.render(language)}" if is_proposal else ""
            lines.append(f"  - {row.label.render(language)}: {quoted('; '.join(row.words), limit)}{mark}")
    remarks = []
    if entry.has_unconfirmed_changes:
        remarks.append(Text("This is a revision, which is not confirmed yet."))
    if changed := review_reason(board, code):
        remarks.append(Text("Changed since it was confirmed: %(stages)s.", stages=changed))
    if with_gaps and stage.is_started(entry.draft) and (missing := board.missing(code)):
        remarks.append(Text("Still missing: %(fields)s.", fields=listed(field.shortfall for field in missing)))
    return lines + [f"  - {remark.render(language)}" for remark in remarks]


def settled_time_point(board: Board) -> tuple[str, str] | None:
    """The path and words of the outcome's time point, under whichever stage it was given."""
    for path in reversed(_TIMED):
        value = board.value(path) or ""
        if lengths := durations_in("; ".join(value) if isinstance(value, list) else value):
            return path, lengths[-1].words
    return None
