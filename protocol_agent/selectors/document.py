from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core.models import Job
from core.text import Text
from protocol_agent.document.export import Version
from protocol_agent.draft.differences import Difference, Part, differences
from protocol_agent.draft.edition import Content, Edition
from protocol_agent.models import DocumentVersion, Generation, Prose, Protocol, WordTemplate
from protocol_agent.selectors import review
from protocol_agent.selectors.manuscript import manuscript


@dataclass(frozen=True)
class Progress:
    """How the writing stands. It is read before the text, so that a page never takes old text for finished."""

    generation: Generation | None
    rows: dict[str, Prose]

    def state(self, code: str) -> str:
        row = self.rows.get(code) or Prose()
        if row.job:
            return "writing" if row.job.state == Job.State.RUNNING else "waiting"
        return "failed" if row.failure else "idle"

    @property
    def is_generating(self) -> bool:
        return self.generation is not None and self.generation.job_id is not None

    @property
    def is_busy(self) -> bool:
        return self.is_generating or any(row.job for row in self.rows.values())

    @property
    def total(self) -> int:
        return len(self.generation.sections) if self.generation else 0

    @property
    def done(self) -> int:
        return sum(not self.rows[code].job for code in self.generation.sections) if self.generation else 0


def progress(protocol: Protocol) -> Progress:
    generation = Generation.objects.filter(protocol=protocol).first()
    return Progress(generation, {row.section: row for row in protocol.prose.select_related("job")})


def content(protocol: Protocol) -> Content:
    now = manuscript(protocol)
    return Content(now, review.standing(protocol, now))


def versions(protocol: Protocol) -> QuerySet[DocumentVersion]:
    """Newest first."""
    return (
        protocol.versions.defer("parts", "protocol_file", "consent_file").select_related("author").order_by("-number")
    )


def latest(protocol: Protocol) -> Edition:
    """It bears a version's number only while it says what that version says."""
    now, past = content(protocol), list(versions(protocol))
    if past and past[0].digest == now.digest:
        return Edition(now, past[0].number, past[0].dated, _history(past))
    number = Text("%(number)s (unsaved)", number=len(past) + 1).render(protocol.language)
    return Edition(now, number, timezone.localdate(), _history(past))


def next_edition(protocol: Protocol, note: str) -> Edition:
    history, today = _history(list(versions(protocol))), timezone.localdate()
    return Edition(content(protocol), len(history) + 1, today, [*history, Version(len(history) + 1, today, note)])


def changes(protocol: Protocol, since: int, until: DocumentVersion | Content) -> list[Difference]:
    """Before the first version there was nothing."""
    old = protocol.versions.only("parts", "protocol").filter(number=since).first()
    return differences(_parts(old) if old else {}, until.parts if isinstance(until, Content) else _parts(until))


def templates(protocol: Protocol | None) -> QuerySet[WordTemplate]:
    """The one in use comes first: the protocol's own, or else the hospital's."""
    rows = WordTemplate.objects.filter(Q(protocol=protocol) | Q(protocol=None)).defer("content")
    return rows.order_by(F("protocol").asc(nulls_last=True))


def template_content(protocol: Protocol) -> bytes | None:
    stored = templates(protocol).values_list("content", flat=True).first()
    return None if stored is None else bytes(stored)


def _history(newest_first: list[DocumentVersion]) -> list[Version]:
    return [Version(version.number, version.dated, version.note) for version in reversed(newest_first)]


def _parts(version: DocumentVersion) -> dict[str, Part]:
    return {code: Part(title, lines) for code, title, lines in version.parts}
