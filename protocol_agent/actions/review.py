from typing import Any

from django.utils import timezone

from core import jobs, live
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError, InputError
from core.models import Job, User
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.checking import check_text
from protocol_agent.domain.fields import visible_length
from protocol_agent.models import Protocol, Review
from protocol_agent.review.catalogue import CHECKS
from protocol_agent.review.critique import Stored, opinion_id
from protocol_agent.review.points import Verdict
from protocol_agent.review.standing import Finding
from protocol_agent.selectors import review as selectors

REVIEW_JOB = "protocol.review"
MAX_REASON = 2000


@action("review.request", Text("Asked for a methodology review"), needs=Permission.EDIT_PROTOCOL)
def request_review(protocol: Protocol, *, by: Actor) -> Change[Review]:
    """A run that has not started will read the protocol as it is now, so it serves this request too."""
    if waiting := protocol.reviews.filter(state=Review.State.PENDING, job__state=Job.State.QUEUED).first():
        return Change(waiting)
    announce(protocol)
    job = jobs.enqueue(REVIEW_JOB, {}, lock_key=f"review:{protocol.pk}")
    review = protocol.reviews.create(requested_by=by, job=job)
    return Change(review, review, after={"state": review.state})


@action("review.finish", Text("Finished a methodology review"), needs=Access.SYSTEM_ONLY)
def finish_review(
    protocol: Protocol,
    *,
    by: Actor,
    review: Review,
    basis: str,
    verdicts: dict[str, str],
    opinions: list[Stored] | None,
    no_critique: Text | None,
) -> Change[None]:
    if opinions is not None:
        opinions = _with_dismissed(protocol, opinions)
    why = no_critique.to_json() if no_critique else None
    if not _end(review, state=Review.State.DONE, basis=basis, verdicts=verdicts, opinions=opinions, no_critique=why):
        return Change(None)
    after = {
        "checks_failed": [check.number for check in CHECKS if verdicts[check.code] == Verdict.FAILED],
        "checks_not_made": [check.number for check in CHECKS if verdicts[check.code] == Verdict.NOT_CHECKED],
        "opinions": None if opinions is None else len(opinions),
        "no_critique": why,
    }
    return Change(None, review, after=after)


@action("review.fail", Text("Could not finish a methodology review"), needs=Access.SYSTEM_ONLY)
def fail_review(protocol: Protocol, *, by: Actor, review: Review) -> Change[None]:
    if not _end(review, state=Review.State.FAILED):
        return Change(None)
    return Change(None, review, after={"state": Review.State.FAILED})


@action("review.dismiss", Text("Dismissed a review point"), needs=Permission.DISMISS_POINT)
def dismiss_point(protocol: Protocol, *, by: User, point: str, reason: str, seen: str | None = None) -> Change[None]:
    """`seen` is the fingerprint of the values that the person was shown."""
    check_text(reason, "reason")
    if not visible_length(reason):
        raise InputError(Text("Say why this point can stand."), field="reason")
    if len(reason) > MAX_REASON:
        raise InputError(Text("The text is longer than %(limit)s characters.", limit=MAX_REASON), field="reason")
    finding = _current(protocol, point)
    fingerprint = finding.point.fingerprint
    if seen is not None and seen != fingerprint:
        raise ConflictError(Text("The values in this point have changed. Read it again first."), code="stale")
    if finding.dismissal:
        raise ConflictError(Text("This point has already been dismissed."), code="dismissed")
    values = {"fingerprint": fingerprint, "reason": reason.strip(), "by": by, "at": timezone.now()}
    dismissal, _ = protocol.dismissals.update_or_create(point=point, defaults=values)
    announce(protocol)
    return Change(None, dismissal, after=_audited(finding), reason=dismissal.reason)


@action("review.reopen", Text("Reopened a review point"), needs=Permission.DISMISS_POINT)
def reopen_point(protocol: Protocol, *, by: Actor, point: str) -> Change[None]:
    finding = _current(protocol, point)
    if not finding.dismissal:
        raise ConflictError(Text("This point is already open."), code="open")
    protocol.dismissals.filter(point=point).delete()
    announce(protocol)
    return Change(None, protocol, before={**_audited(finding), "dismissed_because": finding.dismissal.reason})


def announce(protocol: Protocol) -> None:
    live.publish(protocol.pk, {"type": "review"})


def _with_dismissed(protocol: Protocol, opinions: list[Stored]) -> list[Stored]:
    """The model is told not to repeat a dismissed opinion, which must still stay on the record."""
    earlier = selectors.last_critique(protocol)
    dismissed = {finding.point.id for finding in selectors.open_findings(protocol).dismissed}
    dismissed -= set(map(opinion_id, opinions))
    return opinions + [opinion for opinion in (earlier and earlier.opinions) or () if opinion_id(opinion) in dismissed]


def _current(protocol: Protocol, point: str) -> Finding:
    finding = selectors.open_findings(protocol).find(point)
    if finding is None:
        raise ConflictError(Text("The review does not raise this point now."), code="gone")
    return finding


def _audited(finding: Finding) -> dict[str, Any]:
    return {"point_level": finding.point.level, "point": finding.point.text.to_json()}


def _end(review: Review, **values: object) -> bool:
    pending = Review.objects.filter(pk=review.pk, state=Review.State.PENDING)
    ended = bool(pending.update(job=None, finished_at=timezone.now(), **values))
    if ended:
        announce(review.protocol)
    return ended
