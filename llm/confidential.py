"""What a study keeps from a model. The agent that holds the data says what that is; the gateway keeps it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from llm.known_values import SUBJECT, KnownValues
from llm.shapes import NARROW, Found

WITHHELD = "WITHHELD"  # the one kind that is never put back, since the reader may be blinded

Finder = Callable[[str], Iterable[Found]]

_STATED = re.compile(
    r"""(?<!\w)(?P<field>[a-z]\w{0,99})[\]"']? ?(?:[:=是为]|is(?: (?:recorded|stored) as)?) ?["'“]?""",
    re.ASCII | re.IGNORECASE,
)
_VALUE_ENDS = re.compile(r"(?![A-Za-z0-9]|\.[0-9])")
_LONGEST_STATED = 80


class Confidential:
    """`fields` gives each column that is never sent, with the values that it can hold.

    `subjects` gives each record id the (kind, value) pairs that are to be removed wherever they are written.
    """

    def __init__(
        self, fields: Mapping[str, Collection[str]], subjects: Mapping[str, Sequence[tuple[str, str]]]
    ) -> None:
        self._fields = {name: {value.translate(NARROW).lower() for value in fields[name]} for name in fields}
        self._subjects = subjects
        self._everyone = KnownValues(self._values_of(subjects))

    def allows(self, field: str) -> bool:
        """Also takes a field as logic writes it, as in `[week_4][arm(2)]`."""
        return self._fields.keys().isdisjoint(re.findall(r"\w+", field.lower(), re.ASCII))

    def finders(self, subjects: Iterable[str] = ()) -> list[Finder]:
        """For a text about these subjects, in which a word that could be one of their names is taken to be it."""
        return [self._stated, KnownValues(self._values_of(subjects), expected=True).find, self._everyone.find]

    def _values_of(self, subjects: Iterable[str]) -> Iterator[tuple[str, str]]:
        for subject in subjects:
            yield SUBJECT, subject
            yield from self._subjects.get(subject, ())

    def _stated(self, text: str) -> Iterator[Found]:
        """A value that follows its field's name, as in `arm: 2`."""
        for match in _STATED.finditer(text) if self._fields else ():
            if values := self._fields.get(match["field"].lower()):
                start = match.end()
                for end in range(min(start + _LONGEST_STATED, len(text)), start, -1):
                    if text[start:end].lower() in values and _VALUE_ENDS.match(text, end):
                        yield Found(start, end, WITHHELD)
                        break
