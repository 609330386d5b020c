"""What the rules share: one spelling of a text, a notation for patterns, and sentences as spans."""

import re
import unicodedata
from collections.abc import Iterator

Span = tuple[int, int]

_FOLDS = {code: chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)}
_FOLDS |= {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
_FOLDS |= str.maketrans({"\u3000": " ", "\xa0": " ", "\t": " ", "\r": " ", "’": "'", "‐": "-", "‑": "-", "Δ": "δ"})
del _FOLDS[ord("，")]  # it never separates thousands, as a plain comma does
_NOTATION = re.compile(r"\(\?<[=!]|\(\?P<\w+>|[<>~]")
_MEANING = {"<": "(?<![a-z])", ">": "(?![a-z])", "~": " {0,3}"}
_SENTENCE_END = re.compile(r"[。!?;\n]+|(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bdr)\.(?= |$)")
_CLAUSE_END = re.compile(r"，|(?<!\d),|,(?!\d{3})")


def folded(text: str) -> str:
    """Lower case and half width, character for character, so that a span of it is a span of the text."""
    return text.translate(_FOLDS)


def pattern(source: str) -> re.Pattern[str]:
    """For folded text. `<` and `>` bound an English word (\\b fails beside Chinese), and `~` is a few optional spaces.

    Every repeat in these patterns has an upper limit, which keeps a search linear in the text.
    """
    return re.compile(_NOTATION.sub(lambda mark: _MEANING.get(mark[0], mark[0]), source))


def sentences(plain: str) -> Iterator[Span]:
    """Each with its closing mark."""
    return _split(_SENTENCE_END, plain, 0, len(plain))


def clauses(plain: str, start: int, end: int) -> Iterator[Span]:
    return _split(_CLAUSE_END, plain, start, end)


def trimmed(plain: str, start: int, end: int) -> Span:
    """Without the spaces and punctuation at either end."""
    while start < end and _is_padding(plain[start]) and not plain[start : start + 2].lstrip(".").isdigit():
        start += 1
    while start < end and _is_padding(plain[end - 1]):
        end -= 1
    return start, end


def _is_padding(character: str) -> bool:
    return character in ' \n,，、。.;:!?*"“”' or unicodedata.category(character) == "Cf"


def _split(separator: re.Pattern[str], plain: str, start: int, end: int) -> Iterator[Span]:
    for mark in separator.finditer(plain, start, end):
        yield start, mark.end()
        start = mark.end()
    if start < end:
        yield start, end
