"""Joins an endpoint to the row that says how it is measured."""

from collections.abc import Iterable

from protocol_agent.domain.fields import Data
from protocol_agent.domain.wording.letters import folded


def name_key(name: str) -> str:
    """Case, width, spacing and a closing full stop do not make another name."""
    return "".join(folded(name).split()).rstrip(".。;")


def measure_of(endpoint: str, measures: Iterable[Data]) -> Data:
    return next((row for row in measures if name_key(row["endpoint"]) == name_key(endpoint)), {})
