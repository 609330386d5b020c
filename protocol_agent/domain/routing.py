"""Which stage a message belongs to, once its intent is known."""

from collections.abc import Iterable

from protocol_agent.domain.board import CHOSEN, Board
from protocol_agent.domain.context import Previous, Situation
from protocol_agent.domain.filing import filed_paths, with_facts
from protocol_agent.domain.focus import has_gaps, largest_gap, next_with_gaps, suggest
from protocol_agent.domain.grounding import Fact, Said, spotted
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.sources import Origin
from protocol_agent.domain.steering import Opening, is_only_steering, named_stage, opening_of

INFORMING = (Intent.PROVIDE_INFO, Intent.MULTI_STAGE_INPUT, Intent.REVISE)


def route(board: Board, said: Said, intent: Intent, previous: Previous) -> Situation:
    """Its board has the focus that the message asks for."""
    opening = opening_of(said.text) if said.number == 1 else None
    revising = intent is Intent.REVISE
    facts = spotted(said, revising=revising) if intent in INFORMING or opening is Opening.RICH else []
    foreseen = with_facts(board, facts, revising=revising)
    named = named_stage(said.text)
    if named and opening is not Opening.RICH:
        stage, because = named, CHOSEN
    elif in_hand := _in_hand(board, intent, previous):
        stage, because = in_hand, ""
    else:
        stage, because = _implied(board, foreseen, said, intent, opening), ""
    if intent in (Intent.CHAT, Intent.CONFIRM_SYNC) and board.is_settled(stage) and not is_only_steering(said.text):
        return Situation(board, stage, intent, opening, foreseen)  # a question about a finished stage reopens nothing
    return Situation(board.with_focus(stage, because), stage, intent, opening, foreseen.with_focus(stage, because))


def following(old: Board, new: Board, stage: str, facts: Iterable[Fact]) -> Board:
    """Once its stage lacks nothing, the focus follows the person, never the assistant, to the one they went on to."""
    theirs = {fact.path for fact in facts if fact.origin is not Origin.ASSISTANT}
    filed = {path.partition(".")[0] for path in filed_paths(old, new) if path in theirs}
    if new.focus != stage or has_gaps(new, stage) or len(filed) != 1 or stage in filed:
        return new
    other = filed.pop()
    return new.with_focus(other, "") if new.entries[other].confirmed is None else new


def _in_hand(board: Board, intent: Intent, previous: Previous) -> str | None:
    """The interview runs ahead of the confirmations, so its last reply says more than the focus does."""
    if not previous.asked:
        return None
    asked_in = previous.asked.partition(".")[0]
    if board.focus_because == CHOSEN and board.focus != asked_in:
        return None
    if intent is Intent.CONFIRM_SYNC and not board.is_ready(board.focus):
        finished = [code for code in previous.filed_stages if not board.missing(code) and not board.is_settled(code)]
        return next(iter(finished), None)
    return asked_in if intent in (Intent.PROVIDE_INFO, Intent.MULTI_STAGE_INPUT) and has_gaps(board, asked_in) else None


def _implied(board: Board, foreseen: Board, said: Said, intent: Intent, opening: Opening | None) -> str:
    if opening is Opening.RICH and not board.focus_because:
        return largest_gap(foreseen) or board.focus
    if intent is Intent.REVISE:
        changed = [path.partition(".")[0] for path in filed_paths(board, foreseen)]
        return board.focus if board.focus in changed or not changed else changed[0]
    if intent is Intent.CONFIRM_SYNC and not board.stages[board.focus].is_started(board.entries[board.focus].draft):
        return next((code for code in board.open_stages if board.is_ready(code)), board.focus)
    if intent is Intent.ASK_GUIDANCE and not has_gaps(board, board.focus):
        onwards = next_with_gaps(board, board.focus) if is_only_steering(said.text) else None
        return onwards or suggest(board).stage or board.focus
    return board.focus
