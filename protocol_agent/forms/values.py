"""Between a field's value and the text of its input. What cannot be read is passed on as typed, to be refused."""

import unicodedata
from contextlib import suppress
from typing import Any

from protocol_agent.domain.fields import Field, Kind, is_empty


def as_text(field: Field, value: Any) -> str:
    if value is None:
        return ""
    return "\n".join(value) if field.kind is Kind.LIST else str(value)


def as_value(field: Field, text: str) -> Any:
    text = text.replace("\r\n", "\n").strip()
    if field.kind is Kind.LIST:
        return [line.strip() for line in text.split("\n") if line.strip()]
    if field.kind in (Kind.NUMBER, Kind.COUNT):
        with suppress(ValueError):
            number = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace("_", " "))
            return int(number) if number.is_integer() else number
    return text


def without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not is_empty(value)}
