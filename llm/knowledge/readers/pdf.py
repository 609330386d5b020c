"""A PDF's text page by page, without what repeats on every page, and the pages that have none to read."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from llm.knowledge import words
from llm.knowledge.passages import Block, size, tidy, typed_level
from llm.knowledge.readers import limits
from llm.knowledge.readers.limits import refusal

_pdfium = threading.Lock()  # the library allows one thread at a time, even on different files
_PAGE_NUMBER = re.compile(r"(?i)page \d+(?: of \d+)?|[第共] ?\d+ ?页|^[-– ]*\d+(?: ?/ ?\d+)?[-– ]*$")
_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){6}\s*\d+$")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")  # what a font with no character map gives
_EXPONENT = re.compile(r"(?<=10)(?=[-−]?[0-9])")
_ENDS_IN_EXPONENT = re.compile(r"\^[-−]?[0-9]+$")  # the library starts a new line where the text drops back
_NEW_ITEM = re.compile(r"[•·▪●■□☐\uf0b7]|[(（]?[0-9]{1,2}[.)）、](?![0-9])")


class _Line(NamedTuple):
    text: str
    font_size: float


def read(content: bytes, on_page: Callable[[int, int], None]) -> tuple[list[Block], int, list[int]]:
    """The blocks, the number of pages, and the pages that could not be read."""
    pages: list[list[_Line]] = []
    unread, text_bytes = [], 0
    with _pdfium, closing(_opened(content)) as document:
        if len(document) > limits.MAX_PAGES:
            raise refusal(limits.TOO_LONG)
        for index in range(len(document)):
            lines, readable = _page(document, index)
            pages.append(lines)
            if not readable:
                unread.append(index + 1)
            text_bytes += sum(size(line.text) for line in lines)
            limits.limit_text(text_bytes)
            on_page(index + 1, len(document))
    return list(_blocks(_without_furniture(pages))), len(pages), unread


def _opened(content: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise refusal(limits.ENCRYPTED if locked else limits.BROKEN) from None


def _page(document: Any, index: int) -> tuple[list[_Line], bool]:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as characters:
            text = characters.get_text_range()
            if len(_UNMAPPED.findall(text)) > 0.3 * len(text):
                return [], False
            return list(_lines(characters, text)), not _is_picture(page, size(tidy(text)))
    except pypdfium2.PdfiumError:
        return [], False


def _is_picture(page: Any, text_bytes: int) -> bool:
    """A scan may carry a stamp or a page number as real text. A blank page is not a scan."""
    if text_bytes > 150:
        return False
    images, drawn = 0.0, 0
    for item in page.get_objects():
        drawn += item.type == raw.FPDF_PAGEOBJ_PATH
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            images += (right - left) * (top - bottom)
    if not text_bytes:
        return images > 0 or drawn > 20  # letters saved as outlines
    return bool(images > 0.3 * page.get_width() * page.get_height())


def _lines(characters: Any, text: str) -> Iterator[_Line]:
    for line in re.finditer(r"\S[^\r\n]*", text):
        start, written = line.start(), line[0]
        for match in reversed(list(_EXPONENT.finditer(written))):
            at = match.start()
            if _font_size(characters, start + at) < 0.85 * _font_size(characters, start + at - 1):
                written = f"{written[:at]}^{written[at:]}"  # or 10⁹/L would read as 109/L
        # The library marks a hyphen at a line's end with U+FFFE.
        yield _Line(tidy(written.replace("\ufffe", "-").replace("\uf0b7", "•")), _font_size(characters, start))


def _font_size(characters: Any, position: int) -> float:
    index, matrix = raw.FPDFText_GetCharIndexFromTextIndex(characters, position), raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    return round(float(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d), 1)


def _without_furniture(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Drops a table of contents, and keeps a running header or footer only where it first appears."""

    def margins(lines: list[_Line]) -> dict[int, str]:
        edges = {0, 1, len(lines) - 2, len(lines) - 1}
        return {at: _PAGE_NUMBER.sub("", line.text) for at, line in enumerate(lines) if at in edges}

    counts = Counter(text for lines in pages for text in set(margins(lines).values()))
    seen, kept = {""}, []
    largest = dict(sorted(line for lines in pages for line in lines))
    for lines in pages:
        running = {at: text for at, text in margins(lines).items() if counts[text] >= max(3, 0.6 * len(pages))}
        dropped = {at for at, text in running.items() if text in seen} | _contents(lines, largest)
        seen.update(running.values())
        kept.append([line for at, line in enumerate(lines) if at not in dropped and line.text])
    return kept


def _contents(lines: list[_Line], largest: dict[str, float]) -> set[int]:
    """An entry has a row of dots before its page number, or is one of many lines that are elsewhere in larger type."""
    dotted = {at for at, line in enumerate(lines) if _CONTENTS_ENTRY.search(line.text)}
    bare = {at for at, line in enumerate(lines) if line.font_size < largest[line.text]}
    entries = dotted | (bare if len(bare) > len(lines) / 2 else set())
    return entries if len(entries) > 2 else set()


def _blocks(pages: list[list[_Line]]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.font_size] += len(line.text)
    # The largest size in common use, since a protocol's tables can hold more text than its paragraphs.
    body = max((font for font, amount in sizes.items() if amount >= 0.2 * sizes.total()), default=math.inf)
    # Larger type than on any later page is the title, which as a heading would match every passage.
    largest = max((line.font_size for lines in pages[1:] for line in lines), default=0)
    largest = largest if largest > 1.1 * body else math.inf
    for number, lines in enumerate(pages, 1):
        full = 0.8 * max((size(line.text) for line in lines), default=0)
        paragraph, wrapped = "", False
        for line in lines:
            level = -line.font_size if 1.1 * body < line.font_size <= largest and size(line.text) <= 120 else None
            level = level or typed_level(line.text)
            if line.text.startswith("/") and _ENDS_IN_EXPONENT.search(paragraph):
                paragraph += line.text
            elif wrapped and level is None and not _NEW_ITEM.match(line.text):
                paragraph += line.text if words.has_chinese(paragraph[-1] + line.text[0]) else f" {line.text}"
            else:
                yield Block(paragraph, page=number)
                paragraph = line.text
            if level is not None:
                yield Block(paragraph, level, number)
                paragraph = ""
            wrapped = bool(paragraph) and size(line.text) >= max(full, 60) and line.text[-1] not in ".。:：;；"
        yield Block(paragraph, page=number)
