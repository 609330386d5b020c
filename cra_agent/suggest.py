"""Reads the study's protocol for rules to suggest, and for the requirements of the coverage map."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from core import jobs
from core.audit import SYSTEM
from core.errors import ConflictError, RefusedError
from core.models import Job
from core.text import Text
from cra_agent.actions.readings import finish_reading
from cra_agent.actions.requirements import FULL, store_requirements
from cra_agent.actions.suggestions import store_suggestions
from cra_agent.domain.briefing import briefing, outline
from cra_agent.domain.coverage import Quotes
from cra_agent.domain.prompts import instructions, section
from cra_agent.domain.proposals import MOST_AT_A_TIME, Proposals, Vetting, mending
from cra_agent.domain.protocol_text import Excerpt, ProtocolText, as_sent, evident_requirements, in_parts
from cra_agent.domain.quotes import Quotable
from cra_agent.domain.sight import EVERYTHING
from cra_agent.engine.identifiers import identifying_fields
from cra_agent.engine.rules import Rule
from cra_agent.judge import UNEXPECTED, SampledOpinions
from cra_agent.models import ProtocolReading, Requirement, Source, Suggestion
from cra_agent.selectors.readings import Kind, passages_of, readings
from cra_agent.selectors.rehearsal import rehearse
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.setup import setup_of
from cra_agent.selectors.sight import model_sight
from cra_agent.selectors.suggestions import suggestions
from cra_agent.wording import in_plain_words
from llm import gateway
from llm.errors import ModelError
from llm.messages import Message
from llm.selectors import current_endpoint


def perform(job: Job) -> None:
    reading = ProtocolReading.objects.get(job=job)
    if reading.finished_at:
        return
    reading.job = job  # this attempt's, so that a worker that lost its lease cannot report progress
    try:
        if reading.document is None:
            raise ConflictError(Text("The protocol was removed before it was read."), code="no_protocol")
        if reading.kind == Kind.SUGGESTIONS:
            _suggest(reading, reading.document.title, passages_of(reading.document))
        else:
            _list_requirements(reading, passages_of(reading.document))
    except RefusedError as error:
        finish_reading(reading.study, by=SYSTEM, reading=reading, problem=error.reason)


def give_up(job: Job) -> None:
    reading = ProtocolReading.objects.get(job=job)
    finish_reading(reading.study, by=SYSTEM, reading=reading, problem=UNEXPECTED)


def _list_requirements(reading: ProtocolReading, passages: list[Excerpt]) -> None:
    """What was found stays, although the model may fail further on."""
    study = reading.study

    def store(found: list[Excerpt], origin: str) -> None:
        if not store_requirements(study, by=SYSTEM, reading=reading, found=found, origin=origin):
            raise ConflictError(FULL, code="full")

    store(list(evident_requirements(passages)), Requirement.Origin.CODE)
    parts = in_parts(passages) if gateway.is_configured() else []
    for done, part in enumerate(parts):
        jobs.report_progress(reading.job, step="reading", done=done, total=len(parts))
        messages = [instructions("requirements", study.language), Message("user", section("Protocol", *as_sent(part)))]
        quotes = gateway.structured(messages, Quotes, purpose="requirements", workspace=study, temperature=0)
        store(list(filter(None, map(ProtocolText(part).locate, quotes.requirements))), Requirement.Origin.MODEL)
    finish_reading(study, by=SYSTEM, reading=reading)


def _suggest(reading: ProtocolReading, title: str, passages: list[Excerpt]) -> None:
    study, parts = reading.study, in_parts(passages)
    number, model = _next_part(reading, parts), current_endpoint().model
    messages, vetting = _prepared(reading, title, parts[number - 1])
    _propose(reading, messages, vetting)
    rehearsed = []
    for done, passed in enumerate(vetting.passed):
        jobs.report_progress(reading.job, step="rehearsing", done=done, total=len(vetting.passed))
        rehearsed.append((passed, rehearse(study, passed.rule, opinions=SampledOpinions(study))))
    place = {"part": number, "parts": len(parts)}
    store_suggestions(
        study, by=SYSTEM, reading=reading, rehearsed=rehearsed, dropped=vetting.dropped, model=model, **place
    )


def _next_part(reading: ProtocolReading, parts: list[list[Excerpt]]) -> int:
    """The one with the most demands still unanswered. One that last gave nothing waits until all others have too."""
    earlier = readings(reading.study, Kind.SUGGESTIONS).filter(document=reading.document)
    rounds = list(earlier.values_list("part", "added"))

    def promise(number: int) -> tuple[int, int]:
        added = [count for part, count in rounds if part == number]
        return -added.count(0), len(list(evident_requirements(parts[number - 1]))) - sum(added)

    return max(range(1, len(parts) + 1), key=promise)


def _prepared(reading: ProtocolReading, title: str, part: list[Excerpt]) -> tuple[list[Message], Vetting]:
    study = reading.study
    design, setup, sight = Source.objects.get(study=study).design, setup_of(study), model_sight(study)
    rules, earlier = [version.definition for version in current_rules(study)], suggestions(study, EVERYTHING)
    text = Quotable("\n".join(passage.text for passage in part))

    def is_elsewhere(rule: Rule) -> bool:
        return not (rule.source and text.find(rule.source.passage))

    undone = suggestions(study, sight).exclude(state=Suggestion.State.ACCEPTED)
    messages = briefing(
        part,
        in_plain_words(design),
        setup,
        hidden=sight.withheld | identifying_fields(design),
        rules=sorted(filter(sight.sees_rule, rules), key=is_elsewhere),
        earlier=[_as_told(each) for each in sorted(undone, key=lambda each: is_elsewhere(each.definition))],
        language=study.language,
    )
    vetting = Vetting(
        ProtocolText(part),
        title,
        design,
        setup,
        sight,
        known=[*rules, *(each.definition for each in earlier)],
        rejected=[each.definition for each in earlier if each.state == Suggestion.State.REJECTED],
        taken=study.rules.values_list("code", flat=True),
    )
    return messages, vetting


def _as_told(suggestion: Suggestion) -> dict[str, Any]:
    is_rejected = suggestion.state == Suggestion.State.REJECTED
    return outline(suggestion.definition) | ({"rejected": suggestion.reason or True} if is_rejected else {})


def _propose(reading: ProtocolReading, messages: Sequence[Message], vetting: Vetting) -> None:
    """What code refuses goes back to the model once."""

    def ask(step: str, *more: Message) -> Proposals:
        jobs.report_progress(reading.job, step=step)
        return gateway.structured([*messages, *more], Proposals, purpose="suggestions", workspace=reading.study)

    vetting.add(first := ask("asking"))
    faulty = [each for each in vetting.dropped if each.can_be_mended]
    if faulty and len(vetting.passed) < MOST_AT_A_TIME:
        with suppress(ModelError):  # the first answer stands
            vetting.add(ask("mending", *mending(first, faulty)))
