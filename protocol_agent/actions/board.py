from typing import Any

from django.utils import timezone

from core import live
from core.audit import Actor, Change, action
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Data
from protocol_agent.domain.stage_data import for_confirmation, for_draft
from protocol_agent.models import Protocol, StageState
from protocol_agent.selectors import protocols as selectors


@action("protocol.set_focus", Text("Changed the stage in focus"), needs=Permission.EDIT_PROTOCOL)
def set_focus(protocol: Protocol, *, by: Actor, stage: str) -> Change[Board]:
    old = selectors.board(protocol)
    new = old.with_focus(stage)
    if new is old:
        return Change(old)
    _store(protocol, old, new)
    return Change(new, protocol, {"focus": old.focus}, {"focus": new.focus})


@action("stage.save_draft", Text("Saved a stage's draft"), needs=Permission.EDIT_PROTOCOL)
def save_draft(protocol: Protocol, *, by: Actor, stage: str, data: Any, revision: int) -> Change[Board]:
    old = selectors.board(protocol)
    new = old.with_draft(stage, for_draft(stage, data), seen=revision)
    if new is old:
        return Change(old)
    state = _store(protocol, old, new)[stage]
    return Change(new, state, _audited(stage, old.entries[stage].draft), _audited(stage, new.entries[stage].draft))


@action("stage.confirm", Text("Confirmed a stage"), needs=Permission.CONFIRM_STAGE)
def confirm_stage(protocol: Protocol, *, by: Actor, stage: str, data: Any, revision: int) -> Change[Board]:
    old = selectors.board(protocol)
    new = old.with_confirmation(stage, for_confirmation(stage, data), seen=revision)
    states = _store(protocol, old, new)
    state = states.pop(stage)
    state.confirmed, state.confirmed_by, state.confirmed_at = new.confirmed[stage], by, timezone.now()
    state.save(update_fields=["confirmed", "confirmed_by", "confirmed_at"])
    after = _audited(stage, new.confirmed[stage]) | ({"sent_for_review": list(states)} if states else {})
    return Change(new, state, _audited(stage, old.confirmed[stage]) if stage in old.confirmed else None, after)


def _store(protocol: Protocol, old: Board, new: Board) -> dict[str, StageState]:
    """Writes all that differs, except a confirmation itself, and returns the rows that it changed."""
    Protocol.objects.filter(pk=protocol.pk).update(revision=new.revision, focus=new.focus)
    turn = selectors.last_turn_number(protocol)
    changed = {}
    for code, entry in new.entries.items():
        if entry != old.entries[code]:
            state = protocol.stages.filter(stage=code).first() or StageState(protocol=protocol, stage=code)
            state.draft = {name: _written(state.draft.get(name), value, turn) for name, value in entry.draft.items()}
            state.review_because, state.changed_in = list(entry.review_because), entry.changed_in
            state.save()
            changed[code] = state
    live.publish(protocol.pk, {"type": "board", "revision": new.revision})
    return changed


def _written(before: dict[str, Any] | None, value: Any, turn: int) -> dict[str, Any]:
    """A value that stays as it was keeps the record of where it came from."""
    kept = before is not None and before["value"] == value
    return {**(before if before and kept else {"origin": "hand", "turn": turn}), "value": value}


def _audited(stage: str, data: Data) -> dict[str, Any]:
    return {f"{stage}.{name}": value for name, value in data.items()}
