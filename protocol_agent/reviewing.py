"""One run of the methodology review: the checks by code, then the model's critique."""

from core.audit import SYSTEM
from core.models import Job
from protocol_agent.actions.review import fail_review, finish_review
from protocol_agent.models import Review
from protocol_agent.selectors import review as selectors


def run(job: Job) -> None:
    review = _pending(job)
    if review is None:
        return
    now = selectors.summary(review.protocol)
    finish_review(
        review.protocol,
        by=SYSTEM,
        review=review,
        basis=now.subject.basis,
        verdicts={outcome.code: outcome.verdict for outcome in now.standing.outcomes},
        opinions=None,
        no_critique=None,
    )


def give_up(job: Job) -> None:
    if review := _pending(job):
        fail_review(review.protocol, by=SYSTEM, review=review)


def _pending(job: Job) -> Review | None:
    return Review.objects.filter(job=job, state=Review.State.PENDING).select_related("protocol").first()
