"""Finds the passages that answer a question: by keyword always, and by meaning too when an embedding server is set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.audit import SYSTEM
from core.models import Workspace
from core.text import Text
from llm import gateway
from llm import selectors as servers
from llm.endpoint import Use
from llm.errors import ModelError
from llm.knowledge import actions, links, methodology, ranking, selectors, shelves, words
from llm.knowledge.passages import BELOW, tidy
from llm.knowledge.ranking import Meaning
from llm.knowledge.shelves import Source
from llm.models import Document, StoredPassage, Vectors

MAX_QUERY_CHARACTERS = 500
NOT_EMBEDDED = Text("Search by meaning is not ready for some documents, so they were searched by keyword alone.")
STILL_READING = Text("Some documents are still being read, and were not searched.")
PARTLY_UNREAD = Text("Some documents or pages could not be read, and were not searched.")


@dataclass(frozen=True)
class Hit:
    document: str
    place: str
    page: int | None
    passage: str
    url: str


@dataclass(frozen=True)
class Found:
    """`note` says what the search could not cover, and is otherwise empty."""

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
    """Searches the workspace's documents and, with `library`, the shared ones and the methodology articles.

    The caller checks that the user is a member. `language` is that of the articles, places and note, by default the
    query's. It may call a model, so never call it from an action.
    """
    query = tidy(query[:MAX_QUERY_CHARACTERS])
    language = language or ("zh-hans" if words.has_chinese(query) else "en")
    doc_type = None if doc_type == "all" else doc_type
    owners: list[Workspace | None] = [workspace] if workspace else []
    owners += [None] if library else []
    if not query or not owners:
        return Found([])
    open_shelves = [*map(shelves.of_documents, owners), *([shelves.of_methodology()] if library else [])]
    sources = [source for shelf in open_shelves for source in shelf.sources]
    wanted = {source.id for source in sources if not doc_type or source.doc_type == doc_type}
    meaning, notes = _meaning(query, sources, wanted, workspace)
    positions = [(source.id, number) for source in sources for number in range(1, source.passage_count + 1)]
    allowed = [source_id in wanted for source_id, _ in positions]
    best = ranking.ranked(query, [shelf.index for shelf in open_shelves], meaning, allowed)[:limit]
    hits = [hit for position in best if (hit := _hit(*positions[position], language))]
    notes += sorted({note for owner in owners for note in _gaps(owner, doc_type)}, key=str)
    return Found(hits, " ".join(note.render(language) for note in notes))


def _meaning(
    query: str, sources: list[Source], wanted: set[int], workspace: Workspace | None
) -> tuple[Meaning | None, list[Text]]:
    if not wanted or not servers.is_set(Use.EMBEDDING):
        return None, []
    try:
        endpoint = servers.current_endpoint(Use.EMBEDDING)
        asked = gateway.embed_query(endpoint, query, workspace=workspace)
    except ModelError as error:
        reason = Text("Search by meaning is unavailable, so only keywords were used. %(reason)s", reason=error.reason)
        return None, [reason]
    stored = selectors.vectors_of(list(wanted), endpoint)
    cosines, baselines, complete = [], [], True
    for source in sources:
        vectors, cosine = stored.get(source.id), np.full(source.passage_count, np.nan)
        if vectors and vectors.dimensions == len(asked):
            # The articles have a row for each language, and their mean counts.
            rows = shelves.matrix(source.id, vectors.changed_at, len(asked)) @ asked
            cosine = rows.reshape(-1, source.passage_count).mean(axis=0) if len(rows) else cosine
        elif source.id in wanted:
            complete = False
            if selectors.needs_embedding(vectors, len(asked)):  # a model set by the environment is first noticed here
                actions.request_vectors(by=SYSTEM, source=source.id, endpoint=endpoint, dimensions=len(asked))
        cosines.append(cosine)
        baselines.append(np.full(source.passage_count, vectors.baseline if vectors else 0.0))
    return Meaning(np.concatenate(cosines), np.concatenate(baselines)), [] if complete else [NOT_EMBEDDED]


def _gaps(owner: Workspace | None, doc_type: str | None) -> Iterator[Text]:
    """Finding nothing must not be taken for "the protocol does not say" when part of it was never read."""
    rows = Document.objects.filter(workspace=owner, **({"doc_type": doc_type} if doc_type else {}))
    for state, unread_pages in rows.values_list("state", "unread_pages"):
        if state == Document.State.READING:
            yield STILL_READING
        elif state == Document.State.FAILED or unread_pages:
            yield PARTLY_UNREAD


def _hit(source_id: int, number: int, language: str) -> Hit | None:
    if source_id == Vectors.METHODOLOGY:
        article, section = methodology.sections(language)[number - 1]
        return Hit(article.title, section.heading, None, section.text, links.section_url(article.slug, section.number))
    found = (
        StoredPassage.objects.select_related("document__workspace").filter(document=source_id, number=number).first()
    )
    if found is None:  # removed during the search
        return None
    url = links.passage_url(found.document.workspace, source_id, number)
    return Hit(found.document.title, _place(found, language), found.page, found.text, url)


def _place(passage: StoredPassage, language: str) -> str:
    if passage.page:
        page = Text("page %(number)s", number=passage.page).render(language)
        return " · ".join(filter(None, [page, passage.heading.rpartition(BELOW)[2]]))
    nearest = BELOW.join(passage.heading.split(BELOW)[-2:])
    return nearest or Text("passage %(number)s", number=passage.number).render(language)
