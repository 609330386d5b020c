"""What a model's prose states that nobody supplied: a number, a citation, an identifier or a claim of approval."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Protocol

from core.text import Text
from protocol_agent.domain import quantities
from protocol_agent.domain.wording.letters import Span, folded, pattern, sentences, trimmed


class Known(Protocol):
    """The part of a document's facts that prose is held against."""

    @property
    def title(self) -> str: ...
    @property
    def stages(self) -> Mapping[str, Mapping[str, Any]]: ...
    @property
    def answers(self) -> Mapping[str, str]: ...


class Kind(StrEnum):
    NUMBER = auto()
    CITATION = auto()
    IDENTIFIER = auto()
    CLAIM = auto()


_REASONS = {
    Kind.NUMBER: Text("a number that nobody supplied"),
    Kind.CITATION: Text("a citation that nobody supplied"),
    Kind.IDENTIFIER: Text("a registry or approval number that nobody supplied"),
    Kind.CLAIM: Text("a claim of approval, registration or funding that nobody supplied"),
}


@dataclass(frozen=True)
class Flag:
    kind: Kind
    start: int
    end: int
    words: str

    @property
    def reason(self) -> Text:
        return _REASONS[self.kind]


_YEAR = r"(?:19|20)\d\d"
_SURNAME = r"(?<![A-Za-z])[A-Z][a-zà-ÿA-Z'’-]{1,30}"
_ITS_YEAR = rf"(?:[,，]? ?(?:[(（]{_YEAR}[)）]|{_YEAR}))?"
# `name`, where a pattern has one, is the part that a source must hold; otherwise it must hold the whole.
_CITATIONS = [
    re.compile(source)
    for source in (
        r"(?i:https?://|www\.|doi:? ?(?=10\.)|(?<![\d.])(?=10\.\d{4,9}/))(?P<name>[!-~]{2,200}[A-Za-z0-9/])",
        r"(?i:PMID|PMCID)[:：]? ?(?P<name>(?:PMC)?\d{4,10})",
        rf"(?P<name>{_SURNAME})(?: et al\.?| and colleagues"
        rf"| ?等(?=人|[(（,，]? ?{_YEAR}|的?研究|报道|发现)){_ITS_YEAR}",
        rf"(?<=[(（;；])\s?(?P<name>{_SURNAME})(?: (?:and|&) {_SURNAME})?[,，]? ?{_YEAR}(?=[)）;；])",
        rf"(?P<name>{_SURNAME})(?: (?:and|&) {_SURNAME})? \({_YEAR}\)",
        rf"(?P<name>[一-鿿]{{1,2}})等人?(?:[(（]{_YEAR}年?[)）]|[,，] ?{_YEAR}(?=[)）])|(?=报道))",
        r"(?<![A-Za-z])(?!RCT)(?P<name>[A-Z]{3,15}(?:-[A-Z0-9]{1,8})?) ?(?:trial|study|guidelines?|研究|试验|指南)",
        r"《(?P<name>[^《》\n]{2,80})》",
    )
]
_NUMBERED_CITATION = re.compile(r"[\[［【]\d{1,3}(?: ?[-–,，] ?\d{1,3}){0,10}[\]］】]")
_IDENTIFIER = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:NCT|ChiCTR|ISRCTN|ACTRN|DRKS|UMIN|jRCT|KCT|CTRI?|IRCT|EudraCT|IRB)[-/ ]?"
    r"(?:[A-Z]{1,4}-?)?\d{3}[0-9A-Za-z/-]{0,24}"
    r"|[A-Z]{1,8}-?\d{4,12}(?:[-/][A-Za-z0-9]{1,10}){1,4}|[A-Z]{2,8}\d{6,14}"
    rf"|{_YEAR}(?:[-/][A-Z]{{1,6}}){{1,2}}[-/]?\d{{1,6}}(?:-\d{{1,4}})?)"
    rf"|(?:伦[审理批]字?)?[\[〔(（【]{_YEAR}[\]〕)）】][一-鿿]{{0,6}}?[(（]?\d{{1,6}}[)）]?号"
)

_DONE = r"(?:has|have|had|was|were|is|are)(?: already| now| also)?(?: been)?(?: [a-z]{2,14}ly)?(?: reviewed and)?"
_BOARD = r"(?:ethic|review board|<irb>|<rec>)"


@dataclass(frozen=True)
class _Claim:
    says: re.Pattern[str]
    answer: str = ""  # the to-do item whose answer makes it true


