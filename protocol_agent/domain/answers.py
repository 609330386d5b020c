"""Reads a message as the answer to the guided interview's question."""

import re
from decimal import Decimal

from core.errors import InputError
from core.text import LANGUAGES, Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Kind, visible_length
from protocol_agent.domain.filing import PRIMARY
from protocol_agent.domain.grounding import ASSUMPTION, METHOD, STUDY_TYPE, Fact, Said
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input
from protocol_agent.domain.sources import Origin, key_of
from protocol_agent.domain.stages import NOT_APPLICABLE, SAMPLE_SIZE
from protocol_agent.domain.steering import is_pass, means_not_applicable, named_stage
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import fractions_in, numbers_in
from protocol_agent.domain.wording.statements import is_question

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
OUTCOME = "pico.outcome"
_BULLET = re.compile(r"^\s*(?:[-*•]\s|\d{1,2}[.)、](?!\d))\s*")
_NEGATIVE = re.compile(r"(?<![\w%])[-−]\.?\d")
_SAME = pattern(
    r"(?:yes|(?:yes,? )?(?:it's |it is )?(?:the )?same(?: one| thing| as (?:above|before|(?:the )?(?:pico )?outcome))?"
    r"|as above|是的?|对的?|就?是?这个|同上|同前|同结局"
    r"|(?:[和与跟](?:上面|前面|刚才|结局))?(?:一样|相同|一致)的?)\W{0,3}"
)
_ORDINALS = ("first|第一", "second|第二", "third|第三", "fourth|第四", "fifth|第五")
_PLACES = [
    pattern(rf"(?:option|number|no\.|the|选择?|第)?~(?:{n}|{word})~(?:one|[个种项])?吧?\W{{0,3}}")
    for n, word in enumerate(_ORDINALS, 1)
]
# The first that fits, among the calculations that were offered.
_METHOD_WORDS = {
    "noninferiority-means": "(?:non-?inferior|非劣).{0,20}(?:mean|均[数值])|均[数值].{0,4}非劣",
    "noninferiority-proportions": "(?:non-?inferior|非劣).{0,20}(?:proportion|rate|率)|率.{0,4}非劣",
    "logrank": "survival|time[- ]to[- ]event|log-?rank|生存",
    "cohort": "relative risk|相对危险|<proportions|率的?比较",
    "two-means": "<means?>|continuous|<t[- ]test|均[数值]|连续|t~检验",
    "two-proportions": "<proportions?>|<rates>|binary|chi-?squared?|率的?比较|两.{0,2}率|二分类|卡方",
}
_METHOD_SIGNS = {name: pattern(words) for name, words in _METHOD_WORDS.items()}
_NOT_SUPERIORITY = pattern("inferior|equivalen|非劣|等效|paired|配对|cluster|整群")
_RATE_OF_ARM = r"(?: group| arm)?[ :=是为约]{0,4}(\d{1,2}(?:\.\d{1,3})?~%|0?\.\d{1,4})"
_ARM_RATES = {
    f"{ASSUMPTION}p0": pattern(f"(?:<controls?|<placebo|对照组|安慰剂组){_RATE_OF_ARM}"),
    f"{ASSUMPTION}p1": pattern(f"(?:<treatment|<intervention|[试实]验组|治疗组|干预组){_RATE_OF_ARM}"),
}
_SECOND_THOUGHT = (
    r"(?:sorry|oops|wait|correction)[,，:.!]|no,? wait>|no,? sorry>|不对|[说写打]错了|抱歉[,，]|不好意思[,，]|更正"
)
_PUT_INSTEAD = r"i meant?>|make (?:it|that)>|change (?:it|that) to>|(?:it|that) should be>|应该?[是为]|改[成为]|换成"
_CORRECTION = pattern(
    rf"(?:(?:no|actually|哦|啊|不|算了)[,， ]{{1,2}})?"
    rf"(?:(?:{_SECOND_THOUGHT})[,，:。 ]{{0,3}}(?:{_PUT_INSTEAD}|it's>|it is>|是)?"
    rf"|{_PUT_INSTEAD})(?P<meant>.{{1,300}}?)(?:吧| instead| please)?[.。! ]{{0,3}}"
)


