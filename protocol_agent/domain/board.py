"""The state of the six stages, and the rules for changing it. Every change gives a new board with a higher revision."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Self

from core.errors import ConflictError, InputError
from core.text import Text
from protocol_agent.domain.fields import Data
from protocol_agent.domain.stages import FIRST_STAGE, STAGES, listed, rests_on, titles


class Status(StrEnum):
    PENDING = auto()
    IN_PROGRESS = auto()
    COMPLETED = auto()
    NEEDS_REVIEW = auto()


@dataclass(frozen=True)
class Entry:
    """The draft is the working copy: after a confirmation it equals what was confirmed."""

    draft: Data = field(default_factory=dict)
    confirmed: Data | None = None
    review_because: tuple[str, ...] = ()
    changed_in: int = 0

    @property
    def has_unconfirmed_changes(self) -> bool:
        return self.confirmed is not None and self.draft != self.confirmed


@dataclass(frozen=True)
class Board:
    language: str
    revision: int = 0
    focus: str = FIRST_STAGE
    entries: Mapping[str, Entry] = field(default_factory=lambda: dict.fromkeys(STAGES, Entry()))

    def status(self, code: str) -> Status:
        entry = self.entries[code]
        if entry.confirmed is not None:
            return Status.NEEDS_REVIEW if entry.review_because else Status.COMPLETED
        return Status.IN_PROGRESS if STAGES[code].is_started(entry.draft) else Status.PENDING

    def blockers(self, code: str) -> list[str]:
        """The required stages that are not confirmed, or that wait for review."""
        return [required for required in STAGES[code].requires if self.status(required) is not Status.COMPLETED]

    def is_ready(self, code: str) -> bool:
        """Whether the draft, as it stands, would be accepted."""
        return not STAGES[code].missing(self.entries[code].draft) and not self.blockers(code)

    def changed_since(self, revision: int, code: str) -> list[str]:
        """Among a stage and those it rests on."""
        return [other for other in (*rests_on(STAGES, code), code) if self.entries[other].changed_in > revision]

    @property
    def open_stages(self) -> list[str]:
        """In the board's order, so the first is never blocked."""
        return [code for code in STAGES if self.status(code) is not Status.COMPLETED]

    @property
    def confirmed(self) -> dict[str, Data]:
        return {code: entry.confirmed for code, entry in self.entries.items() if entry.confirmed is not None}

    def with_focus(self, code: str) -> Self:
        return self if code == self.focus else replace(self, focus=code, revision=self.revision + 1)

    def with_draft(self, code: str, data: Data, *, seen: int) -> Self:
        entry = self.entries[code]
        if data == entry.draft:
            return self
        self._refuse_stale(seen, [code] if entry.changed_in > seen else [])
        revision = self.revision + 1
        entries = {**self.entries, code: replace(entry, draft=data, changed_in=revision)}
        return replace(self, revision=revision, entries=entries)

    def with_confirmation(self, code: str, data: Data, *, seen: int) -> Self:
        """Refuses incomplete data first, since no state of the board would accept it, then stale, then blocked."""
        if missing := STAGES[code].missing(data):
            reason = Text("Still missing: %(fields)s.", fields=listed(gap.shortfall for gap in missing))
            raise InputError(reason, field=missing[0].name)
        self._refuse_stale(seen, self.changed_since(seen, code))
        self._refuse_blocked(code)
        revision = self.revision + 1
        entries = {**self.entries, code: Entry(draft=data, confirmed=data, changed_in=revision)}
        if data != self.entries[code].confirmed:
            for other, entry in self.entries.items():
                if entry.confirmed is not None and code in set(rests_on(STAGES, other)) - set(entry.review_because):
                    entries[other] = replace(entry, review_because=(*entry.review_because, code))
        board = replace(self, revision=revision, entries=entries)
        return replace(board, focus=board._next_after(code))

    def _next_after(self, code: str) -> str:
        order = list(STAGES)
        later = [other for other in self.open_stages if order.index(other) > order.index(code)]
        return next(iter(later or self.open_stages), code)

    def _refuse_stale(self, seen: int, changed: list[str]) -> None:
        if changed:
            reason = Text("Not saved. Changed since you opened this stage: %(stages)s.", stages=titles(changed))
            raise ConflictError(reason, code="stale", changed=changed, revision=self.revision)
        if seen > self.revision:  # as from a page left open while a backup was restored
            reason = Text("Not saved. This board has no revision %(revision)s.", revision=seen)
            raise ConflictError(reason, code="stale", changed=[], revision=self.revision)

    def _refuse_blocked(self, code: str) -> None:
        if blockers := self.blockers(code):
            actions = [
                {"stage": other, "label": Text("Go to %(stage)s", stage=STAGES[other].title).render(self.language)}
                for other in blockers
            ]
            reason = Text("Confirm these stages first: %(stages)s.", stages=titles(blockers))
            raise ConflictError(reason, code="dependencies", quick_actions=actions)
