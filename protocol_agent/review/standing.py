"""The points of a review set against the dismissals that people have made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from core.text import Text
from protocol_agent.review.points import Level, Outcome, Point, Verdict


@dataclass(frozen=True)
class Dismissed:
    fingerprint: str
    reason: str
    by: str
    at: datetime


@dataclass(frozen=True)
class Finding:
    point: Point
    last_dismissal: Dismissed | None = None

    @property
    def dismissal(self) -> Dismissed | None:
        """A dismissal holds only for the values that it was about."""
        last = self.last_dismissal
        return last if last and last.fingerprint == self.point.fingerprint else None

    @property
    def lapsed(self) -> Dismissed | None:
        return None if self.dismissal else self.last_dismissal

    @property
    def text(self) -> Text:
        """One paragraph for the Word file."""
        said = Text("%(field)s: %(value)s", field=self.point.level.title_text, value=self.point.text)
        if not self.dismissal:
            return said
        return Text(
            "%(point)s Dismissed by %(name)s on %(date)s: %(reason)s",
            point=said,
            name=self.dismissal.by,
            date=self.dismissal.at.date().isoformat(),
            reason=self.dismissal.reason,
        )


@dataclass(frozen=True)
class Standing:
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]

    def open_at(self, level: Level) -> list[Finding]:
        return [finding for finding in self.findings if finding.point.level is level and not finding.dismissal]

    @property
    def errors(self) -> list[Finding]:
        return self.open_at(Level.ERROR)

    @property
    def warnings(self) -> list[Finding]:
        return self.open_at(Level.WARNING)

    @property
    def opinions(self) -> list[Finding]:
        return self.open_at(Level.OPINION)

    @property
    def open(self) -> list[Finding]:
        """What code found, errors first. A model's opinion holds nothing back."""
        return [*self.errors, *self.warnings]

    @property
    def dismissed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.dismissal]

    @property
    def not_checked(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.verdict is Verdict.NOT_CHECKED]

    @property
    def lines(self) -> list[Text]:
        """For the Word file's appendix: what is open, then every dismissal with its reason."""
        return [finding.text for finding in (*self.open, *self.dismissed)]

    def find(self, point_id: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.point.id == point_id), None)


def standing_of(
    outcomes: Iterable[Outcome], opinions: Iterable[Point], dismissals: Mapping[str, Dismissed]
) -> Standing:
    outcomes = tuple(outcomes)
    points = [*(point for outcome in outcomes for point in outcome.points), *opinions]
    return Standing(outcomes, tuple(Finding(point, dismissals.get(point.id)) for point in points))
