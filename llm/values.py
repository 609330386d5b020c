"""Text and JSON from a model, made fit for a database."""

import json
from collections.abc import Callable
from typing import Any


def storable(text: str) -> str:
    """Drops NUL and lone surrogates, and joins a surrogate pair that arrived in two pieces."""
    return text.replace("\0", "").encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return value


def parse_object(text: str) -> dict[str, Any] | None:
    try:
        value = map_strings(json.loads(text, strict=False), storable)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
