"""A document's headings and paragraphs, cut into passages that never span a page or a heading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from semantic_text_splitter import TextSplitter

# In UTF-8 a Chinese character takes three bytes, and says about as much as three letters.
PASSAGE_BYTES = 800
LONGEST_HEADING = 150
BELOW = " › "

_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200d\u2060\ud800-\udfff\ufeff]")
_NUMBERED = re.compile(
    r"(?:(?P<decimal>[1-9][0-9]?(?:\.[0-9]{1,2}){1,3})\.?\s*(?=[A-Z][a-z]|[\u3400-\u9fff]{2})(?!毫[克升]|小时)"
    r"|[一二三四五六七八九十]{1,3}、|第[一二三四五六七八九十0-9]{1,3}(?:章|部分))[^。；;，]{2,60}(?<![.,])"
)


@dataclass(frozen=True)
class Block:
    """A paragraph, or with a `level` a heading, of which the lowest is outermost."""

    text: str
    level: float | None = None
    page: int | None = None


@dataclass(frozen=True)
class Passage:
    page: int | None
    heading: str
    text: str


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def size(text: str) -> int:
    return len(text.encode())


def typed_level(line: str) -> int | None:
    """The level of a heading that only its number marks, such as “5.2 Exclusion criteria” or “三、研究方法”."""
    match = _NUMBERED.fullmatch(line)
    return match and 10 + (match["decimal"] or "").count(".")


def searched_text(heading: str, text: str) -> str:
    """What stands for a passage in a search. Its nearest heading counts twice."""
    return f"{heading}. {heading.rpartition(BELOW)[2]}. {text}" if heading else text


def cut(blocks: Iterable[Block]) -> list[Passage]:
    splitter = TextSplitter.from_callback(size, PASSAGE_BYTES)
    return [
        Passage(page, heading, text.replace("\n\n", "\n"))
        for (page, heading), paragraphs in groupby(_under_headings(blocks), lambda item: (item.page, item.heading))
        for text in splitter.chunks("\n\n".join(paragraph.text for paragraph in paragraphs))
    ]


def _under_headings(blocks: Iterable[Block]) -> Iterator[Passage]:
    above: list[tuple[float, str]] = []
    bare: Block | None = None  # a heading with nothing below it yet, whose words must not be lost

    def placed(block: Block, headings: list[tuple[float, str]]) -> Passage:
        return Passage(block.page, BELOW.join(text for _, text in headings), block.text)

    for block in blocks:
        if not block.text:
            continue
        if block.level is None or len(block.text) > LONGEST_HEADING:
            yield placed(block, above)
            bare = None
            continue
        if bare and above[-1][0] >= block.level:
            yield placed(bare, above[:-1])
        above = [*(heading for heading in above if heading[0] < block.level), (block.level, block.text)]
        bare = block
    if bare:
        yield placed(bare, above[:-1])
