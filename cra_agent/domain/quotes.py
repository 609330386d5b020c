"""Finds a model's quotation in the text that it claims to quote. Case, spacing and the style of marks do not count."""

import re
import unicodedata
from functools import cached_property

_MARKS = str.maketrans("‘’“”‐‑–—−。、", "''\"\"-----.,")
_WRAPPING = "\"'「」«».,;:"
_RUNS_ON = re.compile(r"[A-Za-z][A-Za-z]|[0-9][0-9]")
_IN_A_NUMBER = re.compile(r"[0-9]\.[0-9]")


def folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(_MARKS).split())


def gist(quote: str) -> str:
    """Folded, and without the marks that are put around a quotation."""
    return folded(quote).strip(_WRAPPING)


class Quotable:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        """The folded text, and where each of its characters came from."""
        forms = {character: folded(character) for character in set(self.text)}
        places = [place for place, character in enumerate(self.text) for _ in forms[character]]
        return "".join(map(forms.__getitem__, self.text)), places

    def find(self, quote: str) -> slice | None:
        """A piece of a word or number is no match: “related” is not in “unrelated”, nor “5” in “5.5”."""
        (text, places), wanted = self._index, gist(quote)
        for match in re.finditer(f"(?={re.escape(wanted)})", text) if wanted else ():
            start, end = places[match.start()], places[match.start() + len(wanted) - 1] + 1
            if self._can_cut(start) and self._can_cut(end):
                return slice(start, end)
        return None

    def _can_cut(self, at: int) -> bool:
        if at == 0:
            return True
        in_a_number = any(_IN_A_NUMBER.match(self.text, max(start, 0)) for start in (at - 2, at - 1))
        return not (in_a_number or _RUNS_ON.match(self.text, at - 1))
