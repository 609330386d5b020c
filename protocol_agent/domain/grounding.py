"""From what a model proposes to facts that the conversation bears out. Whatever it does not bear out is dropped."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from core.errors import InputError
from core.text import LANGUAGES
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Field, Kind, is_empty
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input, is_blank
from protocol_agent.domain.sources import Origin, key_of
from protocol_agent.domain.stages import NOT_APPLICABLE
from protocol_agent.domain.steering import means_not_applicable
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import folded
from protocol_agent.domain.wording.numbers import Duration, durations_in, fractions_in, numbers_in, same_length
from protocol_agent.domain.wording.spotting import spot

LEAST_CONFIDENCE = 0.5
OWN_WORDS = 0.6  # the share of a value's words that the speaker must have used for it to count as theirs
METHOD = "sample_size.design"
ASSUMPTION = "sample_size.inputs."
STUDY_TYPE = "study_design.study_type"
_NOT_FROM_CHAT = ("sample_size.inputs", "sample_size.total", "sample_size.source")
_UNITS = {
    "accrual_months": "month",
    "follow_up_months": "month",
    "day": "day",
    "days_before": "day",
    "days_after": "day",
}
_MARKUP = "*_`\"'“”‘’"
_WORD = re.compile(r"[a-z]{3,}|[a-z]*\d+|(?=([一-鿿]{2}))")
_GLUE = frozenset({"the", "and", "with", "for", "are", "will", "that", "this", "who", "from"})
_BASELINE = re.compile("baseline|基线|入组当天")


@dataclass(frozen=True)
class Said:
    number: int
    role: str  # user, assistant, or product for what code wrote, which cannot be quoted
    text: str


@dataclass(frozen=True)
class Proposal:
    path: str
    value: Any
    quote: str
    confidence: float = 1
    remove: bool = False


@dataclass(frozen=True)
class Fact:
    path: str
    value: Any
    origin: Origin
    turn: int
    quote: str
    remove: bool = False
    fills_only: bool = False  # too unsure to replace what a person gave


def fileable(board: Board, codes: Iterable[str]) -> dict[str, Field]:
    paths = {f"{code}.{name}": field for code in codes for name, field in board.stages[code].all_fields.items()}
    return {path: field for path, field in paths.items() if path not in _NOT_FROM_CHAT}


def assumptions() -> dict[str, Input]:
    return {item.name: item for design in reversed(DESIGNS.values()) for item in design.inputs}


def spotted(said: Said, *, revising: bool) -> list[Fact]:
    """What rules alone can read in a person's message."""
    return [
        Fact(one.path, one.value, Origin.USER, said.number, one.quote, fills_only=not revising)
        for one in spot(said.text)
    ]


def grounded(proposals: Iterable[Proposal], turns: Sequence[Said], board: Board) -> list[Fact]:
    fields, inputs = fileable(board, board.stages), assumptions()
    speakers = sorted((said for said in turns if said.role != "product"), key=lambda s: (s.role != "user", -s.number))
    kept = {said.number: affirmed(said.text) for said in speakers}
    facts = []
    for proposal in proposals:
        found = next(((said, at) for said in speakers if (at := _located(proposal.quote, said.text))), None)
        if not found or not proposal.confidence >= LEAST_CONFIDENCE or is_empty(proposal.value):
            continue
        said, (start, end) = found
        evidence = _Evidence(said, said.text[start:end], kept[said.number][start:end], kept[said.number])
        name = proposal.path.removeprefix(ASSUMPTION)
        if proposal.path in fields:
            facts += evidence.about_field(proposal, fields[proposal.path], board)
        elif proposal.path.startswith(ASSUMPTION) and name in inputs:
            facts += evidence.about_assumption(proposal, inputs[name])
    return facts


def states_number(text: str, number: float, unit: str | None = None) -> bool:
    """As it is, as a percentage or, for a length of time in `unit`, in another unit."""
    amount = abs(Decimal(str(number)))
    lengths = durations_in(text) if unit else []
    if unit and any(same_length(Duration(amount, unit, ""), length) for length in lengths):
        return True
    return amount in (numbers_in(text) | fractions_in(text)) - {length.amount for length in lengths}


