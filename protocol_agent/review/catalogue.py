"""Every check, in order."""

from core.text import Text
from protocol_agent.domain.board import Status
from protocol_agent.domain.display import STATUS_TITLES
from protocol_agent.review.points import Level, Outcome, Point, Value
from protocol_agent.review.subject import Subject


def run_checks(subject: Subject) -> list[Outcome]:
    points = tuple(
        Point(
            f"stages-current.{code}",
            Level.ERROR,
            Text("A stage that this rests on changed after it was confirmed."),
            Text("Check that the stage still holds, then confirm it again."),
            (Value(subject.stage(code), subject.stage(code).title, STATUS_TITLES[Status.NEEDS_REVIEW]),),
        )
        for code in subject.needs_review
    )
    return [Outcome(10, "stages-current", Text("No stage is waiting for review"), points)]
