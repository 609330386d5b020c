"""A stage's values in plain words, for the board, its history and the prompts."""

import json
from dataclasses import dataclass
from typing import Any

from core.text import Text
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.fields import Data, Field, Kind
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import number_text
from protocol_agent.domain.sources import slot_of
from protocol_agent.domain.stage_data import extras, stored_result
from protocol_agent.domain.stages import EXTERNAL, SAMPLE_SIZE, Stage, listed

ELSEWHERE = Text("Worked out elsewhere")
STATUS_TITLES = {
    Status.PENDING: Text("Not started"),
    Status.IN_PROGRESS: Text("In draft"),
    Status.COMPLETED: Text("Confirmed"),
    Status.NEEDS_REVIEW: Text("Needs review"),
}


@dataclass(frozen=True)
class Row:
    name: str
    label: Text
    values: tuple[tuple[str, str], ...]  # slot and words

    @property
    def words(self) -> list[str]:
        return [words for _, words in self.values]


def rows(stage: Stage, data: Data, language: str) -> list[Row]:
    """The fields that hold something, then whatever an integration added beside them."""
    found = [Row(name, field.label, _values(field, data, language)) for name, field in stage.all_fields.items()]
    for name, value in extras(stage.code, data).items():
        words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        found.append(Row(name, Text.verbatim(name), ((name, words),)))
    return [row for row in found if row.values]


def label_of(board: Board, path: str) -> Text:
    _, _, *key = path.split(".")
    return input_label(board.entries[SAMPLE_SIZE].draft, key[0]) if key else board.field_at(path).label


def input_label(data: Data, name: str) -> Text:
    designs = [DESIGNS[data["design"]]] if data.get("design") in DESIGNS else DESIGNS.values()
    return next((item.label for each in designs for item in each.inputs if item.name == name), Text.verbatim(name))


def review_reason(board: Board, code: str) -> Text | None:
    """What changed under a confirmed stage, as in "PICO (Population)"."""
    reasons = []
    for other, names in board.entries[code].review_because.items():
        stage = board.stages[other]
        labels = [stage.all_fields[name].label for name in names if name in stage.all_fields]
        reasons.append(
            Text("%(stage)s (%(fields)s)", stage=stage.title, fields=listed(labels)) if labels else stage.title
        )
    return listed(reasons) if reasons else None


def _values(field: Field, data: Data, language: str) -> tuple[tuple[str, str], ...]:
    if field.kind is Kind.OBJECT:
        return _assumptions(field, data, language)
    if not field.amount(data):
        return ()
    value = data[field.name]
    if field.kind is Kind.LIST:
        return tuple((slot_of(field, item), item) for item in value if item.strip())
    if field.kind is Kind.TABLE:
        return tuple((slot_of(field, row), _row(field, row, language)) for row in value)
    if field.name == "design" and (value in DESIGNS or value == EXTERNAL):
        return ((field.name, (ELSEWHERE if value == EXTERNAL else DESIGNS[value].title).render(language)),)
    return ((field.name, _cell(field, value, language)),)


def _cell(field: Field, value: Any, language: str) -> str:
    if field.kind is Kind.CHOICE:
        return field.choices[value].render(language)
    if field.kind is Kind.LIST:
        return listed(map(Text.verbatim, value)).render(language)
    return value if isinstance(value, str) else number_text(value)


def _row(field: Field, row: Data, language: str) -> str:
    first, *others = field.columns
    cells = [
        Text("%(label)s: %(value)s", label=column.label, value=_cell(column, row[column.name], language))
        for column in others
        if column.amount(row)
    ]
    return " · ".join([row[first.name], *(cell.render(language) for cell in cells)])


def _assumptions(field: Field, data: Data, language: str) -> tuple[tuple[str, str], ...]:
    """With the defaults too, once they have given a result."""
    if data.get("design") == EXTERNAL:
        return ()
    result = stored_result(data)
    given = result.inputs if result else data.get(field.name, {})
    inputs = {item.name: item for item in DESIGNS[result.design].inputs} if result else {}
    shown = {name: inputs[name].show(v).render(language) if name in inputs else v for name, v in given.items()}
    return tuple(
        (slot_of(field, name), f"{input_label(data, name).render(language)} = {value}")
        for name, value in shown.items()
        if value is not None
    )
