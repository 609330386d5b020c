"""What a document says, free of any file format. Every string is final, in the reader's language, and never markup."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

HEADING_LEVELS = 3


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Highlight:
    """Words that a reader must not miss, such as a blank to fill in."""

    text: str


Span = str | Strong | Highlight
Line = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    numbered: bool = True
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    line: Line
    leads_in: bool = False  # stays on the same page as what follows


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    """The first row holds the headings. `widths` are the columns' shares, equal when not given."""

    caption: str
    rows: Sequence[Sequence[Line]]
    widths: Sequence[int] = ()


@dataclass(frozen=True)
class Cover:
    kind: str
    title: str
    facts: Sequence[tuple[str, Line]]
    notices: Sequence[Line] = ()


@dataclass(frozen=True)
class Contents:
    """Starts a page, and lists the document's headings."""


Block = Heading | Paragraph | Items | Table | Cover | Contents


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    dated: date
    status: str  # follows the short title at the top of each page
    blocks: Sequence[Block]


def spans(line: Line) -> tuple[Span, ...]:
    return line if isinstance(line, tuple) else (line,)


def lines(block: Block) -> list[Line]:
    """Everything that a block says, in reading order."""
    match block:
        case Heading():
            return [block.text]
        case Paragraph():
            return [block.line]
        case Items():
            return list(block.lines)
        case Table():
            return [block.caption, *(cell for row in block.rows for cell in row)]
        case Cover():
            return [block.kind, block.title, *(part for fact in block.facts for part in fact), *block.notices]
        case Contents():
            return []


def with_numbers(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    """Each block, with the number that it shows if it is a numbered heading."""
    counts = [0] * HEADING_LEVELS
    for block in blocks:
        if isinstance(block, Heading) and block.numbered:
            counts[block.level - 1 :] = [counts[block.level - 1] + 1] + [0] * (HEADING_LEVELS - block.level)
            yield ".".join(map(str, counts[: block.level])), block
        else:
            yield "", block
