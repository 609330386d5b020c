"""Writes a document as a Word file."""

import io
import re
import unicodedata
from datetime import UTC, datetime, time
from itertools import accumulate

from docx.enum.text import WD_COLOR_INDEX
from docx.shared import Emu
from docx.table import _Row
from docx.text.paragraph import Paragraph as WordParagraph

from core.documents import word_xml
from core.documents.blocks import (
    Block,
    Contents,
    Cover,
    Document,
    Heading,
    Highlight,
    Items,
    Line,
    Paragraph,
    Strong,
    Table,
    spans,
    with_numbers,
)
from core.documents.word_styles import TEXT_WIDTH, styled_file
from core.documents.word_xml import element, storable
from core.text import Text

SHORT_TITLE_WIDTH = 48  # in Latin letters; a Chinese character takes two
LONGEST_UNBROKEN_ROW = 400  # characters; Word cuts off a row that may not break and is taller than the page
LONGEST_UNBROKEN_TABLE = 8  # rows


def to_docx(document: Document) -> bytes:
    return _Writer(document).write()


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.file = styled_file(document.language)
        # Setting a style by name searches all the styles each time, which is most of the work in a long table.
        self.style_ids = {style.name: style.style_id for style in self.file.styles}
        self.tables = 0
        self.follows_table = False

    def write(self) -> bytes:
        self._set_properties()
        self._add_header_and_footer()
        for position, block in enumerate(self.document.blocks):
            self._add(position, block)
            self.follows_table = isinstance(block, Table)
        saved = io.BytesIO()
        self.file.save(saved)
        return saved.getvalue()

    def _add(self, position: int, block: Block) -> None:
        match block:
            case Cover():
                self._add_cover(block)
            case Contents():
                self._add_contents()
            case Heading():
                self._add_heading(position, block)
            case Paragraph():
                paragraph = self._paragraph(block.line, "After Table" if self.follows_table else "Normal")
                paragraph.paragraph_format.keep_with_next = block.leads_in or None
            case Items():
                number_id = word_xml.start_list(self.file, numbered=block.numbered)
                for line in block.lines:
                    item = self._paragraph(line, "List Number" if block.numbered else "List Bullet")
                    word_xml.set_numbering(item._p, number_id)
            case Table():
                self._add_table(block)

    def _paragraph(self, line: Line, style: str) -> WordParagraph:
        paragraph = self.file.add_paragraph()
        paragraph._p.style = self.style_ids[style]
        _fill(paragraph, line)
        return paragraph

    def _set_properties(self) -> None:
        properties = self.file.core_properties
        properties.title = _one_line(self.document.title)[:255]
        properties.author = properties.last_modified_by = properties.comments = ""
        properties.created = properties.modified = datetime.combine(self.document.dated, time(12), UTC)

    def _add_header_and_footer(self) -> None:
        page = self.file.sections[0]
        page.different_first_page_header_footer = any(isinstance(block, Cover) for block in self.document.blocks)
        _fill(page.header.paragraphs[0], f"{_short(self.document.title)}\t{self.document.status}")
        footer = page.footer.paragraphs[0]
        wording = Text("Page %(page)s of %(pages)s", page="{PAGE}", pages="{NUMPAGES}").render(self.document.language)
        for index, part in enumerate(re.split(r"\{(\w+)\}", wording)):
            if index % 2:
                word_xml.add_field(footer, part, "1")
            else:
                footer.add_run(part)

    def _add_cover(self, cover: Cover) -> None:
        self._paragraph(cover.kind, "Subtitle")
        self._paragraph(cover.title, "Title")
        for label, value in cover.facts:
            self._paragraph((Strong(label), "\t", *spans(value)), "Cover Fact")
        for notice in cover.notices:
            self._paragraph(notice, "Cover Notice")

    def _add_heading(self, position: int, heading: Heading) -> None:
        paragraph = self._paragraph(heading.text, f"Heading {heading.level}")
        paragraph.paragraph_format.page_break_before = heading.new_page or None
        if not heading.numbered:
            word_xml.set_numbering(paragraph._p, 0)
            paragraph.paragraph_format.left_indent = paragraph.paragraph_format.first_line_indent = Emu(0)
        word_xml.bookmark(paragraph, position, _bookmark_name(position))

    def _add_contents(self) -> None:
        """Only the word processor knows where pages break, so it is asked to add the page numbers on opening."""
        self._paragraph(Text("Table of contents").render(self.document.language), "TOC Heading")
        entry = None
        for position, (number, block) in enumerate(with_numbers(self.document.blocks)):
            if not isinstance(block, Heading) or block.level > 2:
                continue
            is_first = entry is None
            entry = self._paragraph((), f"toc {block.level}")
            if is_first:
                word_xml.begin_field(entry, r'TOC \o "1-2" \h \z')
            first_run, target = len(entry.runs), _bookmark_name(position)
            _fill(entry, f"{number}\t{block.text}" if number else block.text)
            word_xml.link(entry, first_run, target)
        if entry is not None:
            word_xml.end_field(entry)
            self.file.settings.element.xpath("w:compat")[0].addprevious(element("updateFields", val="true"))

    def _add_table(self, table: Table) -> None:
        self.tables += 1
        before, _, after = Text("Table %(number)s. ", number="#").render(self.document.language).partition("#")
        caption = self._paragraph(before, "Caption")
        word_xml.add_field(caption, r"SEQ Table \* ARABIC", str(self.tables))
        _fill(caption, after + table.caption)

        shares = table.widths or [1] * len(table.rows[0])
        grid = self.file.add_table(rows=0, cols=len(shares), style="Table Grid")
        grid.autofit = False
        for column, share in zip(grid.columns, shares, strict=True):
            column.width = Emu(TEXT_WIDTH * share // sum(shares))
        for index, cells in enumerate(table.rows):
            row = grid.add_row()
            for cell, line in zip(row.cells, cells, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = self.style_ids["Table Text" if index else "Table Heading"]
                _fill(paragraph, line)
                if index + 1 < len(table.rows) <= LONGEST_UNBROKEN_TABLE:
                    paragraph.paragraph_format.keep_with_next = True
            if sum(len(cell.text) + 40 * cell.text.count("\n") for cell in row.cells) <= LONGEST_UNBROKEN_ROW:
                row._tr.get_or_add_trPr().append(element("cantSplit"))
        _mark_as_headings(grid.rows[0])


def _mark_as_headings(row: _Row) -> None:
    row._tr.get_or_add_trPr().append(element("tblHeader"))
    for cell in row.cells:
        cell._tc.get_or_add_tcPr().append(element("shd", val="clear", color="auto", fill="EEEEEE"))


def _fill(paragraph: WordParagraph, line: Line) -> None:
    for span in spans(line):
        run = paragraph.add_run(storable(span if isinstance(span, str) else span.text))
        if isinstance(span, Strong):
            run.bold = True
        elif isinstance(span, Highlight):
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW


def _bookmark_name(position: int) -> str:
    return f"_Toc{position:09d}"


def _one_line(text: str) -> str:
    return " ".join(storable(text).split())


def _short(title: str) -> str:
    title = _one_line(title)
    widths = accumulate(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in title)
    fitting = sum(width <= SHORT_TITLE_WIDTH for width in widths)
    return title if fitting == len(title) else title[:fitting].rstrip() + "…"
