"""Estimates the page of each heading, for the table of contents to show until a word processor updates it.

It follows the few layout rules that our own styles use. Line breaks come from the widths of Times, and a Chinese
character is square in every font.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from docx.document import Document as WordFile
from docx.oxml.ns import qn
from docx.shared import Emu, Length, Twips

from core.documents.word_styles import text_width

TIMES_LINE = 1.15  # of the font's size
LIST_INDENT, CELL_PADDING, CELL_BORDER = 31.2, 10.8, 0.5  # points
_WORD = re.compile(r"[^\s\u2e80-\uffef-]*-|[^\s\u2e80-\uffef-]+|.")


@dataclass(frozen=True)
class _Look:
    size: float
    bold: bool
    line: float
    before: float
    after: float
    indent: float
    keeps: bool
    new_page: bool


@dataclass(frozen=True)
class _Strip:
    """A line or a table row: what a page break does not divide. Lengths are in points."""

    height: float
    before: float = 0
    after: float = 0
    keeps: bool = False  # on the same page as the next
    new_page: bool = False
    repeated: float = 0  # the table's headings, which come first if this starts a page
    bookmark: str = ""


def estimate_pages(file: WordFile) -> dict[str, int]:
    """The page of each bookmark, by its name."""
    ruler, sections = _Ruler(file), iter(file.sections)
    section, pages, page, used, after = next(sections), dict[str, int](), 1, 0.0, 0.0
    for elements in _by_section(file):
        room = Emu((section.page_height or 0) - (section.top_margin or 0) - (section.bottom_margin or 0)).pt
        strips = list(ruler.strips(elements, text_width(section).pt))
        for position, strip in enumerate(strips):
            needed = _kept_height(strips, position)
            if used and (strip.new_page or (used + max(after, strip.before) + needed > room >= needed)):
                page, used = page + 1, strip.repeated + (strip.before if strip.new_page else 0)
            else:
                used += max(after, strip.before)
            if strip.bookmark:
                pages[strip.bookmark] = page
            more, used = divmod(used + strip.height, room)
            page, after = page + int(more), strip.after
        section, page, used, after = next(sections, section), page + 1, 0, 0
    return pages


def _by_section(file: WordFile) -> Iterator[list[Any]]:
    elements = []
    for element in file.element.body:
        if element.find(f"{qn('w:pPr')}/{qn('w:sectPr')}") is None and element.tag != qn("w:sectPr"):
            elements.append(element)
        else:
            yield elements
            elements = []


def _kept_height(strips: list[_Strip], position: int) -> float:
    height = strips[position].height
    while strips[position].keeps and position + 1 < len(strips):
        height += max(strips[position].after, strips[position + 1].before) + strips[position + 1].height
        position += 1
    return height


class _Ruler:
    def __init__(self, file: WordFile) -> None:
        self.styles = {style.style_id: style for style in file.styles}
        self.looks: dict[str, _Look] = {}

    def strips(self, elements: Iterable[Any], width: float) -> Iterator[_Strip]:
        for element in elements:
            yield from self._rows(element) if element.tag == qn("w:tbl") else self._lines(element, width)

    def _lines(self, paragraph: Any, width: float) -> list[_Strip]:
        if paragraph.style not in self.looks:
            self.looks[paragraph.style] = _look(self.styles[paragraph.style])
        look = self.looks[paragraph.style]
        count = sum(_line_count(text, look, width - look.indent) for text in paragraph.text.split("\n"))
        height = max([look.line, *(Emu(extent.cy).pt for extent in paragraph.iter(qn("wp:extent")))])
        # Neither the first line nor the last is left alone on a page.
        lines = [_Strip(height, keeps=index in (0, count - 2)) for index in range(count)]
        mark = paragraph.find(qn("w:bookmarkStart"))
        lines[0] = replace(
            lines[0],
            before=look.before,
            new_page=look.new_page or bool(paragraph.pPr.pageBreakBefore_val),
            bookmark="" if mark is None else mark.get(qn("w:name")),
        )
        keeps = paragraph.pPr.keepNext_val
        lines[-1] = replace(lines[-1], after=look.after, keeps=look.keeps if keeps is None else keeps)
        return lines

    def _rows(self, table: Any) -> Iterator[_Strip]:
        headings = 0.0
        for row in table.tr_lst:
            cells = [self._lines(cell.p_lst[0], Emu(cell.width).pt - CELL_PADDING) for cell in row.tc_lst]
            height = CELL_BORDER + max(sum(line.before + line.height + line.after for line in cell) for cell in cells)
            yield _Strip(height, keeps=cells[0][-1].keeps, repeated=headings)
            if row.trPr.find(qn("w:tblHeader")) is not None:
                headings = height


def _look(style: Any) -> _Look:
    def inherited(part: str, name: str) -> Any:
        source = style
        while (value := getattr(getattr(source, part), name)) is None and source.base_style:
            source = source.base_style
        return value

    size, spacing = inherited("font", "size").pt, inherited("paragraph_format", "line_spacing")
    return _Look(
        size=size,
        bold=bool(inherited("font", "bold")),
        line=spacing.pt if isinstance(spacing, Length) else spacing * size * TIMES_LINE,
        before=inherited("paragraph_format", "space_before").pt,
        after=inherited("paragraph_format", "space_after").pt,
        indent=LIST_INDENT if style.name.startswith("List") else (style.paragraph_format.left_indent or Twips(0)).pt,
        keeps=bool(inherited("paragraph_format", "keep_with_next")),
        new_page=bool(inherited("paragraph_format", "page_break_before")),
    )


def _line_count(text: str, look: _Look, width: float) -> int:
    count, used, widths = 1, 0.0, _times_widths(bold=look.bold)
    for word in _WORD.findall(text):
        length = look.size * sum(widths.get(letter) or _other_width(letter) for letter in word)
        if used and used + length > width and not word.isspace():
            count, used = count + 1, 0
        count, used = count + int(length // width), used + length % width
    return count


def _other_width(letter: str) -> float:
    return 1 if unicodedata.east_asian_width(letter) in "WF" else 0.5


@cache
def _times_widths(*, bold: bool) -> dict[str, float]:
    """Of the ASCII characters, as a share of the font's size."""
    metrics = Path(mpl.get_data_path(), "fonts", "pdfcorefonts", f"Times-{'Bold' if bold else 'Roman'}.afm")
    found = re.findall(r"^C (\d+) ; WX (\d+)", metrics.read_text("latin-1"), re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in found if int(code) < 127}
