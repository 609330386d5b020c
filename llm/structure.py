"""Asking for JSON that fits a schema, and reading what comes back."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from llm.messages import Message
from llm.values import parse_object

S = TypeVar("S", bound=BaseModel)
MAX_REPAIRED_CHARACTERS = 30_000  # repair takes more than linear time
FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*?)\n```", re.DOTALL | re.MULTILINE | re.IGNORECASE)


class MisfitError(Exception):
    """Its text tells the model what to mend. It may quote the reply, so it is for no log or page."""


def with_instruction(messages: Sequence[Message], instruction: str) -> list[Message]:
    """Adds to the system message, since many chat templates allow only one, at the start."""
    if messages and messages[0].role == "system":
        return [replace(messages[0], content=f"{messages[0].content}\n\n{instruction}"), *messages[1:]]
    return [Message("system", instruction), *messages]


def instruction_for(schema: type[BaseModel]) -> str:
    described = json.dumps(schema.model_json_schema(), ensure_ascii=False, separators=(",", ":"))
    return f"Answer with one JSON object and nothing else. It must be valid under this JSON Schema:\n{described}"


def response_format(schema: type[BaseModel], *, json_schema: bool) -> dict[str, Any]:
    if not json_schema:
        return {"type": "json_object"}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", schema.__name__)[:64]
    return {"type": "json_schema", "json_schema": {"name": name, "schema": schema.model_json_schema()}}


def find_object(text: str) -> dict[str, Any]:
    if (whole := parse_object(text)) is not None:
        return whole
    if fenced := FENCED.search(text):
        text = fenced[1]
    # Repair would close an object that broke off, and "dose": 12 may have been on its way to 125.
    braced = text[text.find("{") : text.rfind("}") + 1] if "{" in text else ""
    value = parse_object(braced)
    if value is None and 0 < len(braced) <= MAX_REPAIRED_CHARACTERS and text.count("{") <= text.count("}"):
        value = _repaired(braced)
    if value is None or text.lstrip().startswith("["):
        raise MisfitError("It is not one complete JSON object.")
    return value


def _repaired(text: str) -> dict[str, Any] | None:
    try:
        return parse_object(json_repair.repair_json(text))
    except (ValueError, RecursionError):
        return None


def validate(value: dict[str, Any], schema: type[S]) -> S:
    try:
        return schema.model_validate_json(json.dumps(value))
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10]]
        raise MisfitError("; ".join(faults)) from None


def correction(misfit: MisfitError) -> Message:
    return Message("user", f"That answer cannot be used. {misfit}\nAnswer again, with only the corrected JSON object.")
