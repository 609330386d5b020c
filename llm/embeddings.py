"""The embeddings protocol: what may be sent, and the vectors in an answer."""

import re

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from llm.errors import Fault, ModelError
from llm.wire import Usage

Matrix = NDArray[np.float32]
BATCH = 10  # the most that DashScope takes
MAX_DIMENSIONS = 8192
# Small models refuse more than 512 tokens. A token is seldom less than four letters or one other character.
_WITHIN_LIMIT = re.compile(r"(?:\s*+(?:[A-Za-z]{1,4}+|\S)){0,400}")


class _Item(BaseModel):
    index: int = 0
    embedding: list[float]


class Answer(BaseModel):
    data: list[_Item]
    usage: Usage | None = None

    def vectors(self, count: int) -> Matrix:
        """One row of unit length for each of the `count` texts that were sent."""
        rows = [item.embedding for item in sorted(self.data, key=lambda item: item.index)]
        if len(rows) != count or len(set(map(len, rows))) != 1 or len(rows[0]) > MAX_DIMENSIONS:
            raise ModelError(Fault.INVALID)
        matrix = np.array(rows)
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ModelError(Fault.INVALID)
        return np.asarray(matrix / lengths, np.float32)


def shortened(text: str) -> str:
    match = _WITHIN_LIMIT.match(text)
    return match[0] if match else text
