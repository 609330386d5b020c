"""The chat without a model: it files each answer, and asks for the next field that is missing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.answers import (
    answer,
    input_at,
    is_mostly,
    meant_instead,
    methods_for,
    outcome_to_offer,
    takes_outcome,
)
from protocol_agent.domain.board import Board
from protocol_agent.domain.context import Previous, Situation
from protocol_agent.domain.display import label_of
from protocol_agent.domain.fields import Kind, visible_length
from protocol_agent.domain.filing import PRIMARY, filed_paths, with_facts
from protocol_agent.domain.focus import has_gaps, largest_gap, suggest
from protocol_agent.domain.grounding import ASSUMPTION, METHOD, Said, spotted
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.notices import Notice, Offer, OfferKind, quick_entry
from protocol_agent.domain.routing import INFORMING
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.stages import FIRST_STAGE, SAMPLE_SIZE, listed
from protocol_agent.domain.steering import Opening, is_nod, is_only_steering, is_pass, named_stage, opening_of
from protocol_agent.domain.wording.letters import folded
from protocol_agent.domain.wording.statements import is_question

QUESTION = "scientific_question.content"
_QUESTIONS = {
    QUESTION: Text(
        "What would you like to find out? Say it in a sentence: in which patients, about what, and with which outcome."
    ),
    "pico.population": Text("Which patients will you study? Give the condition, the age range and the setting."),
    "pico.intervention": Text("What is the intervention or exposure? If there is none, say “not applicable”."),
    "pico.comparison": Text(
        "What is it compared with, such as placebo or usual care? If nothing, say “not applicable”."
    ),
    "pico.outcome": Text("Which outcome will you measure, and when?"),
    "topic_evaluation.summary": Text(
        "Overall, is the study feasible, new and worth doing, and what is its largest risk?"
    ),
    "study_design.study_type": Text(
        "Which type of study is it, such as a randomised trial, a cohort study or a case-control study?"
    ),
    "endpoints.primary": Text("What is the primary endpoint? Say what is measured, how, and at which time point."),
}


@dataclass(frozen=True)
class Step:
    board: Board
    notice: Notice


def interview(now: Situation, said: Said, *, previous: Previous, saying: Text | None) -> Step:
    """`saying` opens the reply."""
    board, said_first = now.board, [saying] if saying else []
    path = _being_answered(now, said, previous.asked)
    meant = meant_instead(said.text) if now.intent in INFORMING and not now.opening else ""
    is_revision = now.intent is Intent.REVISE or bool(meant)
    try:
        filed = _revised(board, said, meant, previous) if is_revision else _answered(now, said, path)
    except InputError as error:
        again = [question(board, path)] if path else []
        return Step(board, Notice((*said_first, error.reason, *again), asked=path))
    paths = filed_paths(board, filed)
    offers = list(quick_entry(now))
    is_put_off = path == previous.asked and is_pass(said.text) and not is_nod(said.text)
    if is_revision and not paths:
        said_first.append(Text("I could not tell what to change. Make the change in the stage's form."))
        offers += [Offer(OfferKind.FORM, code) for code in _meant_stages(now, said, previous)]
    elif not paths and not is_put_off:
        said_first += _on_no_answer(now, said, path if path == previous.asked else "")
    for code in dict.fromkeys(one.partition(".")[0] for one in paths):
        said_first += _on_filing(filed, code)
        offers += [Offer(OfferKind.FORM, code)] * filed.is_ready(code)
    if is_revision and previous.asked in _all_gaps(filed, now.stage) and (paths or not named_stage(said.text)):
        following = previous.asked
    else:
        following = _next_path(now, filed, path, is_put_off=is_put_off)
    if following.startswith(SAMPLE_SIZE) and (refusal := _refusal(filed)):
        said_first.append(refusal.reason)
    if following:
        filed = filed.with_focus(following.partition(".")[0], "")
        offers += [Offer(OfferKind.FORM, SAMPLE_SIZE)] * following.startswith(SAMPLE_SIZE)
        last = question(filed, following)
    else:
        suggested = suggest(filed)
        last = suggested.reason
        offers.append(Offer(OfferKind.FORM, suggested.stage) if suggested.stage else Offer(OfferKind.GENERATE))
    return Step(filed, Notice((*said_first, last), tuple(dict.fromkeys(offers)), following))


def is_enquiry(now: Situation, said: Said) -> bool:
    """Whether the message asks something that only a model or the library can answer."""
    is_asking = now.intent is Intent.CHAT and is_question(folded(said.text)) and not is_pass(said.text)
    return is_asking and not is_only_steering(said.text) and opening_of(said.text) is not Opening.NOVICE


def question(board: Board, path: str) -> Text:
    if path == METHOD:
        choices = "\n".join(
            f"{n}. {DESIGNS[name].title.render(board.language)}" for n, name in enumerate(methods_for(board), 1)
        )
        return Text(
            "Which calculation fits the primary endpoint? Answer with its number. The form has more.\n\n%(choices)s",
            choices=choices,
        )
    if item := input_at(board, path):
        return Text("What do you assume for: %(field)s? %(hint)s", field=item.label, hint=item.help)
    field = board.field_at(path)
    if field.kind is Kind.TEXT and field.needs > 1 and board.value(path):
        return Text(
            "“%(field)s” has a start. Add to it or write it out in full: it needs at least %(count)s characters.",
            field=field.label,
            count=field.needs,
        )
    if outcome_to_offer(board, path):
        return Text(
            "What is the primary endpoint? Say what is measured, how, and at which time point, or say “same” to take "
            "the outcome that you gave under PICO."
        )
    return _QUESTIONS.get(path) or Text(
        "Please give: %(field)s. %(hint)s", field=label_of(board, path), hint=field.hint or ""
    )


def _being_answered(now: Situation, said: Said, asked: str) -> str:
    """The question that was asked while it is still open in this stage, or else the stage's first gap."""
    gaps = _gaps(now.board, now.stage)
    is_brief = visible_length(said.text) < now.board.field_at(QUESTION).needs
    if now.opening is Opening.RICH and not (is_brief and now.board.focus_because):
        return QUESTION if QUESTION in _gaps(now.board, FIRST_STAGE) else ""
    return asked if asked in gaps else next(iter(gaps), "")


