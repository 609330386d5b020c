"""What a process keeps in memory to search quickly. A key names content that cannot change, so none goes stale."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache

import numpy as np

from core.models import Workspace
from llm.embeddings import Matrix
from llm.knowledge import methodology, selectors
from llm.knowledge.indexing import passage_texts
from llm.knowledge.ranking import KeywordIndex
from llm.models import Vectors


@dataclass(frozen=True)
class Source:
    """A document, or the methodology articles."""

    id: int
    doc_type: str
    passage_count: int
    added_at: datetime | None = None  # a restored database can give an id to another document


@dataclass(frozen=True)
class Shelf:
    sources: Sequence[Source]
    index: KeywordIndex


def of_documents(workspace: Workspace | None) -> Shelf:
    rows = selectors.searchable(workspace).values_list("pk", "doc_type", "passage_count", "added_at")
    return _of_sources(tuple(Source(*row) for row in rows))


@cache
def of_methodology() -> Shelf:
    texts = methodology.keyword_texts()
    return Shelf([Source(Vectors.METHODOLOGY, "other", len(texts))], KeywordIndex(texts))


@lru_cache(maxsize=32)
def _of_sources(sources: tuple[Source, ...]) -> Shelf:
    # A document removed a moment ago has no passages, and still holds its positions.
    texts = [text for source in sources for text in passage_texts(source.id) or [""] * source.passage_count]
    return Shelf(sources, KeywordIndex(texts))


@lru_cache(maxsize=512)
def matrix(source: int, changed_at: datetime, dimensions: int) -> Matrix:
    """Has no rows if the vectors were replaced a moment ago."""
    stored = Vectors.objects.filter(pk=source, changed_at=changed_at).values_list("matrix", flat=True).first()
    return np.frombuffer(stored or b"", "<f2").reshape(-1, dimensions).astype(np.float32)