def meant_instead(text: str) -> str:
    """The new words of a correction that names no field, as in "sorry, I meant placebo". Otherwise empty."""
    found = _CORRECTION.fullmatch(folded(text.strip()))
    meant = affirmed(text.strip()[slice(*found.span("meant"))]).strip(" ,，:：") if found else ""
    return "" if is_pass(meant) or is_question(folded(meant)) or named_stage(meant) else meant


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
    if path.startswith(SAMPLE_SIZE) and (rates := _arm_rates(said)):
        return rates
    if path == METHOD:
        values = [*_method(board, said.text, spots)]
    elif takes_outcome(board, path, said.text):
        values = [board.value(OUTCOME)]
    elif item := input_at(board, path):
        is_named = any(fact.path.startswith(ASSUMPTION) for fact in spots)
        values = [] if is_named else [_number(item, said.text)]
    else:
        values = [*_words(board, path, said.text.strip(), spots)]
    return [Fact(path, value, Origin.USER, said.number, said.text.strip()) for value in values]


def outcome_to_offer(board: Board, path: str) -> str | None:
    """The PICO's outcome is most often the primary endpoint too, and need not be typed twice."""
    outcome: str | None = board.value(OUTCOME)
    return outcome if path == PRIMARY and outcome and not means_not_applicable(outcome) else None


def takes_outcome(board: Board, path: str, text: str) -> bool:
    return bool(outcome_to_offer(board, path) and _SAME.fullmatch(folded(text.strip())))


def is_mostly(text: str, quotes: set[str]) -> bool:
    return len(key_of("".join(quotes))) >= ABOUT_SOMETHING_ELSE * len(key_of(text))


def _arm_rates(said: Said) -> list[Fact]:
    """Elsewhere "control 0.9%" may be saline, but not in answer to a question about the sample size."""
    plain = folded(affirmed(said.text))
    return [
        Fact(path, float(min(fractions_in(found[1]) or numbers_in(found[1]))), Origin.USER, said.number, said.text)
        for path, rule in _ARM_RATES.items()
        if (found := rule.search(plain))
    ]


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
    elsewhere = {fact.quote for fact in spots if fact.path == STUDY_TYPE} | others
    if not mine and is_mostly(text, elsewhere):
        return []
    return (
        [_BULLET.sub("", line).strip() for line in text.splitlines() if line.strip()]
        if field.kind is Kind.LIST
        else [text]
    )


def _method(board: Board, text: str, spots: list[Fact]) -> list[str]:
    offered, typed = methods_for(board), key_of(text).replace("-", "")
    plain = folded(affirmed(text)).strip()
    if by_place := [name for name, place in zip(offered, _PLACES, strict=False) if place.fullmatch(plain)]:
        return by_place
    names = {
        key_of(spelling).replace("-", ""): name
        for name, design in DESIGNS.items()
        for spelling in (name, *(design.title.render(language) for language in LANGUAGES))
    }
    if typed in names:
        return [names[typed]]
    if any(fact.path.startswith(ASSUMPTION) for fact in spots):  # "a difference in means of 2" chooses nothing
        return []
    fitting = [name for name, sign in _METHOD_SIGNS.items() if name in offered and sign.search(plain)]
    return [name for name in fitting if name.startswith("noninferiority") or not _NOT_SUPERIORITY.search(plain)][:1]


def _number(item: Input, text: str) -> float | str:
    meant = affirmed(text)
    numbers = (fractions_in(meant) if item.is_fraction else set()) or numbers_in(meant)
    if len(numbers) != 1:
        raise InputError(Text("Give one number for: %(input)s.", input=item.label))
    return item.read(str(numbers.pop() * Decimal(-1 if _NEGATIVE.search(meant) else 1)))