_CLAIMS = (
    _Claim(
        pattern(
            rf"<{_DONE} (?:approved|granted|exempted|waived|cleared)>.{{0,80}}{_BOARD}"
            rf"|<(?:study|trial|protocol|research) {_DONE} (?:approved|exempted)>"
            rf"|<(?:approval|waiver|exemption|clearance)>.{{0,80}}<{_DONE} (?:obtained|granted|received|given)>"
            rf"|<(?:obtained|received|holds|has) (?:[a-z]{{2,15}} ){{0,3}}(?:approval|clearance)>"
            rf"|{_BOARD}.{{0,60}}(?<!be )<(?:approved|granted|waived)>"
            r"|(?:已|获得?了|通过了|取得了).{0,30}(?:伦理|批准(?!上市|用于)|批件|立项|豁免)"
            r"|伦理.{0,20}已.{0,6}(?:批准|通过|同意)|^(?:本研究|本方案|本试验)(?:经|获).{0,30}(?:批准|审查通过)[。(，,]"
        ),
        "ethics_approval",
    ),
    _Claim(pattern(rf"<{_DONE} registered (?:at|with|in|on|as|under)>|已.{{0,30}}(?:注册|备案)"), "registration"),
    _Claim(
        pattern(
            rf"<{_DONE} (?:funded|sponsored|insured|supported by (?:a |the )?grant)>"
            r"|[由获受得].{1,30}资助|已.{0,12}(?:投保|保险)"
        ),
        "funding",
    ),
    _Claim(
        pattern(
            rf"<(?:committee|board|dsmb|dmc) {_DONE} (?:established|appointed|set up)>"
            r"|已.{0,4}[成设]立.{0,16}委员会"
        )
    ),
)
_LICENSED = pattern(rf"<{_DONE} (?:approved|licen[sc]ed) (?:for|in|by the (?:fda|ema|nmpa))>|获批|批准(?:上市|用于)")
_NOT_YET = pattern(
    r"<(?:not|once|after|until|before|when|if|unless|whether|provided)>"
    r"|尚未|未经|[将拟须待若]|如果|是否|(?:批准|通过|注册|备案|批件|同意)之?[前后]|方可"
)


def unsupported(text: str, facts: Known, sources: Iterable[str] = ()) -> list[Flag]:
    """In reading order, never overlapping. `sources` are the retrieved passages and any fixed text of the document."""
    sources = list(sources)
    stated = [facts.title, *facts.answers.values()]
    own = [*stated, *(value for _, value in quantities.leaves(facts.stages) if isinstance(value, str))]
    held = _squeezed("\n".join([*own, *sources]))
    named = [(Kind.CITATION, *found) for found in _citations(text, facts, held)]
    named += [(Kind.IDENTIFIER, found.span(), _squeezed(found[0]) in held) for found in _IDENTIFIER.finditer(text)]
    numbers = quantities.unsupplied(text, quantities.supplied(facts.stages, [*stated, *sources]))
    # The digits of a citation or an identifier are judged with it, and not again as numbers.
    candidates = [*named, *((Kind.NUMBER, span, False) for span in numbers)]
    claims = [(Kind.CLAIM, span, False) for span in _claims(text, facts, own, sources)]
    taken: list[Span] = []
    flags = []
    for kind, (start, end), is_held in (*claims, *candidates):
        if not any(start < other_end and other_start < end for other_start, other_end in taken):
            taken.append((start, end))
            if not is_held:
                flags.append(Flag(kind, start, end, text[start:end]))
    return sorted(flags, key=lambda flag: flag.start)


def _squeezed(text: str) -> str:
    return "".join(folded(text).split())


def _citations(text: str, facts: Known, held: str) -> Iterator[tuple[Span, bool]]:
    for citation in _CITATIONS:
        for found in citation.finditer(text):
            parts = [found["name"], *re.findall(rf"(?<!\d){_YEAR}(?!\d)", found[0])]
            yield found.span(), all(_squeezed(part) in held for part in parts)
    # A source's own "[3]" points into its reference list, not this protocol's.
    references = sum(bool(line.strip()) for line in facts.answers.get("references", "").splitlines())
    for found in _NUMBERED_CITATION.finditer(text):
        yield found.span(), all(0 < int(number) <= references for number in re.findall(r"\d+", found[0]))


def _claims(text: str, facts: Known, own: list[str], sources: list[str]) -> Iterator[Span]:
    """Another study's paper says that it was approved, so only this protocol's own facts can bear such a claim out."""
    for claim in _CLAIMS:
        answer = facts.answers.get(claim.answer, "")
        if not (_is_given(answer) or any(next(_asserted(claim.says, words), None) for words in own)):
            yield from _asserted(claim.says, text)
    if not any(next(_asserted(_LICENSED, words), None) for words in (*own, *sources)):
        yield from _asserted(_LICENSED, text)


def _is_given(answer: str) -> bool:
    return bool(answer.strip()) and not re.search(
        r"(?i)\b(?:no(?!\.)|not|none|pending|will|to be|tbd|n/a)\b|[无待将拟]|尚未|申请中|不适用", answer
    )


def _asserted(says: re.Pattern[str], text: str) -> Iterator[Span]:
    """The sentences that state it as done, and not as a plan, a condition or a denial."""
    plain = folded(text)
    for span in sentences(plain):
        start, end = trimmed(plain, *span)
        sentence = plain[start : span[1]]
        found = says.search(sentence)
        if found and not _NOT_YET.search(_clause_of(sentence, found)):
            yield start, end


def _clause_of(sentence: str, found: re.Match[str]) -> str:
    """From the comma before the match to just past it, where Chinese puts its "before" and "after"."""
    return sentence[max(sentence.rfind(mark, 0, found.start()) for mark in ",，") + 1 : found.end() + 4]
