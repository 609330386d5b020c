"""Merges facts from the conversation into drafts. The later turn wins, whichever is filed last."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.errors import InputError
from protocol_agent.domain.board import Board, Entry
from protocol_agent.domain.fields import Data, Field, Kind, is_empty
from protocol_agent.domain.grounding import METHOD, Fact
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sources import Alternative, Origin, Source, key_of, slot_of, slots
from protocol_agent.domain.stage_data import for_draft
from protocol_agent.domain.stages import Stage
from protocol_agent.domain.wording.numbers import numbers_in

PRIMARY = "endpoints.primary"
MEASURES = "measures"
MOST_QUOTES = 3
_ONE_MORE = re.compile(r"\b(?:also|add|another|second|co-?primary)\b|再加|增加|加上|另|还有|共同|第二", re.IGNORECASE)


def with_facts(board: Board, facts: Iterable[Fact], *, revising: bool = False) -> Board:
    """`revising` says that the person asked for a change, which alone may alter a confirmed or hand-written value."""
    entries = dict(board.entries)
    for fact in sorted(facts, key=lambda fact: (fact.fills_only, not fact.remove, fact.path != METHOD)):
        code = fact.path.partition(".")[0]
        with suppress(InputError):  # past a limit, or not of the field's kind
            entries[code] = _Filing(board.stages[code], entries[code], fact, revising, entries).merged()
    entries["endpoints"] = _with_measures_following(board.entries["endpoints"], entries["endpoints"])
    return board.with_entries(entries)


def filed_paths(old: Board, new: Board) -> list[str]:
    """The fields, and the single assumptions, whose drafts differ."""
    paths = []
    for code, stage in new.stages.items():
        before, after = slots(stage, old.entries[code].draft), slots(stage, new.entries[code].draft)
        for slot in after | before:
            name, _, key = slot.partition("/")
            if before.get(slot) != after.get(slot) and name != "total":
                paths.append(f"{code}.{name}.{key}" if stage.all_fields[name].kind is Kind.OBJECT else f"{code}.{name}")
    return list(dict.fromkeys(paths))


class _Filing:
    """One fact and the stage that it is about."""

    def __init__(self, stage: Stage, entry: Entry, fact: Fact, revising: bool, entries: dict[str, Entry]) -> None:
        _, name, *key = fact.path.split(".")
        self.stage, self.entry, self.fact, self.revising = stage, entry, fact, revising
        self.field: Field = stage.all_fields[name]
        self.key = key[0] if key else ""
        self.held = slots(stage, entry.draft)
        self.endpoints = entries["endpoints"].draft
        self.source = Source(fact.origin, fact.turn, (fact.quote,))

    def merged(self) -> Entry:
        if not self._fits() or self._is_late():
            return self.entry
        slot = self._slot()
        displaced = self._displaced(slot)
        if self.fact.remove:
            return self._written(None, displaced) if displaced and self._may_replace(displaced) else self.entry
        if self._says_nothing_new(slot):
            return self._restated(slot)
        if self._may_replace(displaced or [slot]):
            return self._written(slot, displaced)
        return self._with_alternative()

    def _fits(self) -> bool:
        value, draft = self.fact.value, self.entry.draft
        if self.field.kind is Kind.OBJECT:
            design = draft.get("design")
            return not design or (design in DESIGNS and any(item.name == self.key for item in DESIGNS[design].inputs))
        if self.field.kind is Kind.TABLE:
            name = value.get(self.field.columns[0].name) if isinstance(value, dict) else None
            return isinstance(name, str) and (
                self.field.name != MEASURES or self.fact.remove or self._is_endpoint(name)
            )
        return self.field.kind is not Kind.LIST or isinstance(value, str)

    def _is_endpoint(self, name: str) -> bool:
        return key_of(name) in _endpoints_in(self.endpoints)

    def _is_late(self) -> bool:
        """Whether a person has since confirmed the stage or edited the field."""
        edit = self.entry.sources.get(self.field.name)
        edited = edit.turn if edit and edit.origin is Origin.HAND else 0
        return self.fact.turn <= max(edited, self.entry.confirmed_turn)

    def _slot(self) -> str:
        if self.field.kind in (Kind.LIST, Kind.TABLE, Kind.OBJECT):
            return slot_of(self.field, self.key or self.fact.value)
        return self.field.name

    def _displaced(self, slot: str) -> list[str]:
        """The slots whose values this one would take the place of."""
        if slot in self.held or self.field.kind is not Kind.LIST:
            return [slot] if slot in self.held else []
        items = [other for other in self.held if other.startswith(f"{self.field.name}/")]
        if self.fact.path == PRIMARY and not self.fact.remove and not _ONE_MORE.search(self.fact.quote):
            return [other for other in items if not self._was_said_together(other)]
        if self.fact.remove or self.fact.fills_only:
            return [other for other in items if _overlap(slot, other)]
        return []

    def _was_said_together(self, slot: str) -> bool:
        source = self.entry.sources.get(slot)
        is_same_turn = source is not None and source.turn == self.fact.turn and source.origin is not Origin.HAND
        return is_same_turn and not self.fact.fills_only and not _overlap(slot, self._slot())

    def _says_nothing_new(self, slot: str) -> bool:
        return slot in self.held and self._value(slot) == self.held[slot]

    def _restated(self, slot: str) -> Entry:
        """Said again by a person, a value is theirs, and as new as that turn."""
        source = self.entry.sources.get(slot)
        if not source or source.origin is Origin.HAND or self.fact.origin is not Origin.USER:
            return self.entry
        if source.origin is not Origin.ASSISTANT and self.fact.turn <= source.turn:
            return self.entry
        return replace(self.entry, sources={**self.entry.sources, slot: self.source})

    def _may_replace(self, displaced: list[str]) -> bool:
        fact, is_proposal = self.fact, self.fact.origin is Origin.ASSISTANT
        replaces = any(slot in self.held for slot in displaced) and not self._only_adds_cells()
        if self.entry.confirmed is not None:
            only_adds = not (replaces or self.field.needs or fact.fills_only)
            if is_proposal or not (self.revising or only_adds):
                return False
        for slot in {*displaced, self._slot()}:
            source = self.entry.sources.get(slot)
            if source is None or (source.origin is Origin.ASSISTANT and not is_proposal):
                continue
            if fact.turn < source.turn or (is_proposal and source.origin is not Origin.ASSISTANT):
                return False
            if replaces and (fact.fills_only or (source.origin is Origin.HAND and not self.revising)):
                return False
        return True

    def _only_adds_cells(self) -> bool:
        row = self.held.get(self._slot()) if self.field.kind is Kind.TABLE and not self.fact.remove else None
        return row is not None and all(self._value(self._slot())[name] == cell for name, cell in row.items())

    def _value(self, slot: str) -> Any:
        if self.field.kind is not Kind.TABLE or slot not in self.held:
            return self.fact.value
        first = self.field.columns[0].name
        return {**self.held[slot], **self.fact.value, first: self.held[slot][first]}

    def _written(self, slot: str | None, displaced: list[str]) -> Entry:
        """With no slot, the displaced values are only taken out."""
        name, draft = self.field.name, dict(self.entry.draft)
        new = [self._value(slot)] if slot else []
        if self.field.kind in (Kind.LIST, Kind.TABLE):
            old = draft.get(name, [])
            at = next((n for n, member in enumerate(old) if slot_of(self.field, member) in displaced), len(old))
            draft[name] = [*old[:at], *new, *(m for m in old[at:] if slot_of(self.field, m) not in displaced)]
        elif self.field.kind is Kind.OBJECT:
            draft[name] = {**draft.get(name, {}), self.key: self.fact.value}
        else:
            draft[name] = new[0] if new else None
        if is_empty(draft[name]):
            del draft[name]
        if self.fact.path == METHOD and slot:
            taken = {item.name for item in DESIGNS[self.fact.value].inputs}
            draft["inputs"] = {key: value for key, value in draft.get("inputs", {}).items() if key in taken}
        sources = dict.fromkeys(displaced, self.source) | ({slot: self._with_earlier_quotes(slot)} if slot else {})
        return replace(
            self.entry,
            draft=for_draft(self.stage.code, draft),
            sources={**self.entry.sources, **sources},
            alternatives={other: value for other, value in self.entry.alternatives.items() if other != name},
        )

    def _with_earlier_quotes(self, slot: str) -> Source:
        """A value that builds on the one before keeps the quotes that still bear it out."""
        earlier, value = self.entry.sources.get(slot), self._value(slot)
        if not earlier or slot not in self.held:
            return self.source
        is_extended = self.field.kind is Kind.TABLE or (
            isinstance(value, str)
            and (key_of(self.held[slot]) in key_of(value) or numbers_in(value) - numbers_in(self.fact.quote))
        )
        quotes = tuple(dict.fromkeys([*earlier.quotes, self.fact.quote])) if is_extended else self.source.quotes
        return replace(self.source, quotes=quotes[-MOST_QUOTES:])

    def _with_alternative(self) -> Entry:
        """Newer wording that may not replace a person's is kept beside it, for them to take or leave."""
        name, fact = self.field.name, self.fact
        rivals = [
            self.entry.sources.get(name),
            self.entry.alternatives[name].source if name in self.entry.alternatives else None,
        ]
        is_newest = all(fact.turn >= rival.turn for rival in rivals if rival)
        is_welcome = self.entry.confirmed is None or self.revising or fact.origin is Origin.USER
        is_wanted = name in self.held and not fact.fills_only and is_welcome
        if self.field.kind is not Kind.TEXT or fact.path == METHOD or not (is_newest and is_wanted):
            return self.entry
        for_draft(self.stage.code, {name: fact.value})
        return replace(self.entry, alternatives={**self.entry.alternatives, name: Alternative(fact.value, self.source)})


def _endpoints_in(draft: Data) -> dict[str, str]:
    return {key_of(item): item for kind in ("primary", "secondary", "safety") for item in draft.get(kind, [])}


def _with_measures_following(old: Entry, new: Entry) -> Entry:
    """The row of an endpoint that was put more fully takes the new wording. That of one that is gone goes too."""
    before, after = _endpoints_in(old.draft), _endpoints_in(new.draft)
    if before.keys() <= after.keys() or not new.draft.get(MEASURES):
        return new
    measured = {key_of(row.get("endpoint", "")) for row in new.draft[MEASURES]}
    rows = []
    for row in new.draft[MEASURES]:
        key = key_of(row.get("endpoint", ""))
        if key in after or key not in before:
            rows.append(row)
        elif fuller := next((other for other in after if key in other and other not in measured), None):
            rows.append({**row, "endpoint": after[fuller]})
    draft = {name: value for name, value in new.draft.items() if name != MEASURES}
    return replace(new, draft=draft | ({MEASURES: rows} if rows else {}))


def _overlap(slot: str, other: str) -> bool:
    first, second = slot.partition("/")[2], other.partition("/")[2]
    return first in second or second in first
