"""An empty A4 Word file with our styles. All appearance is set here, so that editing a style restyles the document."""

from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.section import Section
from docx.shared import Emu, Mm, Pt, RGBColor, Twips

from core.documents.word_template import Template, apply_template
from core.documents.word_xml import element, number_headings

LATIN_FONT, CHINESE_FONT, CHINESE_HEADING_FONT = "Times New Roman", "宋体", "黑体"
CHINESE_BODY_LINE = Pt(23.4)  # one and a half lines of 12-point 宋体


def styled_file(language: str, template: Template | None = None) -> WordFile:
    file = docx.Document()
    chinese = language == "zh-hans"
    _drop_template_leftovers(file)
    _set_page(file)
    _set_language(file, "zh-CN" if chinese else "en-GB")
    _define_body_styles(file, chinese=chinese)
    _define_display_styles(file)
    _define_page_styles(file)
    number_headings(file)
    if template:
        apply_template(file, template)
    elif chinese:
        _fix_line_heights(file)
    for level in (1, 2):
        stops = file.styles[f"toc {level}"].paragraph_format.tab_stops
        stops.add_tab_stop(text_width(file.sections[0]), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
    return file


def text_width(page: Section) -> Emu:
    return Emu((page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0))


def _drop_template_leftovers(file: WordFile) -> None:
    """python-docx starts from a file with another document's thumbnail and statistics, in an old Word's mode."""
    leftovers = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES, RELATIONSHIP_TYPE.CUSTOM_XML)
    for relationships in (file.part.package.rels, file.part.rels):
        for key in [key for key, related in relationships.items() if related.reltype in leftovers]:
            del relationships[key]
    for setting in file.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    for zoom in file.settings.element.xpath("w:zoom"):
        zoom.getparent().replace(zoom, element("zoom", percent=100))


def _set_page(file: WordFile) -> None:
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)


def _set_language(file: WordFile, tag: str) -> None:
    # Either language's document may quote the other, so both scripts always have a language.
    for old in (*file.styles.element.xpath("w:docDefaults//w:lang"), *file.settings.element.xpath("w:themeFontLang")):
        old.set(qn("w:val"), "en-GB")
        old.set(qn("w:eastAsia"), "zh-CN")
    for old in file.styles.element.xpath("w:docDefaults//w:rFonts"):
        old.getparent().replace(old, _fonts(CHINESE_FONT))
    file.core_properties.language = tag


def _fonts(east_asian: str) -> Any:
    return element("rFonts", ascii=LATIN_FONT, hAnsi=LATIN_FONT, cs=LATIN_FONT, eastAsia=east_asian)


def _define(
    file: WordFile, name: str, size: float, *, before: int = 0, after: int = 0, lines: float = 1, bold: bool = False
) -> Any:
    """Replaces the template's look for a style, and returns its paragraph format."""
    if name in file.styles:
        style = file.styles[name]
    else:
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name.startswith("toc "))
        style.base_style = file.styles["Normal"]
    for old in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"):
        old.getparent().remove(old)
    if bold or name == "Normal":
        style.element.get_or_add_rPr().extend(
            [_fonts(CHINESE_HEADING_FONT if bold else CHINESE_FONT), element("lang", val="en-GB", eastAsia="zh-CN")]
        )
    style.font.size, style.font.bold = Pt(size), bold or None
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), lines
    return layout


def _define_body_styles(file: WordFile, *, chinese: bool) -> None:
    size, lines = (12, 1.5) if chinese else (11, 1.15)
    _define(file, "Normal", size, after=6, lines=lines).widow_control = True
    for name in ("Body Text", "List Bullet", "List Number"):
        for own in file.styles[name].element.xpath("w:pPr/w:spacing | w:pPr/w:contextualSpacing"):
            own.getparent().remove(own)
    after_table = file.styles.add_style("After Table", WD_STYLE_TYPE.PARAGRAPH)
    after_table.base_style, after_table.paragraph_format.space_before = file.styles["Body Text"], Pt(12)
    _define(file, "Section Break", 1)
    _define(file, "Figure Text", 10, before=2, after=2).alignment = WD_ALIGN_PARAGRAPH.CENTER
    picture = _define(file, "Picture", size, before=12)
    picture.alignment, picture.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    _define(file, "Table Text", 10.5, before=2, after=2)
    _define(file, "Table Heading", 10.5, before=2, after=2, bold=True).keep_with_next = True
    _define(file, "Caption", 10.5, before=10, after=4, bold=True).keep_with_next = True


def _define_display_styles(file: WordFile) -> None:
    for level, (size, before) in enumerate([(15, 18), (13, 12), (12, 10)], start=1):
        _define(file, f"Heading {level}", size, before=before, after=6, bold=True)
    _define(file, "Subtitle", 16, before=90, after=24).alignment = WD_ALIGN_PARAGRAPH.CENTER
    _define(file, "Title", 20, after=48, lines=1.15, bold=True).alignment = WD_ALIGN_PARAGRAPH.CENTER
    _define(file, "Cover Notice", 12, before=24, lines=1.15).alignment = WD_ALIGN_PARAGRAPH.CENTER
    fact = _define(file, "Cover Fact", 12, after=10)
    fact.left_indent, fact.first_line_indent = Mm(62), Mm(-50)
    fact.tab_stops.add_tab_stop(Mm(62))


def _fix_line_heights(file: WordFile) -> None:
    """Chinese fonts differ in line height. A least height breaks the pages alike in whichever stands in for 宋体."""
    body = ("Body Text", "After Table", "List Bullet", "List Number")
    single = (
        "Heading 1",
        "Heading 2",
        "Heading 3",
        "Table Text",
        "Table Heading",
        "Figure Text",
        "Caption",
        "toc 1",
        "toc 2",
    )
    for name in (*body, *single):
        style = file.styles[name]
        layout = style.paragraph_format
        layout.line_spacing = CHINESE_BODY_LINE if name in body else Pt(style.font.size.pt * 1.5)
        layout.line_spacing_rule = WD_LINE_SPACING.AT_LEAST


def _define_page_styles(file: WordFile) -> None:
    _define(file, "TOC Heading", 15, after=10, bold=True).page_break_before = True
    file.styles["TOC Heading"].base_style = file.styles["Normal"]
    for level in (1, 2):
        entry = _define(file, f"toc {level}", 11, before=6 if level == 1 else 2)
        entry.left_indent = Twips(480 * (level - 1))
        entry.tab_stops.add_tab_stop(Twips(480 + 600 * (level - 1)))
    _define(file, "Header", 9)
    _define(file, "Footer", 9).alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name in ("Header", "Footer"):
        file.styles[name].font.color.rgb = RGBColor(0x55, 0x55, 0x55)
