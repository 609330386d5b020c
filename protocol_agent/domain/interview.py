"""The chat without a model: it files each answer, and asks for the next field that is missing."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.answers import answer, input_at, methods_for
from protocol_agent.domain.board import Board
from protocol_agent.domain.context import Situation
from protocol_agent.domain.display import label_of
from protocol_agent.domain.fields import Kind
from protocol_agent.domain.filing import filed_paths, with_facts
from protocol_agent.domain.focus import has_gaps, largest_gap, suggest
from protocol_agent.domain.grounding import ASSUMPTION, METHOD, Said, spotted
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.notices import Notice, Offer, OfferKind, quick_entry
from protocol_agent.domain.routing import INFORMING
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.stages import FIRST_STAGE, SAMPLE_SIZE
from protocol_agent.domain.steering import Opening, is_only_steering, is_pass, opening_of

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


def interview(now: Situation, said: Said, *, asked: str, saying: Text | None) -> Step:
    """`asked` is the path that the reply before asked for, and `saying` opens the reply."""
    board, said_first = now.board, [saying] if saying else []
    is_revision = now.intent is Intent.REVISE
    path = _being_answered(now, asked)
    try:
        filed = _filed(now, said, path)
    except InputError as error:
        return Step(board, Notice((*said_first, error.reason, question(board, path)), asked=path))
    paths = filed_paths(board, filed)
    offers = list(quick_entry(now))
    if now.intent is Intent.CHAT and not paths and opening_of(said.text) is not Opening.NOVICE:
        said_first.append(Text("Without a model I cannot answer questions."))
    if is_revision and not paths:
        said_first.append(Text("I could not tell what to change. Make the change in the stage's form."))
        offers.append(Offer(OfferKind.FORM, now.stage))
    for code in dict.fromkeys(one.partition(".")[0] for one in paths):
        if filed.is_ready(code):
            said_first.append(Text("“%(stage)s” is ready for you to read and confirm.", stage=filed.stages[code].title))
            offers.append(Offer(OfferKind.FORM, code))
    start = (largest_gap(filed) if now.opening is Opening.RICH else None) or now.stage
    following = _next_path(filed, start, passed=path if is_pass(said.text) and path == asked else "")
    if following.startswith(SAMPLE_SIZE) and (refusal := _refusal(filed)):
        said_first.append(refusal.reason)
    if following:
        filed = filed.with_focus(following.partition(".")[0], "")
        offers += [Offer(OfferKind.FORM, SAMPLE_SIZE)] * following.startswith(SAMPLE_SIZE)
        last = [question(filed, following)]
    else:
        last = list(_closing(filed))
        suggested = suggest(filed).stage
        offers.append(Offer(OfferKind.FORM, suggested) if suggested else Offer(OfferKind.GENERATE))
    return Step(filed, Notice((*said_first, *last), tuple(dict.fromkeys(offers)), following))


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
            "That is a start. Please write it out in full: this needs at least %(count)s characters.", count=field.needs
        )
    return _QUESTIONS.get(path) or Text(
        "Please give: %(field)s. %(hint)s", field=label_of(board, path), hint=field.hint or ""
    )


def _being_answered(now: Situation, asked: str) -> str:
    """The question that was asked while it is still open in this stage, or else the stage's first gap."""
    gaps = _gaps(now.board, now.stage)
    if now.opening is Opening.RICH:
        return QUESTION if QUESTION in _gaps(now.board, FIRST_STAGE) else ""
    return asked if asked in gaps else next(iter(gaps), "")


def _filed(now: Situation, said: Said, path: str) -> Board:
    board, revising = now.board, now.intent is Intent.REVISE
    if is_pass(said.text) or is_only_steering(said.text) or now.opening is Opening.NOVICE:
        return board
    # A research question is the one answer that is itself a question.
    is_the_question = path == QUESTION and now.intent is Intent.CHAT and _is_research_question(said)
    if now.intent not in INFORMING and not is_the_question and now.opening is not Opening.RICH:
        return board
    spots = spotted(said, revising=revising)
    if path and not revising and now.opening is not Opening.SKIP:
        board = with_facts(board, answer(board, path, said, spots), revising=True)
    return with_facts(board, spots, revising=revising)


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


def _next_path(board: Board, start: str, *, passed: str) -> str:
    order = list(board.stages)
    at = order.index(start)
    gaps = [path for code in order[at:] + order[:at] for path in _gaps(board, code)]
    if passed in gaps:
        gaps = gaps[gaps.index(passed) + 1 :] + gaps[: gaps.index(passed)]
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


def _closing(board: Board) -> Iterator[Text]:
    draft = board.entries[SAMPLE_SIZE].draft
    if "inputs_used" in draft and not board.is_settled(SAMPLE_SIZE):
        yield Text(
            "The computed sample size is %(total)s. Check the power, significance level and dropout in its form.",
            total=draft["total"],
        )
    yield suggest(board).reason
