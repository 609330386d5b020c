"""Finds the passages that answer a question."""

from dataclasses import dataclass
from functools import cache

from django.urls import reverse

from core.models import Workspace
from core.text import LANGUAGES
from llm.knowledge import methodology, words
from llm.knowledge.ranking import KeywordIndex

MAX_QUERY_CHARACTERS = 500


@dataclass(frozen=True)
class Hit:
    document: str
    place: str
    page: int | None
    passage: str
    url: str


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    note: str = ""


def search(
    query: str,
    *,
    workspace: Workspace | None = None,
    library: bool = True,
    doc_type: str | None = None,
    language: str | None = None,
    limit: int = 5,
) -> Found:
    if not library or doc_type not in (None, "all", "other"):
        return Found([])
    language = language or ("zh-hans" if words.has_chinese(query) else "en")
    return Found([_hits(language)[position] for position in _index().ranked(query[:MAX_QUERY_CHARACTERS])[:limit]])


@cache
def _hits(language: str) -> list[Hit]:
    return [
        Hit(a.title, s.heading, None, s.text, f"{reverse('library:article', args=[a.slug])}#passage-{s.number}")
        for a in methodology.articles(language).values()
        for s in a.sections
    ]


@cache
def _index() -> KeywordIndex:
    editions = zip(*map(_hits, LANGUAGES), strict=True)
    return KeywordIndex([". ".join(f"{hit.place}. {hit.place}. {hit.passage}" for hit in hits) for hits in editions])
