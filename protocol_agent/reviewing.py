"""One run of the methodology review: the checks by code, then the model's critique."""

from core import jobs
from core.audit import SYSTEM
from core.models import Job
from core.text import Text
from llm import gateway
from llm.errors import Fault, ModelError
from protocol_agent.actions.review import announce, fail_review, finish_review
from protocol_agent.models import Protocol, Review
from protocol_agent.review import critique
from protocol_agent.selectors import review as selectors
from protocol_agent.selectors.playbook import current_playbook


def run(job: Job) -> None:
    review = _pending(job)
    if review is None:
        return
    protocol = review.protocol
    _reach(job, protocol, "checks")
    now = selectors.summary(protocol)
    opinions, no_critique = None, None
    if not now.subject.facts.stages:
        no_critique = Text("No stage is confirmed yet, so there was nothing to read.")
    elif not gateway.is_configured():
        no_critique = Text("No language model is connected.")
    else:
        _reach(job, protocol, "critique")
        try:
            opinions = _critique(protocol, now)
        except ModelError as error:
            no_critique = error.reason
    finish_review(
        protocol,
        by=SYSTEM,
        review=review,
        basis=now.subject.basis,
        verdicts={outcome.code: outcome.verdict for outcome in now.standing.outcomes},
        opinions=opinions,
        no_critique=no_critique,
    )


def give_up(job: Job) -> None:
    if review := _pending(job):
        fail_review(review.protocol, by=SYSTEM, review=review)


def _critique(protocol: Protocol, now: selectors.Summary) -> list[critique.Stored]:
    messages = critique.request(now.subject, now.standing, current_playbook().prompt("critique", protocol.language))
    reply = gateway.structured(messages, critique.Critique, purpose="protocol.critique", workspace=protocol)
    opinions = critique.kept(reply, now.subject)
    if reply.points and not opinions:  # which must not read as a critique that found nothing
        raise ModelError(Fault.INVALID)
    return opinions


def _reach(job: Job, protocol: Protocol, step: str) -> None:
    jobs.report_progress(job, step=step)
    announce(protocol)


def _pending(job: Job) -> Review | None:
    return Review.objects.filter(job=job, state=Review.State.PENDING).select_related("protocol").first()
