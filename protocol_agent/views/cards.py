"""The board as its templates read it."""

import json
from dataclasses import dataclass
from typing import Any

from core.language import reader_language
from core.text import Text
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.context import STATUS_TITLES, next_step
from protocol_agent.domain.fields import Data, Kind
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stage_data import extras, stored_result
from protocol_agent.domain.stages import EXTERNAL, SAMPLE_SIZE, STAGES, listed, titles
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors

_TONES = {Status.IN_PROGRESS: "info", Status.COMPLETED: "good", Status.NEEDS_REVIEW: "warning"}


@dataclass(frozen=True)
class Row:
    label: Text
    text: str = ""
    items: tuple[str, ...] = ()


def board_context(protocol: Protocol) -> dict[str, Any]:
    board = selectors.board(protocol)
    confirmations = {state.stage: state for state in selectors.confirmations(protocol)}
    return {
        "workspace": protocol,
        "board": board,
        "cards": {code: _card(board, code) | {"confirmation": confirmations.get(code)} for code in STAGES},
        "settled": len(STAGES) - len(board.open_stages),
        "next_step": next_step(board),
    }


def result_context(result: Result) -> dict[str, Any]:
    language = reader_language()
    design = DESIGNS[result.design]
    return {
        "total": result.total,
        "groups": list(zip(design.group_labels, result.groups, strict=True)),
        "method": result.method,
        "warnings": [warning.message for warning in result.warnings],
        "sensitivity": describe.sensitivity_table(result, language),
        "justification": describe.justification(result, language),
    }


def _card(board: Board, code: str) -> dict[str, Any]:
    stage, entry, status = STAGES[code], board.entries[code], board.status(code)
    missing, blockers = stage.missing(entry.draft), board.blockers(code)
    return {
        "code": code,
        "number": list(STAGES).index(code) + 1,
        "title": stage.title,
        "status": status,
        "status_title": STATUS_TITLES[status],
        "tone": _TONES.get(status, "plain"),
        "content": _content(code, entry.draft if entry.confirmed is None else entry.confirmed),
        "later_draft": _content(code, entry.draft) if entry.has_unconfirmed_changes else None,
        "missing": listed(field.shortfall for field in missing) if missing else None,
        "blockers": titles(blockers) if blockers else None,
        "review_because": titles(entry.review_because) if entry.review_because else None,
        "is_ready": board.is_ready(code),
    }


def _content(code: str, data: Data) -> dict[str, Any]:
    result = stored_result(data) if code == SAMPLE_SIZE else None
    shown = _sample_size_in_words(data, result) if code == SAMPLE_SIZE else data
    rows = []
    for field in STAGES[code].fields:
        if field.amount(shown):
            value = shown[field.name]
            is_list = field.kind in (Kind.LIST, Kind.OBJECT)
            rows.append(Row(field.label, items=tuple(value)) if is_list else Row(field.label, str(value)))
    for name, value in extras(code, data).items():
        rows.append(
            Row(Text.verbatim(name), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        )
    return {"rows": rows, "result": result and result_context(result)}


def _sample_size_in_words(data: Data, result: Result | None) -> Data:
    language, name = reader_language(), data.get("design", "")
    if name == EXTERNAL:
        return {**data, "design": Text("Worked out elsewhere").render(language), "inputs": []}
    if name not in DESIGNS:
        return {**data, "inputs": [f"{key} = {value}" for key, value in data.get("inputs", {}).items()]}
    if result:
        assumptions = [f"{label} = {value}" for label, value in describe.inputs_table(result, language)[1:]]
    else:
        labels = {item.name: item.label.render(language) for item in DESIGNS[name].inputs}
        assumptions = [f"{labels.get(key, key)} = {value}" for key, value in data.get("inputs", {}).items()]
    return {**data, "design": DESIGNS[name].title.render(language), "inputs": assumptions, "total": 0}