def _answered(now: Situation, said: Said, path: str) -> Board:
    board = now.board
    if takes_outcome(board, path, said.text):
        return with_facts(board, answer(board, path, said, []))
    if is_pass(said.text) or is_only_steering(said.text) or now.opening is Opening.NOVICE:
        return board
    # A research question is the one answer that is itself a question.
    is_the_question = path == QUESTION and now.intent is Intent.CHAT and _is_research_question(said)
    if now.intent not in INFORMING and not is_the_question and now.opening is not Opening.RICH:
        return board
    spots = spotted(said, revising=False)
    answers = answer(board, path, said, spots) if path and now.opening is not Opening.SKIP else []
    if not answers and is_mostly(said.text, {fact.quote for fact in spots}):  # no passing mention: it may replace
        spots = [replace(fact, fills_only=False) for fact in spots]
    return with_facts(with_facts(board, answers, revising=True), spots)


def _revised(board: Board, said: Said, meant: str, previous: Previous) -> Board:
    """A correction that names no field is about the one that was filed last."""
    facts = spotted(said, revising=True)
    if meant and not facts and len(previous.filed) == 1 and _takes_one_answer(board, previous.filed[0], meant):
        facts = answer(board, previous.filed[0], replace(said, text=meant), [])
    return with_facts(board, facts, revising=True)