@dataclass(frozen=True)
class _Evidence:
    said: Said
    quote: str
    meant: str  # the quote without what the speaker rejected
    whole: str  # the turn, likewise

    def about_field(self, proposal: Proposal, field: Field, board: Board) -> list[Fact]:
        is_many = field.kind in (Kind.LIST, Kind.TABLE) and isinstance(proposal.value, list)
        values = proposal.value if is_many else [proposal.value]
        if proposal.remove:
            mine = self.said.role == "user"
            return [Fact(proposal.path, v, Origin.USER, self.said.number, self.quote, True) for v in values if mine]
        read = (self._read(proposal.path, field, value, board) for value in values)
        return [self._fact(proposal.path, *one) for one in read if one]

    def about_assumption(self, proposal: Proposal, item: Input) -> list[Fact]:
        """Only a person supplies one, and a number that they gave for another input is not this one."""
        try:
            value = item.read(proposal.value)
        except InputError:
            return []
        if self.said.role != "user" or proposal.remove or is_blank(proposal.value):
            return []
        if item.choices:
            return [self._fact(proposal.path, value, self._names(item.choices[value].render, str(value)))]
        named = {one.path for one in spot(self.said.text) if one.value == value}
        is_borne_out = states_number(self.meant, float(value)) and (not named or proposal.path in named)
        return [self._fact(proposal.path, value, True)] if is_borne_out else []

    def _fact(self, path: str, value: Any, own_words: bool) -> Fact:
        origin = Origin.ASSISTANT if self.said.role != "user" else Origin.USER if own_words else Origin.READING
        return Fact(path, value, origin, self.said.number, self.quote)

    def _read(self, path: str, field: Field, value: Any, board: Board) -> tuple[Any, bool] | None:
        """The value as it is stored, and whether it is in the speaker's own words."""
        if path == METHOD:
            return (value, self._names(DESIGNS[value].title.render, value)) if value in list(DESIGNS) else None
        if field.kind is Kind.TABLE:
            return self._row(field, value, board.value(path) or [])
        if path.startswith("pico.") and field.needs and isinstance(value, str) and means_not_applicable(value):
            return NOT_APPLICABLE.render(board.language), means_not_applicable(self.meant)
        if path == STUDY_TYPE and isinstance(value, str):
            named = design_kinds(self.meant)
            if design_kinds(value) - named or (named and not design_kinds(value)):
                return None
            if named:
                return (value.strip(), True) if self._has_quantities(value, "") else None
        return self._cell(field, value, (board.value(path) or "") if field.kind is Kind.TEXT else "")

    def _cell(self, field: Field, value: Any, present: str = "") -> tuple[Any, bool] | None:
        if field.kind is Kind.CHOICE:
            return (value, self._names(field.choices[value].render, value)) if value in list(field.choices) else None
        if field.kind is Kind.NUMBER:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            is_day_zero = field.name == "day" and value == 0 and _BASELINE.search(folded(self.meant))
            is_said = is_number and (is_day_zero or states_number(self.meant, value, _UNITS.get(field.name)))
            return (value, True) if is_said else None
        if not isinstance(value, str):
            return None
        text = value.strip() if field.kind is Kind.TEXT else " ".join(value.split())
        words, known = _words(text), f"{self.whole}\n{present}"
        is_quoted = key_of(text) in key_of(self.meant)
        if not text or not (is_quoted or words & _words(self.meant)) or not self._has_quantities(text, present):
            return None
        if design_kinds(affirmed(text)) - design_kinds(known):
            return None
        return text, is_quoted or len(words & _words(known)) >= OWN_WORDS * len(words)

    def _row(self, field: Field, value: Any, present: list[dict[str, Any]]) -> tuple[Any, bool] | None:
        """The cells that are borne out. A row that is on the board already may go by its name there."""
        first, *others = field.columns
        name = value.get(first.name) if isinstance(value, dict) else None
        if not isinstance(name, str):
            return None
        is_known = field.name == "measures" or any(key_of(row[first.name]) == key_of(name) for row in present)
        read = {first.name: (name.strip(), True) if is_known else self._cell(first, name)}
        for column in others:
            cell = value.get(column.name)
            if column.kind is not Kind.LIST:
                read[column.name] = self._cell(column, cell)
            elif isinstance(cell, list) and (items := [one for item in cell if (one := self._cell(column, item))]):
                read[column.name] = [text for text, _ in items], all(own for _, own in items)
        cells = {name: one for name, one in read.items() if one}
        if first.name not in cells or (is_known and len(cells) == 1):
            return None
        return {name: cell for name, (cell, _) in cells.items()}, all(own for _, own in cells.values())

    def _has_quantities(self, value: str, present: str) -> bool:
        known = f"{self.meant}\n{present}"
        lengths = durations_in(known)
        return numbers_in(value) <= numbers_in(known) | fractions_in(known) and all(
            any(same_length(length, other) for other in lengths) for length in durations_in(value)
        )

    def _names(self, label: Any, code: str) -> bool:
        names = [code.replace("_", "-"), *(label(language) for language in LANGUAGES)]
        return any(key_of(name).replace("-", "") in key_of(self.meant).replace("-", "") for name in names)


def _located(quote: str, text: str) -> tuple[int, int] | None:
    """Case, width, spacing and Markdown aside. A quote that starts or ends inside a number is not found there."""
    plain = folded(text)
    places = [n for n, letter in enumerate(plain) if not letter.isspace() and letter not in _MARKUP]
    letters = "".join(plain[n] for n in places)
    wanted = "".join(c for c in folded(quote) if not c.isspace() and c not in _MARKUP).rstrip(".。")
    for match in re.finditer(re.escape(wanted), letters) if wanted else ():
        start, end = places[match.start()], places[match.end() - 1] + 1
        if not _splits_number(plain, start) and not _splits_number(plain, end):
            return start, end
    return None


def _splits_number(plain: str, at: int) -> bool:
    before, after = plain[max(at - 2, 0) : at], plain[at : at + 2]
    return bool(
        (re.search(r"\d$", before) and re.match(r"\.?\d|%", after))
        or (re.search(r"\d\.$", before) and after[:1].isdigit())
    )


def _words(text: str) -> set[str]:
    """The start of each English word, so that endings do not matter, and each pair of Chinese characters."""
    return {(match[1] or match[0])[:5] for match in _WORD.finditer(folded(text)) if match[0] not in _GLUE}
