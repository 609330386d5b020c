"""What a worker does with a message: route it, store the reply, and file the exchange on the board."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from core import jobs, live
from core.audit import Access, Actor, Change, action
from core.text import Text
from protocol_agent.actions.board import draft_changes, store
from protocol_agent.domain.context import Situation
from protocol_agent.domain.filing import filed_paths, with_facts
from protocol_agent.domain.grounding import Fact, Said
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.interview import interview
from protocol_agent.domain.notices import Offer, OfferKind
from protocol_agent.domain.routing import following, route
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors import turns

FILING_JOB = "protocol.file"


@dataclass(frozen=True)
class Written:
    """A finished reply."""

    text: str
    by_model: bool
    offers: Sequence[Offer] = ()
    notes: Sequence[Text] = ()
    citations: Sequence[dict[str, Any]] = ()
    calculation: dict[str, Any] | None = None


@action("turn.route", Text("Read a message"), needs=Access.SYSTEM_ONLY)
def route_turn(protocol: Protocol, *, by: Actor, reply: Turn, said: Said, intent: Intent) -> Change[Situation]:
    """Tags the message and its reply. A reply that is tried again keeps its stage, and leaves the focus alone."""
    old, previous = selectors.board(protocol), turns.previous(reply)
    if reply.intent:
        again = route(old.with_focus(reply.stage, ""), said, intent, previous)
        return Change(replace(again, board=old, stage=reply.stage))
    now = route(old, said, intent, previous)
    store(protocol, old, now.board)
    protocol.turns.filter(number__in=(said.number, reply.number)).update(stage=now.stage, intent=intent)
    return Change(now, reply, after={"stage": now.stage, "intent": intent})


@action("turn.finish", Text("Replied"), needs=Access.SYSTEM_ONLY)
def finish_reply(protocol: Protocol, *, by: Actor, reply: Turn, written: Written) -> Change[None]:
    values = asdict(replace(written, notes=())) | {"notes": [note.to_json() for note in written.notes]}
    if not end_reply(reply, state=Turn.State.DONE, **values):
        return Change(None)
    if written.by_model:
        queue_filing(reply)
    return Change(None, reply, after={"text": written.text})


@action("turn.interview", Text("Replied as a guided interview"), needs=Access.SYSTEM_ONLY)
def interview_instead(
    protocol: Protocol,
    *,
    by: Actor,
    reply: Turn,
    now: Situation,
    said: Said,
    saying: Text | None,
    failure: Text | None = None,
    begun: str = "",
    citations: Sequence[dict[str, Any]] = (),
) -> Change[None]:
    """With a `failure` the reply can be tried again. `begun` is what the model had written before it."""
    old = selectors.board(protocol)
    step = interview(replace(now, board=old), said, previous=turns.previous(reply), saying=saying)
    text = "\n\n".join(filter(None, [begun, step.notice.render(protocol.language)]))
    if not end_reply(
        reply,
        state=Turn.State.FAILED if failure else Turn.State.DONE,
        failure=failure and failure.to_json(),
        text=text,
        by_model=bool(begun),
        asked=step.notice.asked,
        offers=[asdict(offer) for offer in step.notice.offers],
        citations=citations,
        filing=Turn.State.DONE,
        filed=list(dict.fromkeys([*reply.filed, *filed_paths(old, step.board)])),
    ):
        return Change(None)
    store(protocol, old, step.board)
    before, after = draft_changes(old, step.board)
    return Change(None, reply, before, {"text": text, **after}, str(failure or ""))


@action("turn.fail", Text("Could not reply"), needs=Access.SYSTEM_ONLY)
def fail_reply(protocol: Protocol, *, by: Actor, reply: Turn, reason: Text) -> Change[None]:
    if not end_reply(reply, state=Turn.State.FAILED, failure=reason.to_json()):
        return Change(None)
    return Change(None, reply, after={"state": Turn.State.FAILED}, reason=str(reason))


@action("turn.file", Text("Filed the conversation in drafts"), needs=Access.SYSTEM_ONLY)
def apply_extraction(
    protocol: Protocol, *, by: Actor, reply: Turn, facts: Sequence[Fact], failure: Text | None = None
) -> Change[None]:
    old = selectors.board(protocol)
    new = following(old, with_facts(old, facts, revising=reply.intent == Intent.REVISE), reply.stage, facts)
    paths = filed_paths(old, new)
    ready = [
        Offer(OfferKind.FORM, code) for code in dict.fromkeys(p.partition(".")[0] for p in paths) if new.is_ready(code)
    ]
    if not protocol.turns.filter(pk=reply.pk, filing=Turn.State.PENDING).update(
        filing=Turn.State.FAILED if failure else Turn.State.DONE,
        filing_failure=failure and failure.to_json(),
        filed=list(dict.fromkeys([*reply.filed, *paths])),
        offers=[*reply.offers, *(asdict(offer) for offer in ready if asdict(offer) not in reply.offers)],
    ):
        return Change(None)
    store(protocol, old, new)
    announce(reply)
    return Change(None, reply, *draft_changes(old, new), str(failure or ""))


def end_reply(reply: Turn, **values: object) -> bool:
    """For actions. False when it had ended already."""
    ended = bool(Turn.objects.filter(pk=reply.pk, state=Turn.State.PENDING).update(job=None, **values))
    if ended:
        announce(reply)
    return ended


def queue_filing(reply: Turn) -> None:
    """For actions. It takes no lock and no chat worker, so the next reply never waits for it."""
    Turn.objects.filter(pk=reply.pk).update(filing=Turn.State.PENDING, filing_failure=None)
    announce(reply)
    jobs.enqueue(FILING_JOB, {"turn": reply.pk})


def announce(reply: Turn) -> None:
    live.publish(reply.protocol_id, {"type": "turn", "number": reply.number})
