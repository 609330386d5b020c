from dataclasses import dataclass

from django.utils import timezone

from core.text import Text
from protocol_agent.document import checklist
from protocol_agent.draft.manuscript import Manuscript
from protocol_agent.models import Protocol, Review
from protocol_agent.review.catalogue import run_checks
from protocol_agent.review.critique import as_points
from protocol_agent.review.standing import Dismissed, Standing, standing_of
from protocol_agent.review.subject import Subject, Written
from protocol_agent.selectors.manuscript import manuscript


@dataclass(frozen=True)
class Summary:
    manuscript: Manuscript
    subject: Subject
    standing: Standing
    last: Review | None  # the latest run that ended
    pending: Review | None
    critique: Review | None  # the latest run in which the model gave one

    @property
    def is_out_of_date(self) -> bool:
        return self.last is not None and self.last.state == Review.State.DONE and self.last.basis != self.subject.basis

    @property
    def coverage(self) -> list[checklist.Coverage]:
        return checklist.coverage(self.manuscript.facts, self.manuscript.prose)


def standing(protocol: Protocol, now: Manuscript) -> Standing:
    return _standing(protocol, _subject(now), last_critique(protocol))


def open_findings(protocol: Protocol) -> Standing:
    """Of the protocol as it is now, whether or not a review was ever run."""
    return standing(protocol, manuscript(protocol))


def summary(protocol: Protocol) -> Summary:
    # The pending run is read first: if it ends in between, the page asks once more and misses nothing.
    runs = protocol.reviews.select_related("job", "requested_by").order_by("-pk")
    pending = runs.filter(state=Review.State.PENDING).last()
    last = runs.exclude(state=Review.State.PENDING).first()
    now, critique = manuscript(protocol), last_critique(protocol)
    current = _subject(now)
    return Summary(now, current, _standing(protocol, current, critique), last, pending, critique)


def last_critique(protocol: Protocol) -> Review | None:
    return protocol.reviews.filter(opinions__isnull=False).order_by("-pk").first()


def _subject(now: Manuscript) -> Subject:
    sections = [
        Written(sheet.section.code, Text.verbatim(sheet.section.name), sheet.writing.text, sheet.flags)
        for sheet in now.written
    ]
    return Subject(now.facts, sections)


def _standing(protocol: Protocol, current: Subject, critique: Review | None) -> Standing:
    dismissals = {
        row.point: Dismissed(row.fingerprint, row.reason, str(row.by), timezone.localtime(row.at))
        for row in protocol.dismissals.select_related("by")
    }
    opinions = as_points((critique and critique.opinions) or [], current)
    return standing_of(run_checks(current), opinions, dismissals)
