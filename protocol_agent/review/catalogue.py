"""Every check, in order."""

from protocol_agent.review.checks import (
    analysis,
    arms,
    endpoints,
    hypothesis,
    method,
    observation,
    participants,
    record,
    size,
)
from protocol_agent.review.points import Outcome
from protocol_agent.review.subject import Subject

_MODULES = (analysis, arms, endpoints, hypothesis, method, observation, participants, record, size)
CHECKS = sorted((check for module in _MODULES for check in module.CHECKS), key=lambda check: check.number)


def run_checks(subject: Subject) -> list[Outcome]:
    return [check.run(subject) for check in CHECKS]
