from dataclasses import replace
from typing import Any

from django.utils import timezone

from core import live
from core.audit import Actor, Change, action
from core.errors import ConflictError
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Data, changed_names
from protocol_agent.domain.stage_data import for_confirmation, for_draft
from protocol_agent.models import Protocol, StageState
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.turns import last_turn_number


@action("protocol.set_focus", Text("Changed the stage in focus"), needs=Permission.EDIT_PROTOCOL)
def set_focus(protocol: Protocol, *, by: Actor, stage: str) -> Change[Board]:
    old = selectors.board(protocol)
    new = old.with_focus(stage)
    if new is old:
        return Change(old)
    store(protocol, old, new)
    return Change(new, protocol, {"focus": old.focus}, {"focus": new.focus})


@action("stage.save_draft", Text("Saved a stage's draft"), needs=Permission.EDIT_PROTOCOL)
def save_draft(protocol: Protocol, *, by: Actor, stage: str, data: Any, revision: int) -> Change[Board]:
    old = selectors.board(protocol)
    new = old.with_draft(stage, for_draft(stage, data), seen=revision, turn=last_turn_number(protocol))
    if new is old:
        return Change(old)
    return Change(new, store(protocol, old, new)[stage], *draft_changes(old, new))


@action("stage.settle_alternative", Text("Took or left other wording from the chat"), needs=Permission.EDIT_PROTOCOL)
def settle_alternative(protocol: Protocol, *, by: Actor, stage: str, name: str, turn: int, take: bool) -> Change[Board]:
    """`turn` is that of the wording which the person saw."""
    old = selectors.board(protocol)
    entry = old.entries[stage]
    other = entry.alternatives.get(name)
    if other is None or other.source.turn != turn:
        raise ConflictError(Text("That wording is no longer on offer."), code="stale")
    if take:
        data = for_draft(stage, {**entry.draft, name: other.value})
        new = old.with_draft(stage, data, seen=old.revision, turn=last_turn_number(protocol))
    else:
        rest = {kept: value for kept, value in entry.alternatives.items() if kept != name}
        new = old.with_entries({stage: replace(entry, alternatives=rest)})
    before, after = draft_changes(old, new) if take else ({}, {"stage": stage, "declined": other.value})
    return Change(new, store(protocol, old, new).get(stage), before, after)


@action("stage.confirm", Text("Confirmed a stage"), needs=Permission.CONFIRM_STAGE)
def confirm_stage(protocol: Protocol, *, by: Actor, stage: str, data: Any, revision: int) -> Change[Board]:
    old, now = selectors.board(protocol), timezone.now()
    new = old.with_confirmation(stage, for_confirmation(stage, data), seen=revision, turn=last_turn_number(protocol))
    states = store(protocol, old, new)
    state = states.pop(stage)
    state.confirmed, state.confirmed_by, state.confirmed_at = new.confirmed[stage], by, now
    state.save(update_fields=["confirmed", "confirmed_by", "confirmed_at"])
    protocol.confirmations.create(stage=stage, revision=new.revision, data=state.confirmed, by=by, at=now)
    after = _audited(stage, new.confirmed[stage]) | ({"sent_for_review": list(states)} if states else {})
    return Change(new, state, _audited(stage, old.confirmed[stage]) if stage in old.confirmed else None, after)


def store(protocol: Protocol, old: Board, new: Board) -> dict[str, StageState]:
    """For actions. Writes all that differs, except a confirmation itself, and returns the rows that it changed."""
    if new.revision == old.revision:
        return {}
    Protocol.objects.filter(pk=protocol.pk).update(
        revision=new.revision, focus=new.focus, focus_because=new.focus_because
    )
    changed = {}
    for code, entry in new.entries.items():
        if entry != old.entries[code]:
            state = protocol.stages.filter(stage=code).first() or StageState(protocol=protocol, stage=code)
            state.draft, state.review_because = entry.draft, entry.review_because
            state.sources = selectors.SOURCES.dump_python(dict(entry.sources), mode="json")
            state.alternatives = selectors.ALTERNATIVES.dump_python(dict(entry.alternatives), mode="json")
            state.changed_in, state.confirmed_turn = entry.changed_in, entry.confirmed_turn
            state.save()
            changed[code] = state
    live.publish(protocol.pk, {"type": "board", "revision": new.revision})
    return changed


def draft_changes(old: Board, new: Board) -> tuple[dict[str, Any], dict[str, Any]]:
    """Before and after, for the audit trail."""
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    for code in new.stages:
        was, now = old.entries[code].draft, new.entries[code].draft
        names = changed_names(was, now)
        before |= _audited(code, {name: was[name] for name in names if name in was})
        after |= _audited(code, {name: now[name] for name in names if name in now})
    return before, after


def _audited(stage: str, data: Data) -> dict[str, Any]:
    return {f"{stage}.{name}": value for name, value in data.items()}