def _takes_one_answer(board: Board, path: str, words: str) -> bool:
    field = board.field_at(path)
    is_whole_text = field.kind is Kind.TEXT and visible_length(words) >= field.needs > 0
    return is_whole_text or path in (PRIMARY, METHOD) or input_at(board, path) is not None


def _meant_stages(now: Situation, said: Said, previous: Previous) -> list[str]:
    return [now.stage] if named_stage(said.text) else previous.filed_stages or [now.stage]


def _on_no_answer(now: Situation, said: Said, asked: str) -> Iterator[Text]:
    """Why a question comes again."""
    board = now.board
    if is_enquiry(now, said):
        yield Text("Without a model I cannot answer questions.")
    elif now.intent is Intent.ASK_GUIDANCE:
        gaps = [field for code in board.stages if has_gaps(board, code) for field in board.missing(code)]
        if gaps and not now.opening and not is_only_steering(said.text):
            yield Text("Still missing: %(fields)s.", fields=listed(field.shortfall for field in gaps))
    elif asked and now.intent in INFORMING and not is_only_steering(said.text):
        if asked == METHOD:
            yield Text("I could not tell which calculation that is. A size worked out elsewhere goes in the form.")
        else:
            yield Text("That gave me nothing to put on the board. Answer in a few words, or say “skip”.")


def _on_filing(board: Board, code: str) -> Iterator[Text]:
    draft = board.entries[code].draft
    if code == SAMPLE_SIZE and "inputs_used" in draft:
        yield Text(
            "The computed sample size is %(total)s. Check the power, significance level and dropout in its form.",
            total=draft["total"],
        )
    if board.is_ready(code):
        yield Text("“%(stage)s” is ready for you to read and confirm.", stage=board.stages[code].title)


def _is_research_question(said: Said) -> bool:
    return opening_of(said.text) is not Opening.NOVICE and any(
        fact.path.startswith((FIRST_STAGE, "pico.")) for fact in spotted(said, revising=False)
    )


def _gaps(board: Board, code: str) -> list[str]:
    if not has_gaps(board, code):
        return []
    askable = [field for field in board.missing(code) if field.kind in (Kind.TEXT, Kind.LIST)]
    paths = [f"{code}.{field.name}" for field in askable if f"{code}.{field.name}" != METHOD]
    if code != SAMPLE_SIZE:
        return paths
    if (design := DESIGNS.get(board.value(METHOD))) is None:
        return [METHOD] if methods_for(board) and not board.value(METHOD) else paths
    inputs = [ASSUMPTION + item.name for item in design.inputs if item.required]
    if (error := _refusal(board)) and input_at(board, f"{ASSUMPTION}{error.field}"):
        return [f"{ASSUMPTION}{error.field}"]
    return [path for path in inputs if board.value(path) is None] + paths


def _all_gaps(board: Board, start: str) -> list[str]:
    order = list(board.stages)
    at = order.index(start)
    return [path for code in order[at:] + order[:at] for path in _gaps(board, code)]


def _next_path(now: Situation, filed: Board, path: str, *, is_put_off: bool) -> str:
    """A question that was skipped waits at least until the rest of its stage has been asked."""
    start = (largest_gap(filed) if now.opening is Opening.RICH else None) or now.stage
    gaps, before = _all_gaps(filed, start), _gaps(now.board, now.stage)
    if is_put_off and path in gaps:
        gaps = gaps[gaps.index(path) + 1 :] + gaps[: gaps.index(path)]
    elif path in before:
        gaps = [other for other in before[before.index(path) :] if other in gaps] + gaps
    return next(iter(gaps), "")


def _refusal(board: Board) -> InputError | None:
    """Why the assumptions, once all are given, make no sample size."""
    design, inputs = DESIGNS.get(board.value(METHOD)), board.value("sample_size.inputs") or {}
    if design and has_gaps(board, SAMPLE_SIZE) and all(item.name in inputs for item in design.inputs if item.required):
        try:
            compute(design.name, inputs)
        except InputError as error:
            return error
    return None
