"""The board as its templates read it."""

from typing import Any

from django.utils.functional import SimpleLazyObject

from core.language import reader_language
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.display import STATUS_TITLES, review_reason, rows
from protocol_agent.domain.fields import Data
from protocol_agent.domain.focus import suggest
from protocol_agent.domain.history import differences
from protocol_agent.domain.sources import slots
from protocol_agent.domain.stage_data import stored_result
from protocol_agent.domain.stages import SAMPLE_SIZE, listed
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.review import summary
from protocol_agent.views.sample_size import result_context

_TONES = {Status.IN_PROGRESS: "info", Status.COMPLETED: "good", Status.NEEDS_REVIEW: "warning"}


def board_context(protocol: Protocol) -> dict[str, Any]:
    board = selectors.board(protocol)
    confirmations = {state.stage: state for state in selectors.confirmed_states(protocol)}
    cards = {code: _card(board, code) | {"confirmation": confirmations.get(code)} for code in board.stages}
    suggestion = suggest(board)
    return {
        "workspace": protocol,
        "board": board,
        "cards": cards,
        "settled": len(cards) - len(board.open_stages),
        "review": SimpleLazyObject(lambda: summary(protocol)),  # a single stage is drawn without it
        "suggestion": suggestion,
        "suggested": cards.get(suggestion.stage or ""),
    }


def _card(board: Board, code: str) -> dict[str, Any]:
    stage, entry, status = board.stages[code], board.entries[code], board.status(code)
    missing, blockers, language = board.missing(code), board.blockers(code), reader_language()
    return {
        "code": code,
        "number": list(board.stages).index(code) + 1,
        "title": stage.title,
        "status": status,
        "status_title": STATUS_TITLES[status],
        "tone": _TONES.get(status, "plain"),
        "completeness": board.completeness(code),
        "content": _content(board, code, entry.draft if entry.confirmed is None else entry.confirmed),
        "later_draft": entry.confirmed is not None and differences(stage, entry.confirmed, entry.draft, language),
        "alternatives": [(name, stage.all_fields[name].label, other) for name, other in entry.alternatives.items()],
        "missing": listed(field.shortfall for field in missing) if missing else None,
        "blockers": board.titles(blockers) if blockers else None,
        "review_because": review_reason(board, code),
        "is_ready": board.is_ready(code),
    }


def _content(board: Board, code: str, data: Data) -> dict[str, Any]:
    """A value keeps its quote for as long as the draft holds it."""
    stage, entry = board.stages[code], board.entries[code]
    shown, drafted = slots(stage, data), slots(stage, entry.draft)
    sources = {
        slot: source for slot, source in entry.sources.items() if slot in shown and shown[slot] == drafted.get(slot)
    }
    result = stored_result(data) if code == SAMPLE_SIZE else None
    return {
        "rows": [
            {
                "label": row.label,
                "values": [{"words": words, "source": sources.get(slot)} for slot, words in row.values],
            }
            for row in rows(stage, data, reader_language())
            if not (result and row.name == "total")
        ],
        "result": result and result_context(result),
    }
