"""Which passages answer a query, best first. A passage is known here by its position."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import bm25s
import numpy as np
from numpy.typing import NDArray

from llm.knowledge import words

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG

Scores = NDArray[np.float64]
# Set on benchmarks/suites/knowledge-development.jsonl.
ENOUGH_WORDS = 2.0  # of the query's, in one passage
ENOUGH_SHARE = 0.4  # of the query's words, in one passage
FAMILIAR_SHARE = 0.4  # of the query's words, in any passage
ENOUGH_CLOSENESS = 0.3
MEANING_WEIGHT = 2.5
SHARE_OF_BEST = 0.2


class KeywordIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._bm25 = bm25s.BM25(k1=1.2, b=0.5, method="lucene")
        if texts:
            self._bm25.index([words.passage_terms(text) or ["."] for text in texts], show_progress=False)

    def scores(self, terms: Sequence[str]) -> Scores:
        return np.array(self._bm25.get_scores(list(terms)) if terms and self._size else np.zeros(self._size), float)

    def presence(self, terms: Sequence[str]) -> Scores:
        """BM25 for each term and passage without the term's rarity, so that several indexes can rank as one."""
        if not terms or not self._size:
            return np.zeros((len(terms), self._size))
        scores = np.array([self._bm25.get_scores([term]) for term in terms], float)
        return np.asarray(scores / _rarity(scores)[:, None])


@dataclass(frozen=True)
class Meaning:
    """For each passage: its cosine with the query (NaN if it has no vector), and its usual one with unrelated text."""

    cosine: Scores
    baseline: Scores


def ranked(query: str, indexes: Sequence[KeywordIndex], meaning: Meaning | None, allowed: Sequence[bool]) -> list[int]:
    """Positions run through the indexes in turn. A query that is about something else gets none."""
    terms = words.query_terms(query)
    weights = np.array(list(terms.values()))
    presence = np.hstack([index.presence(list(terms)) for index in indexes]) * allowed
    scores = (weights * _rarity(presence)) @ presence
    scores /= scores.max(initial=0) or 1
    candidates, on_topic = scores > 0, _shares_enough_words(weights, presence > 0)
    if meaning:
        # Models differ widely in the cosine that they give unrelated texts, so closeness is counted from there.
        closeness = (meaning.cosine - meaning.baseline) / np.maximum(1 - meaning.baseline, 0.01) * allowed
        close = closeness >= ENOUGH_CLOSENESS
        candidates, on_topic = candidates | close, on_topic or bool(close.any())
        # A passage that has no vector yet is taken to be as close as its keywords suggest.
        scores += MEANING_WEIGHT * np.where(np.isnan(closeness), scores / 2, closeness.clip(0))
    if not on_topic:
        return []
    candidates &= scores >= SHARE_OF_BEST * scores.max(initial=0, where=candidates)
    return [int(position) for position in np.argsort(-scores, kind="stable") if candidates[position]]


def _shares_enough_words(weights: Scores, held: NDArray[np.bool_]) -> bool:
    in_one, in_any = (weights @ held).max(initial=0), weights @ held.any(axis=1)
    return bool(in_one >= min(ENOUGH_WORDS, ENOUGH_SHARE * weights.sum()) or in_any >= FAMILIAR_SHARE * weights.sum())


def _rarity(by_term: Scores) -> Scores:
    holding = (by_term > 0).sum(axis=1)
    return np.asarray(np.log1p((by_term.shape[1] - holding + 0.5) / (holding + 0.5)))
