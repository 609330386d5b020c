"""Reads a message as the answer to the guided interview's question."""

import re
from decimal import Decimal

from core.errors import InputError
from core.text import LANGUAGES, Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Kind, visible_length
from protocol_agent.domain.grounding import ASSUMPTION, METHOD, STUDY_TYPE, Fact, Said
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input
from protocol_agent.domain.sources import Origin, key_of
from protocol_agent.domain.stages import NOT_APPLICABLE
from protocol_agent.domain.steering import means_not_applicable
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.numbers import fractions_in, numbers_in

ABOUT_SOMETHING_ELSE = 0.6  # the share of a message that other fields must take up for it to be no answer
_USUAL = ("two-means", "two-proportions", "logrank", "noninferiority-means", "noninferiority-proportions")
_METHODS = {
    "crossover": (),
    "cohort": ("cohort", "two-means", "logrank"),
    "case_control": ("case-control",),
    "cross_sectional": ("prevalence", "correlation"),
    "diagnostic": ("diagnostic", "roc-auc"),
    "single_arm": ("one-proportion", "one-mean", "simon"),
    "before_after": ("paired-means",),
    "case_series": ("prevalence",),
    "systematic_review": (),
    "qualitative": (),
}
_BULLET = re.compile(r"^\s*(?:[-*•]\s|\d{1,2}[.)、](?!\d))\s*")
_NEGATIVE = re.compile(r"(?<![\w%])[-−]\.?\d")


def methods_for(board: Board) -> list[str]:
    """The usual ones for the study's type. The form has them all."""
    kinds = design_kinds(affirmed(board.value(STUDY_TYPE) or ""))
    return [name for name in next((_METHODS[kind] for kind in _METHODS if kind in kinds), _USUAL) if name in DESIGNS]


def input_at(board: Board, path: str) -> Input | None:
    design = DESIGNS.get(board.value(METHOD))
    return next((item for item in design.inputs if ASSUMPTION + item.name == path), None) if design else None


def answer(board: Board, path: str, said: Said, spots: list[Fact]) -> list[Fact]:
    """`spots` are what rules read in it. Raises InputError when it is meant as the answer and cannot be used."""
    values: list[object]
    if path == METHOD:
        values = [*_method(board, said.text)]
    elif item := input_at(board, path):
        is_named = any(fact.path.startswith(ASSUMPTION) for fact in spots)
        values = [] if is_named else [_number(item, said.text)]
    else:
        values = [*_words(board, path, said.text.strip(), spots)]
    return [Fact(path, value, Origin.USER, said.number, said.text.strip()) for value in values]


def _words(board: Board, path: str, text: str, spots: list[Fact]) -> list[str]:
    field = board.field_at(path)
    if path.startswith("pico.") and means_not_applicable(text):
        return [NOT_APPLICABLE.render(board.language)]
    if field.kind is Kind.TEXT and field.needs > 1:  # a sentence, which may well hold other fields too
        so_far = board.value(path)
        return [f"{so_far} {text}" if so_far and visible_length(text) < field.needs else text]
    mine = [fact for fact in spots if fact.path == path]
    others = {fact.quote for fact in spots if fact.path != path and board.value(fact.path) is None}
    if mine and (others or affirmed(text) != text or key_of(mine[0].quote) != key_of(mine[0].value)):
        return [fact.value for fact in mine]
    if not mine and len(key_of("".join(others))) >= ABOUT_SOMETHING_ELSE * len(key_of(text)):
        return []
    return (
        [_BULLET.sub("", line).strip() for line in text.splitlines() if line.strip()]
        if field.kind is Kind.LIST
        else [text]
    )


def _method(board: Board, text: str) -> list[str]:
    offered, typed = methods_for(board), key_of(text).replace("-", "")
    if typed in [str(n) for n in range(1, len(offered) + 1)]:
        return [offered[int(typed) - 1]]
    names = {
        key_of(spelling).replace("-", ""): name
        for name, design in DESIGNS.items()
        for spelling in (name, *(design.title.render(language) for language in LANGUAGES))
    }
    return [names[typed]] if typed in names else []


def _number(item: Input, text: str) -> float | str:
    meant = affirmed(text)
    numbers = (fractions_in(meant) if item.is_fraction else set()) or numbers_in(meant)
    if len(numbers) != 1:
        raise InputError(Text("Give one number for: %(input)s.", input=item.label))
    return item.read(str(numbers.pop() * Decimal(-1 if _NEGATIVE.search(meant) else 1)))
