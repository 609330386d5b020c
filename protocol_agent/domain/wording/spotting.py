"""Facts that a user states plainly, in their own words. What is in any doubt is left for a model or a question."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from protocol_agent.domain.wording.assumptions import assumed
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.letters import Span, folded, trimmed
from protocol_agent.domain.wording.named import FEATURES, FOLLOW_UP, LISTS, PRIMARY, STUDY_TYPE, Found, labelled, named
from protocol_agent.domain.wording.phrases import phrased
from protocol_agent.domain.wording.statements import statements

_OUTCOME = "pico.outcome"
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Spot:
    path: str
    value: str | float
    quote: str


class _Reading:
    """A text without its rejected words and repeated spaces, and the way back to what was typed."""

    def __init__(self, text: str) -> None:
        self._text, self._kept = text, affirmed(text)
        plain = folded(self._kept)
        self._places = [n for n, letter in enumerate(plain) if letter != " " or plain[n - 1 : n] not in " "]
        self.plain = "".join(plain[n] for n in self._places)

    def typed(self, span: Span) -> str:
        """Empty when rejected words lie within."""
        if span[0] >= span[1]:
            return ""
        start, end = self._places[span[0]], self._places[span[1] - 1] + 1
        return self._text[start:end] if self._text[start:end] == self._kept[start:end] else ""

    def quote(self, whole: Span, value: Span) -> str:
        if whole[1] - whole[0] > _LONGEST_QUOTE:
            return self.typed(value)
        start, end = trimmed(self.plain, *whole)
        return self.typed((min(start, value[0]), max(end, value[1]))) or self.typed(value)


def spot(text: str) -> list[Spot]:
    """One for each item of a list field, and at most one for any other."""
    reading = _Reading(text)
    plain = reading.plain
    stated = list(statements(plain))
    labels = list(labelled(plain))
    in_labels = {place for span in {found.quote for found in labels} for place in range(*span)}
    by_name = labels + [f for span in stated for f in named(plain, *span) if f.quote[0] not in in_labels]
    by_phrase = [found for span in stated for found in phrased(plain, *span)]
    spots = [
        Spot(found.path, words, reading.quote(found.quote, found.value))
        for found in [*_beside(by_name, by_phrase), *sorted(by_name, key=lambda found: found.value)]
        if (words := reading.typed(found.value))
    ]
    inputs = sorted((said for span in stated for said in assumed(plain, *span)), key=lambda said: said.amount)
    spots += [
        Spot(f"sample_size.inputs.{said.name}", said.value, quote)
        for said in inputs
        if (quote := reading.quote(said.quote, said.amount))
    ]
    if not any(one.path == _OUTCOME for one in spots):
        spots += [replace(one, path=_OUTCOME) for one in spots if one.path == PRIMARY][:1]
    return list({(one.path, one.value if one.path in LISTS else None): one for one in spots}.values())


def _beside(by_name: list[Found], by_phrase: list[Found]) -> Iterator[Found]:
    """A phrase inside a named value is part of that value, unless the value is the question or the design."""
    wholes = ("scientific_question.content", STUDY_TYPE, "study_design.details")
    taken = {place for found in by_name if found.path not in wholes for place in range(*found.value)}
    filled = {found.path for found in by_name} - {FEATURES}
    for found in sorted(by_phrase, key=lambda found: found.value):
        if found.path not in filled and found.value[0] not in taken:
            if found.path not in (*LISTS, FOLLOW_UP):  # of two follow-ups, the later stands
                filled.add(found.path)
            yield found
