"""How far the work on a document is, for its row on a page and in the API."""

from dataclasses import dataclass

from core.text import Text
from llm.endpoint import Endpoint
from llm.knowledge import selectors
from llm.models import Document


@dataclass(frozen=True)
class Progress:
    """`embedding` is off, waiting (for the next search), running, ready or failed."""

    embedding: str
    busy: bool = False
    done: int | None = None
    total: int | None = None
    problem: Text | None = None


def progress_of(document: Document, endpoint: Endpoint | None) -> Progress:
    """`document` comes from `selectors.documents`."""
    if document.state == Document.State.READING:
        return Progress("waiting" if endpoint else "off", True, **(document.job.progress if document.job else {}))
    if endpoint is None or document.state == Document.State.FAILED:
        return Progress("off")
    vectors = getattr(document, "vectors", None)
    if vectors is None or vectors.fingerprint != selectors.fingerprint(endpoint, document.pk):
        return Progress("waiting")
    if vectors.problem:
        return Progress("failed", problem=Text.from_json(vectors.problem))
    if selectors.is_embedding(vectors):
        return Progress("running", True, **vectors.job.progress)
    return Progress("ready" if vectors.dimensions else "waiting")
