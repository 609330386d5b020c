"""The state of the six stages, and the rules for changing it. Every change gives a new board with a higher revision."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, Self

from core.errors import ConflictError, InputError
from core.text import Text
from protocol_agent.domain.fields import Data, Field, changed_names
from protocol_agent.domain.sources import Alternative, Source, edited_by_hand
from protocol_agent.domain.stages import FIRST_STAGE, STAGES, Stage, listed, rests_on

CHOSEN = "chosen"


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
    review_because: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # stage: its fields that changed
    changed_in: int = 0
    sources: Mapping[str, Source] = field(default_factory=dict)  # by slot
    alternatives: Mapping[str, Alternative] = field(default_factory=dict)  # by field
    confirmed_turn: int = 0  # the conversation's last turn at the confirmation

    @property
    def has_unconfirmed_changes(self) -> bool:
        return self.confirmed is not None and bool(changed_names(self.confirmed, self.draft))


@dataclass(frozen=True)
class Board:
    language: str
    revision: int = 0
    focus: str = FIRST_STAGE
    entries: Mapping[str, Entry] = field(default_factory=lambda: dict.fromkeys(STAGES, Entry()))
    stages: Mapping[str, Stage] = field(default_factory=lambda: STAGES)
    focus_because: str = ""  # CHOSEN by a person, the stage that was just confirmed, or blank

    def status(self, code: str) -> Status:
        entry = self.entries[code]
        if entry.confirmed is not None:
            return Status.NEEDS_REVIEW if entry.review_because else Status.COMPLETED
        return Status.IN_PROGRESS if self.stages[code].is_started(entry.draft) else Status.PENDING

    def titles(self, codes: Iterable[str]) -> Text:
        return listed(self.stages[code].title for code in codes)

    def field_at(self, path: str) -> Field:
        code, name, *_ = path.split(".")
        return self.stages[code].all_fields[name]

    def value(self, path: str) -> Any:
        """From the draft, as `pico.population` or `sample_size.inputs.sd`. None where there is none."""
        code, name, *key = path.split(".")
        draft = self.entries[code].draft
        if not self.field_at(path).amount(draft):
            return None
        return draft[name].get(key[0]) if key else draft[name]

    def missing(self, code: str) -> list[Field]:
        return self.stages[code].missing(self.entries[code].draft)

    def completeness(self, code: str) -> int:
        return self.stages[code].completeness(self.entries[code].draft)

    def unmet_wants(self, code: str) -> list[str]:
        """The first path of each soft dependency that nothing on the board meets."""
        return [paths[0] for paths in self.stages[code].wants if all(self.value(path) is None for path in paths)]

    def blockers(self, code: str) -> list[str]:
        """The required stages that are not confirmed, or that wait for review."""
        return [other for other in self.stages[code].requires if self.status(other) is not Status.COMPLETED]

    def is_ready(self, code: str) -> bool:
        """Whether the draft, as it stands, would be accepted."""
        return not self.missing(code) and not self.blockers(code)

    def is_settled(self, code: str) -> bool:
        return self.status(code) is Status.COMPLETED and not self.entries[code].has_unconfirmed_changes

    def changed_since(self, revision: int, code: str) -> list[str]:
        """Among a stage and those it rests on."""
        return [other for other in (*rests_on(self.stages, code), code) if self.entries[other].changed_in > revision]

    @property
    def open_stages(self) -> list[str]:
        """In the board's order, so the first is never blocked."""
        return [code for code in self.stages if self.status(code) is not Status.COMPLETED]

    @property
    def confirmed(self) -> dict[str, Data]:
        return {code: entry.confirmed for code, entry in self.entries.items() if entry.confirmed is not None}

    def with_focus(self, code: str, because: str = CHOSEN) -> Self:
        if code == self.focus and because in ("", self.focus_because):
            return self
        return replace(self, focus=code, focus_because=because, revision=self.revision + 1)

    def with_entries(self, entries: Mapping[str, Entry]) -> Self:
        """Only a changed draft makes an open form stale."""
        changed = {code: entry for code, entry in entries.items() if entry != self.entries[code]}
        if not changed:
            return self
        revision = self.revision + 1
        for code, entry in changed.items():
            if entry.draft != self.entries[code].draft:
                changed[code] = replace(entry, changed_in=revision)
        return replace(self, revision=revision, entries={**self.entries, **changed})

    def with_draft(self, code: str, data: Data, *, seen: int, turn: int = 0) -> Self:
        if data == self.entries[code].draft:
            return self
        self._refuse_stale(seen, [code] if self.entries[code].changed_in > seen else [])
        return self.with_entries({code: self._edited(code, data, turn)})

    def with_confirmation(self, code: str, data: Data, *, seen: int, turn: int = 0) -> Self:
        """Refuses incomplete data first, since no state of the board would accept it, then stale, then blocked."""
        if missing := self.stages[code].missing(data):
            reason = Text("Still missing: %(fields)s.", fields=listed(gap.shortfall for gap in missing))
            raise InputError(reason, field=missing[0].name)
        self._refuse_stale(seen, self.changed_since(seen, code))
        self._refuse_blocked(code)
        revision = self.revision + 1
        signed = Entry(data, data, {}, revision, self._edited(code, data, turn).sources, {}, turn)
        board = replace(self, revision=revision, entries={**self.entries, **self._sent_back(code, data), code: signed})
        return replace(board, focus=board._next_after(code), focus_because=code)

    def _edited(self, code: str, data: Data, turn: int) -> Entry:
        entry = self.entries[code]
        edits = edited_by_hand(self.stages[code], entry.draft, data, turn)
        alternatives = {name: other for name, other in entry.alternatives.items() if name not in edits}
        return replace(entry, draft=data, sources={**entry.sources, **edits}, alternatives=alternatives)

    def _sent_back(self, code: str, data: Data) -> dict[str, Entry]:
        """Nothing can have rested on detail that was blank, so adding some sends nothing back."""
        before = self.entries[code].confirmed or {}
        added = {detail.name for detail in self.stages[code].detail if not detail.amount(before)}
        changed = [name for name in changed_names(before, data) if name not in added]
        sent_back = {}
        for other, entry in self.entries.items():
            if changed and entry.confirmed is not None and code in rests_on(self.stages, other):
                names = tuple(dict.fromkeys([*entry.review_because.get(code, ()), *changed]))
                sent_back[other] = replace(entry, review_because={**entry.review_because, code: names})
        return sent_back

    def _next_after(self, code: str) -> str:
        order = list(self.stages)
        later = [other for other in self.open_stages if order.index(other) > order.index(code)]
        return next(iter(later or self.open_stages), code)

    def _refuse_stale(self, seen: int, changed: list[str]) -> None:
        if changed:
            reason = Text("Not saved. Changed since you opened this stage: %(stages)s.", stages=self.titles(changed))
            raise ConflictError(reason, code="stale", changed=changed, revision=self.revision)
        if seen > self.revision:  # as from a page left open while a backup was restored
            reason = Text("Not saved. This board has no revision %(revision)s.", revision=seen)
            raise ConflictError(reason, code="stale", changed=[], revision=self.revision)

    def _refuse_blocked(self, code: str) -> None:
        if blockers := self.blockers(code):
            actions = [
                {"stage": other, "label": Text("Go to %(stage)s", stage=self.stages[other].title).render(self.language)}
                for other in blockers
            ]
            reason = Text("Confirm these stages first: %(stages)s.", stages=self.titles(blockers))
            raise ConflictError(reason, code="dependencies", quick_actions=actions)
