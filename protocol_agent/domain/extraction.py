"""What a model is asked in order to file the last turns, and the form of its answer."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from llm.messages import Message
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Field, Kind
from protocol_agent.domain.grounding import ASSUMPTION, METHOD, Proposal, Said, assumptions, fileable
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.stages import SAMPLE_SIZE

TURNS = 3
TEMPERATURE = 0.1
MOST_ENTRIES = 100
VALUE_CHARACTERS = 2000
_KINDS = {Kind.TEXT: "text", Kind.LIST: "list of texts", Kind.NUMBER: "number"}


class Entry(BaseModel):
    # Every part has a default, so that one entry that lacks a part is dropped alone.
    path: str = ""
    value: str | int | float | list[Any] | dict[str, Any] | None = None
    quote: str | None = ""
    confidence: float | None = 0
    remove: bool | None = False


class Filing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    entries: list[Entry] = []

    @model_validator(mode="before")
    @classmethod
    def _without_remarks(cls, answer: Any) -> Any:
        """Other keys are harmless beside the entries. In their place, they are an answer of the wrong form."""
        return {"entries": answer["entries"]} if isinstance(answer, dict) and "entries" in answer else answer

    def proposals(self, codes: Sequence[str]) -> list[Proposal]:
        return [
            Proposal(entry.path, entry.value, entry.quote or "", entry.confidence or 0, bool(entry.remove))
            for entry in self.entries[:MOST_ENTRIES]
            if entry.path.partition(".")[0] in codes
        ]


def extraction_messages(
    turns: Sequence[Said], *, board: Board, playbook: Playbook, stage: str, codes: Sequence[str]
) -> list[Message]:
    fields = "\n".join(_described(board, codes))
    request = {
        "stage_being_discussed": stage,
        "form_now": dict(_held(board, codes)),
        "turns": [{"speaker": "doctor" if said.role == "user" else "assistant", "text": said.text} for said in turns],
    }
    return [
        Message("system", f"{playbook.prompt('extraction', board.language)}\n\n{fields}"),
        Message("user", json.dumps(request, ensure_ascii=False, indent=1)),
    ]


def _held(board: Board, codes: Sequence[str]) -> Iterator[tuple[str, Any]]:
    inputs = board.value("sample_size.inputs") if SAMPLE_SIZE in codes else None
    held = {path: board.value(path) for path in fileable(board, codes)}
    for path, value in (held | {ASSUMPTION + name: value for name, value in (inputs or {}).items()}).items():
        if value is not None:
            written = json.dumps(value, ensure_ascii=False)
            yield path, value if len(written) <= VALUE_CHARACTERS else written[:VALUE_CHARACTERS] + "…"


def _described(board: Board, codes: Sequence[str]) -> Iterator[str]:
    language = board.language
    for path, field in fileable(board, codes).items():
        if path == METHOD:
            yield f"- {path}: {field.label.render(language)} ({' | '.join(DESIGNS)})"
        else:
            hint = f" {field.hint.render(language)}" if field.kind is Kind.TABLE and field.hint else ""
            yield f"- {path}: {_typed(field, language)}{hint}"
    for name, item in assumptions().items() if SAMPLE_SIZE in codes else ():
        kind = " | ".join(map(str, item.choices)) or "number"
        yield f"- {ASSUMPTION}{name}: {item.label.render(language)} ({kind})"


def _typed(field: Field, language: str) -> str:
    columns = "; ".join(f"{column.name}: {_typed(column, language)}" for column in field.columns)
    kind = f"table, with columns {columns}" if columns else " | ".join(field.choices) or _KINDS[field.kind]
    return f"{field.label.render(language)} ({kind})"
