"""One turn of the conversation: settle its intent and stage, reply, and afterwards file it on the board."""

from core.audit import SYSTEM
from core.models import Job
from core.roles import Permission, allows
from core.text import Text
from llm import gateway
from llm.errors import ModelError
from llm.knowledge.search import search
from protocol_agent.actions import replies
from protocol_agent.domain import extraction, notices
from protocol_agent.domain.context import Situation, reply_messages
from protocol_agent.domain.grounding import Said
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.interview import is_enquiry
from protocol_agent.domain.playbook import Playbook
from protocol_agent.models import Protocol, Turn
from protocol_agent.replying import Replier, cited
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors import turns
from protocol_agent.selectors.playbook import current_playbook
from protocol_agent.streaming import Relay
from protocol_agent.understanding import extract, settle_intent

PASSAGES_WITHOUT_MODEL = 2
_OUR_FAULT = Text("The server could not finish this. If it happens again, tell an administrator.")


def answer(job: Job) -> None:
    reply = _pending_reply(job)
    if reply is None:
        return
    protocol, playbook, message = reply.protocol, current_playbook(), turns.message_before(reply)
    said = turns.as_said(message)
    intent = Intent(reply.intent) if reply.intent else _intent(protocol, said, playbook)
    now = replies.route_turn(protocol, by=SYSTEM, reply=reply, said=said, intent=intent)
    if intent in (Intent.CONFIRM_SYNC, Intent.GENERATE):
        notice = _on_command(protocol, now, message)
        written = replies.Written(notice.render(protocol.language), by_model=False, offers=notice.offers)
        replies.finish_reply(protocol, by=SYSTEM, reply=reply, written=written)
    elif gateway.is_configured():
        _by_model(job, reply, now, said, playbook)
    else:
        _without_model(reply, now, said)


def give_up(job: Job) -> None:
    if reply := _pending_reply(job):
        replies.fail_reply(reply.protocol, by=SYSTEM, reply=reply, reason=_OUR_FAULT)


def file_exchange(job: Job) -> None:
    reply = _reply_to_file(job)
    if reply is None:
        return
    extracted = extract(
        turns.said_up_to(reply, extraction.TURNS),
        board=selectors.board(reply.protocol),
        playbook=current_playbook(),
        stage=reply.stage,
        revising=reply.intent == Intent.REVISE,
        workspace=reply.protocol,
    )
    failure = extracted.error.reason if extracted.error else None
    replies.apply_extraction(reply.protocol, by=SYSTEM, reply=reply, facts=extracted.facts, failure=failure)


def give_up_filing(job: Job) -> None:
    if reply := _reply_to_file(job):
        replies.apply_extraction(reply.protocol, by=SYSTEM, reply=reply, facts=[], failure=_OUR_FAULT)


def _intent(protocol: Protocol, said: Said, playbook: Playbook) -> Intent:
    focus, language = protocol.focus, protocol.language
    return settle_intent(said.text, focus=focus, language=language, playbook=playbook, workspace=protocol).intent


def _on_command(protocol: Protocol, now: Situation, message: Turn) -> notices.Notice:
    if now.intent is Intent.GENERATE:
        return notices.on_generate(now.board)
    may_confirm = allows(protocol.role_of(message.author) if message.author else None, Permission.CONFIRM_STAGE)
    return notices.on_confirm(now.board, now.stage, may_confirm=may_confirm)


def _by_model(job: Job, reply: Turn, now: Situation, said: Said, playbook: Playbook) -> None:
    protocol, relay = reply.protocol, Relay(job, reply)
    history = turns.history_before(reply, now.stage)
    replier = Replier(protocol, now, reply_messages(now, playbook=playbook, title=protocol.name, history=history))
    try:
        with relay.running() as on_text:
            written = replier.write(on_text)
    except ModelError as error:
        replies.interview_instead(
            protocol,
            by=SYSTEM,
            reply=reply,
            now=now,
            said=said,
            saying=Text("The language model is not answering, so for now we go on as a guided interview."),
            failure=error.reason,
            begun=relay.text,
        )
    else:
        replies.finish_reply(protocol, by=SYSTEM, reply=reply, written=written)


def _without_model(reply: Turn, now: Situation, said: Said) -> None:
    protocol, before = reply.protocol, turns.reply_before(reply)
    saying, hits = None, []
    if before is None or before.by_model:
        saying = Text(
            "No language model is connected, so this is a guided interview: I ask for what is missing and put your "
            "answer on the board. Say “skip” to leave a question for later."
        )
    if is_enquiry(now, said):
        hits = search(said.text, workspace=protocol, language=protocol.language, limit=PASSAGES_WITHOUT_MODEL).hits
    replies.interview_instead(
        protocol,
        by=SYSTEM,
        reply=reply,
        now=now,
        said=said,
        saying=saying,
        citations=cited(hits),
    )


def _pending_reply(job: Job) -> Turn | None:
    return Turn.objects.filter(job=job, state=Turn.State.PENDING).select_related("protocol").first()


def _reply_to_file(job: Job) -> Turn | None:
    return Turn.objects.filter(pk=job.payload["turn"], filing=Turn.State.PENDING).select_related("protocol").first()
