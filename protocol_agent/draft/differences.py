"""What changed between two versions of a document: by section, then by line, then by word or Chinese character."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

# A number is one token, so that 144 to 148 reads as a new number and not as a new digit.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[A-Za-zÀ-ɏ'’]+|\s+|.", re.DOTALL)
_ALIKE = 0.5  # below it, two lines are shown whole: marks on every other word cannot be read
_MAX_TOKENS = 2000  # matching takes quadratic time


@dataclass(frozen=True)
class Piece:
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Part:
    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Difference:
    code: str
    title: str
    lines: list[list[Piece]]  # only those that differ


def differences(old: Mapping[str, Part], new: Mapping[str, Part]) -> list[Difference]:
    found = []
    for code in {**new, **old}:
        before, after = (side[code].lines if code in side else () for side in (old, new))
        if lines := list(_changed_lines(before, after)):
            found.append(Difference(code, (new.get(code) or old[code]).title, lines))
    return found


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[list[Piece]]:
    for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        added = list(new[k:m])
        for line in old[i:j]:
            revised = ((at, pieces) for at, other in enumerate(added) if (pieces := _revised(line, other)))
            at, pieces = next(revised, (-1, [Piece("removed", line)]))
            yield from ([Piece("added", other)] for other in added[: max(at, 0)])
            yield pieces
            del added[: at + 1]
        yield from ([Piece("added", line)] for line in added)


def _revised(old: str, new: str) -> list[Piece] | None:
    """The second line as a revision of the first, if it is one."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(before), len(after)) > _MAX_TOKENS:
        return None
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    if matcher.quick_ratio() < _ALIKE or matcher.ratio() < _ALIKE:
        return None
    pieces = []
    for tag, i, j, k, m in matcher.get_opcodes():
        was, now = "".join(before[i:j]), "".join(after[k:m])
        pieces += [Piece("same", now)] if tag == "equal" else [Piece("removed", was), Piece("added", now)]
    return [piece for piece in pieces if piece.text]
