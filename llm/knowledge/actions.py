"""A workspace of None stands for the shared library."""

from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from django.utils import timezone

from core import jobs
from core.audit import Access, Actor, Change, action, require
from core.errors import ConflictError
from core.models import Job, Workspace
from core.roles import Permission
from core.text import Text
from llm.embeddings import Matrix
from llm.endpoint import Endpoint
from llm.knowledge import selectors
from llm.knowledge.passages import tidy
from llm.knowledge.readers.files import File, Reading
from llm.models import Document, Original, StoredPassage, Vectors

READ_JOB, EMBED_JOB = "knowledge.read", "knowledge.embed"
MAX_DOCUMENTS = 200


def require_keeper(by: Actor, workspace: Workspace | None) -> None:
    require(by, Permission.KEEP_DOCUMENTS if workspace else Access.ADMINISTRATOR, workspace)


@action("document.add", Text("Added a document"), needs=Access.ANY_USER)
def add_document(
    workspace: Workspace | None, /, *, by: Actor, file: File, doc_type: str, title: str = ""
) -> Change[Document]:
    require_keeper(by, workspace)
    digest = sha256(file.content).hexdigest()
    there = Document.objects.filter(workspace=workspace)
    if same := there.filter(digest=digest).exclude(state=Document.State.FAILED).first():
        reason = Text("This file is already here, as “%(title)s”.", title=same.title)
        raise ConflictError(reason, code="duplicate", document=same.pk)
    if there.count() >= MAX_DOCUMENTS:
        reason = Text("There are already %(count)s documents here. Remove one first.", count=MAX_DOCUMENTS)
        raise ConflictError(reason, code="full")
    name = tidy(file.name)[-255:]
    document = Document.objects.create(
        workspace=workspace,
        title=(tidy(title) or PurePosixPath(name).stem)[:200],
        doc_type=doc_type,
        filename=name,
        size=len(file.content),
        digest=digest,
        added_by=by,
    )
    Original.objects.create(document=document, content=file.content, encoding=file.encoding)
    document.job = jobs.enqueue(READ_JOB, {"document": document.pk})
    document.save(update_fields=["job"])
    return Change(document, document, after=_audited(document))


@action("document.remove", Text("Removed a document"), needs=Access.ANY_USER)
def remove_document(workspace: Workspace | None, /, *, by: Actor, document: Document) -> Change[None]:
    require_keeper(by, workspace)
    if not _lock(document.pk, workspace=workspace):
        return Change(None)
    Document.objects.filter(pk=document.pk).delete()
    return Change(None, document, before=_audited(document))


# What follows is worked out from a file whose upload is in the audit trail, and makes no entry of its own.


@action("document.read", Text("Read a document"), needs=Access.SYSTEM_ONLY)
def store_reading(*, by: Actor, document_id: int, reading: Reading) -> Change[None]:
    if _lock(document_id, state=Document.State.READING):
        StoredPassage.objects.bulk_create(
            StoredPassage(document_id=document_id, number=number, page=part.page, heading=part.heading, text=part.text)
            for number, part in enumerate(reading.passages, 1)
        )
        Document.objects.filter(pk=document_id).update(
            state=Document.State.READY,
            pages=reading.pages,
            unread_pages=reading.unread_pages,
            passage_count=len(reading.passages),
        )
    return Change(None)


@action("document.fail", Text("Could not read a document"), needs=Access.SYSTEM_ONLY)
def fail_reading(*, by: Actor, document_id: int, reason: Text) -> Change[None]:
    unread = Document.objects.filter(pk=document_id, state=Document.State.READING)
    unread.update(state=Document.State.FAILED, problem=reason.to_json())
    return Change(None)


@action("vectors.request", Text("Asked for embeddings"), needs=Access.SYSTEM_ONLY)
def request_vectors(*, by: Actor, source: int, endpoint: Endpoint, dimensions: int | None = None) -> Change[None]:
    """`source` is a document's id, or Vectors.METHODOLOGY. Does nothing if its vectors are made or on their way."""
    there = source == Vectors.METHODOLOGY or _lock(source, state=Document.State.READY)
    if there and selectors.needs_embedding(selectors.vectors_of([source], endpoint).get(source), dimensions):
        asked = {
            "document_id": source or None,
            "model": endpoint.model,
            "fingerprint": selectors.fingerprint(endpoint, source),
            "job": jobs.enqueue(EMBED_JOB, {"source": source}, lock_key=EMBED_JOB),
            "changed_at": timezone.now(),
        }
        Vectors.objects.update_or_create(pk=source, defaults=asked | {"problem": None, "dimensions": 0, "matrix": b""})
    return Change(None)


@action("vectors.store", Text("Stored embeddings"), needs=Access.SYSTEM_ONLY)
def store_vectors(*, by: Actor, job: Job, matrix: Matrix, baseline: float) -> Change[None]:
    """Changes nothing if the document was removed, or the model changed, while the job ran."""
    Vectors.objects.filter(job=job).update(
        matrix=matrix.astype("<f2").tobytes(), dimensions=matrix.shape[1], baseline=baseline, changed_at=timezone.now()
    )
    return Change(None)


@action("vectors.fail", Text("Could not make embeddings"), needs=Access.SYSTEM_ONLY)
def fail_vectors(*, by: Actor, job: Job, reason: Text) -> Change[None]:
    Vectors.objects.filter(job=job, dimensions=0).update(problem=reason.to_json(), changed_at=timezone.now())
    return Change(None)


def _lock(document_id: int, **conditions: Any) -> bool:
    """Whether the document is there. If so, nobody removes it before this action ends."""
    return Document.objects.select_for_update().filter(pk=document_id, **conditions).only("pk").first() is not None


def _audited(document: Document) -> dict[str, Any]:
    return {"file": document.filename, "title": document.title, "type": document.doc_type, "sha256": document.digest}
