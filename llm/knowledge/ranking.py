"""Which passages answer a query, best first. A passage is known here by its position."""

import logging
from collections.abc import Sequence

import bm25s
import numpy as np

from llm.knowledge import words

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG


class KeywordIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._bm25 = bm25s.BM25(k1=1.2, b=0.5)
        self._bm25.index([words.passage_terms(text) or ["."] for text in texts], show_progress=False)

    def ranked(self, query: str) -> list[int]:
        weights = words.query_terms(query)
        if not weights:
            return []
        shares = np.array(list(weights.values()))
        by_term = np.array([self._bm25.get_scores([term]) for term in weights])
        matched, scores = shares @ (by_term > 0), shares @ by_term
        enough = matched >= min(2.5, 0.4 * shares.sum())
        return [int(position) for position in np.argsort(-scores, kind="stable") if enough[position]]
