"""Which stage to offer next, and why. It is only ever offered."""

from dataclasses import dataclass

from core.text import Text
from protocol_agent.domain.board import CHOSEN, Board
from protocol_agent.domain.display import review_reason
from protocol_agent.domain.stages import listed


@dataclass(frozen=True)
class Suggestion:
    stage: str | None  # None once all is confirmed
    reason: Text


def suggest(board: Board) -> Suggestion:
    unsettled = [code for code in board.stages if not board.is_settled(code)]
    if not unsettled:
        return Suggestion(None, Text("All six stages are confirmed. Next, generate the document and fill its blanks."))
    if board.focus_because and board.focus in unsettled:
        if board.is_ready(board.focus):
            return _to_confirm(board, board.focus)
        if board.missing(board.focus):
            return _to_fill(board, board.focus, _why_in_focus(board))
    if ready := next(filter(board.is_ready, unsettled), None):
        return _to_confirm(board, ready)
    code = min(_talkable(board, unsettled), key=board.completeness)
    return _to_fill(board, code, Text("It is the least complete of the stages that can be discussed now."))


def largest_gap(board: Board) -> str | None:
    """The stage that lacks the most fields, among those that can be discussed."""
    gapped = _talkable(board, board.open_stages)
    return max(gapped, key=lambda code: len(board.missing(code))) if gapped else None


def next_with_gaps(board: Board, after: str) -> str | None:
    order = list(board.stages)
    start = order.index(after) + 1
    return next((code for code in order[start:] + order[:start] if has_gaps(board, code)), None)


def has_gaps(board: Board, code: str) -> bool:
    return board.entries[code].confirmed is None and bool(board.missing(code))


def _talkable(board: Board, codes: list[str]) -> list[str]:
    gapped = [code for code in codes if board.missing(code)]
    return [code for code in gapped if not board.unmet_wants(code)] or gapped


def _why_in_focus(board: Board) -> Text:
    if board.focus_because == CHOSEN:
        return Text("You chose it.")
    return Text("It follows “%(stage)s”, which was just confirmed.", stage=board.stages[board.focus_because].title)


def _to_confirm(board: Board, code: str) -> Suggestion:
    title = board.stages[code].title
    if changed := review_reason(board, code):
        reason = Text("Next: review “%(stage)s”, because of a change to %(changed)s.", stage=title, changed=changed)
    else:
        reason = Text("Next: “%(stage)s” is complete. Read it and confirm it.", stage=title)
    return Suggestion(code, reason)


def _to_fill(board: Board, code: str, why: Text) -> Suggestion:
    fields = listed(field.shortfall for field in board.missing(code))
    title = board.stages[code].title
    return Suggestion(
        code, Text("Next: “%(stage)s”. %(why)s It needs: %(fields)s.", stage=title, why=why, fields=fields)
    )
