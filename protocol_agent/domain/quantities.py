"""Whether a number in a model's prose is one that somebody supplied. 12 weeks does not vouch for 12% or 12 patients."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from protocol_agent.domain.wording.letters import Span, folded, pattern
from protocol_agent.domain.wording.numbers import Duration, Mention, durations_in, mentions_in, same_length

# Other scenarios and software versions are not facts about the study.
_NOT_FACTS = frozenset({"sensitivity", "software", "warnings"})
_HEAD_COUNTS = frozenset({"total", "groups", "total_before_dropout", "groups_before_dropout", "monthly_recruitment"})
_TYPED_LENGTHS = {"accrual_months": "month", "follow_up_months": "month"} | dict.fromkeys(
    ("day", "days_before", "days_after"), "day"
)

_PEOPLE = pattern(
    r"~[例名人]|(?: [a-z-]{1,15})? (?:participants?|patients?|subjects?|adults|children|people|women|men|volunteers)>"
)
_MEASURE = pattern(r"~-?(mmhg|[mμµk]?g|[md]?l|[mμµ]?mol|iu|[cm]m)>")
_GROUPS = pattern(r"个?[一-鿿]{0,4}?[组臂]|[- ](?:[a-z-]{1,15} )?(?:groups?|arms?|treatments)>")
_PERCENT_SIGN = pattern("~%")
_IN_A_NAME = pattern(r"(?:[A-Za-z]|[A-Z]{2}-|\b[Tt]ype )$")  # HbA1c, COVID-19, type 2
_NAMES_A_TYPE = pattern("~型")


@dataclass
class Supplied:
    plain: set[Decimal] = field(default_factory=set)  # with no unit that is known here
    every: set[Decimal] = field(default_factory=set)
    fractions: set[Decimal] = field(default_factory=set)
    lengths: list[Duration] = field(default_factory=list)
    people: set[Decimal] = field(default_factory=set)
    measures: set[tuple[Decimal, str]] = field(default_factory=set)
    groups: set[Decimal] = field(default_factory=set)

    def add_text(self, text: str) -> None:
        plain = folded(text)
        self.lengths += durations_in(text)
        for mention in mentions_in(text):
            self.every.add(mention.value)
            self.fractions |= mention.fractions
            if mention.fractions or mention.length:
                continue
            if measure := _MEASURE.match(plain, mention.end):
                self.measures.add((mention.value, measure[1]))
            elif _PEOPLE.match(plain, mention.end):
                self.people.add(mention.value)
            else:
                self.plain.add(mention.value)
                if mention.value < 1:
                    self.fractions.add(mention.value)

    def add_number(self, name: str, number: float) -> None:
        value = abs(Decimal(str(number)))
        self.every.add(value)
        if name in _HEAD_COUNTS:
            self.people.add(value)
        elif name in _TYPED_LENGTHS:
            self.lengths.append(Duration(value, _TYPED_LENGTHS[name], ""))
        else:
            self.plain.add(value)
            if value <= 1:
                self.fractions.add(value)

    def holds(self, mention: Mention, plain: str) -> bool:
        value = mention.value
        if mention.fractions:
            return mention.fractions <= self.fractions
        if length := mention.length:
            may_be_an_age = length.unit == "year" and value in self.plain
            return may_be_an_age or any(same_length(length, other) for other in self.lengths)
        if measure := _MEASURE.match(plain, mention.end):
            return (value, measure[1]) in self.measures or value in self.plain
        if _PEOPLE.match(plain, mention.end):
            return value in self.people
        if value in self.groups and _GROUPS.match(plain, mention.end):
            return True
        return value in self.every or value in self.fractions


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each text and number in the stages, with the name of the field that holds it."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            if key not in _NOT_FACTS:
                yield from leaves(item, key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, name)
    elif value is not None and not isinstance(value, bool):
        yield name, value


def supplied(stages: Mapping[str, Mapping[str, Any]], texts: Iterable[str]) -> Supplied:
    found = Supplied()
    for name, value in (*leaves(stages), *(("", text) for text in texts)):
        if isinstance(value, str):
            found.add_text(value)
        else:
            found.add_number(name, value)
    if arms := stages.get("study_design", {}).get("arms") or stages.get("sample_size", {}).get("groups"):
        found.groups.add(Decimal(len(arms)))
    elif stages.get("pico", {}).get("comparison"):
        found.groups.add(Decimal(2))
    return found


def unsupplied(text: str, held: Supplied) -> Iterator[Span]:
    plain = folded(text)
    for mention in mentions_in(text):
        start, end = mention.start, mention.end
        in_a_name = text[start].isdigit() and _IN_A_NAME.search(text, max(start - 6, 0), start)
        if not (in_a_name or _NAMES_A_TYPE.match(plain, end) or held.holds(mention, plain)):
            sign = _PERCENT_SIGN.match(plain, end)
            yield start, sign.end() if sign else end
