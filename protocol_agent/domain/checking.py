"""What may be stored as a stage's data: the right types, within limits, and nothing that a database would refuse."""

import json
import math
import re
from typing import Any

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.fields import Data, Field, Kind
from protocol_agent.domain.sources import slot_of
from protocol_agent.domain.stages import Stage

MAX_CHARACTERS = 20_000  # of one text, in a stage or in the chat
MAX_ITEMS = 200
MAX_DEPTH = 10
MAX_STAGE_CHARACTERS = 200_000
MAX_NUMBER = 2**53  # past it, PostgreSQL and JavaScript would not give back what was sent
MAX_TOTAL = 10_000_000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def check_stage_data(stage: Stage, data: Any) -> Data:
    """Keys that the stage does not know may hold any JSON."""
    if not isinstance(data, dict):
        raise InputError(Text("“data” must be an object that holds the stage's fields."), field="data")
    _check_size(data, "data")
    for name, value in data.items():
        check_text(name, "data")
        _check_value(value, name, depth=1)
    for field in stage.all_fields.values():
        if field.name in data:
            _check_kind(field, data[field.name])
    if len(json.dumps(data, ensure_ascii=False)) > MAX_STAGE_CHARACTERS:
        raise InputError(
            Text("A stage can hold %(limit)s characters in all.", limit=MAX_STAGE_CHARACTERS), field="data"
        )
    return data


def check_text(text: str, name: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(Text("The text is longer than %(limit)s characters.", limit=MAX_CHARACTERS), field=name)
    if _UNSTORABLE.search(text):
        raise InputError(Text("The text holds a null or broken character. Remove it and try again."), field=name)


def _check_size(items: list[Any] | dict[str, Any], name: str) -> None:
    if len(items) > MAX_ITEMS:
        raise InputError(Text("“%(name)s” has more than %(limit)s items.", name=name, limit=MAX_ITEMS), field=name)


def _check_value(value: Any, name: str, depth: int) -> None:
    if isinstance(value, str):
        check_text(value, name)
    elif isinstance(value, int | float):
        if abs(value) > MAX_NUMBER or math.isnan(value):
            raise InputError(Text("“%(name)s” holds a number that is too large or not finite.", name=name), field=name)
    elif isinstance(value, list | dict):
        if depth > MAX_DEPTH:
            reason = Text("“%(name)s” is nested more than %(limit)s levels deep.", name=name, limit=MAX_DEPTH)
            raise InputError(reason, field=name)
        _check_size(value, name)
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(item, name, depth + 1)


def _check_kind(field: Field, value: Any) -> None:
    name = field.name
    if field.kind is Kind.TEXT and not isinstance(value, str):
        raise InputError(Text("“%(name)s” must be text.", name=name), field=name)
    if field.kind is Kind.LIST and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise InputError(Text("“%(name)s” must be a list of texts.", name=name), field=name)
    if field.kind is Kind.OBJECT and not isinstance(value, dict):
        raise InputError(Text("“%(name)s” must be an object.", name=name), field=name)
    if field.kind is Kind.COUNT and not (type(value) is int and 0 < value <= MAX_TOTAL):
        raise InputError(Text("The total must be a whole number from 1 to %(limit)s.", limit=MAX_TOTAL), field=name)
    if field.kind is Kind.NUMBER and not (type(value) in (int, float) and field.least <= value <= MAX_TOTAL):
        reason = Text("“%(name)s” must be a number, %(least)s or more.", name=field.label, least=field.least)
        raise InputError(reason, field=name)
    if field.kind is Kind.CHOICE and value not in list(field.choices):
        reason = Text("“%(name)s” must be one of: %(choices)s.", name=name, choices=", ".join(field.choices))
        raise InputError(reason, field=name)
    if field.kind is Kind.TABLE:
        try:
            _check_table(field, value)
        except InputError as error:
            raise InputError(error.reason, field=name) from None


def _check_table(field: Field, rows: Any) -> None:
    columns, first = {column.name: column for column in field.columns}, field.columns[0]
    if not isinstance(rows, list) or not all(isinstance(row, dict) and set(row) <= set(columns) for row in rows):
        names = ", ".join(columns)
        raise InputError(Text("“%(name)s” must be a list of objects with: %(keys)s.", name=field.name, keys=names))
    for row in rows:
        for name, cell in row.items():
            _check_kind(columns[name], cell)
        if not first.amount(row):
            raise InputError(Text("Each row needs: %(column)s.", column=first.label))
    if len({slot_of(field, row) for row in rows}) < len(rows):
        raise InputError(Text("Two rows have the same %(column)s.", column=first.label))
