import io
import zipfile
from datetime import date

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX

from core.documents.blocks import Contents, Document, Flow, Heading, Highlight, Items, Paragraph, Strong, Table
from core.documents.word import to_docx


def saved(*blocks, title="Report", language="en"):
    return io.BytesIO(to_docx(Document(title, language, date(2026, 3, 1), "Version 2", blocks)))


def opened(*blocks, **options):
    return docx.Document(saved(*blocks, **options))


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("<b>&amp;</b> **x** {PAGE} 100%  𠮷", "<b>&amp;</b> **x** {PAGE} 100%  𠮷"),
        ("a\r\nb\rc\vd\u2028e\n\nf\tg", "a\nb\nc\nd\ne\n\nf\tg"),
        ("a\x00\x1b\ud800\uffffb", "ab"),
    ],
)
def test_text_stays_text(typed, kept):
    file = opened(Paragraph(typed), Heading(typed), Items([typed]), Table("t", [["h"], [typed]]), title=typed)
    assert [paragraph.text for paragraph in file.paragraphs[:3]] == [kept] * 3
    assert file.tables[0].cell(1, 0).text == kept


def test_spans_are_bold_or_highlighted():
    runs = opened(Paragraph(("a", Strong("b"), Highlight("c")))).paragraphs[0].runs
    assert [(run.bold, run.font.highlight_color) for run in runs] == [
        (None, None),
        (True, None),
        (None, WD_COLOR_INDEX.YELLOW),
    ]


def test_contents_are_a_field_filled_with_links_to_the_headings():
    headings = [
        Heading("A"),
        Heading("B", 2),
        Heading("C", 3),
        Heading("D"),
        Heading("E", 2),
        Heading("F", numbered=False),
    ]
    file = opened(Contents(), *headings)
    entries = [paragraph.text for paragraph in file.paragraphs if paragraph.style.name.startswith("toc ")]
    assert entries == ["1\tA\t1", "1.1\tB\t1", "2\tD\t1", "2.1\tE\t1", "F\t1"]
    body = file.element.body
    assert body.xpath(".//w:instrText")[0].text.split()[0] == "TOC"
    assert body.xpath(".//w:fldChar/@w:fldCharType") == ["begin", "separate", *["begin", "separate", "end"] * 5, "end"]
    targets = [body.xpath(f".//w:p[w:bookmarkStart/@w:name='{name}']")[0].text for name in body.xpath(".//@w:anchor")]
    assert targets == ["A", "B", "D", "E", "F"]


def test_heading_numbers_come_from_the_styles():
    file = opened(Heading("A"), Heading("B", 2))
    assert [(p.style.name, p.text) for p in file.paragraphs] == [("Heading 1", "A"), ("Heading 2", "B")]
    numbering = file.part.numbering_part.element
    used = numbering.num_having_numId(file.styles["Heading 2"].element.pPr.numPr.numId.val).abstractNumId.val
    labels = numbering.xpath(f"w:abstractNum[@w:abstractNumId={used}]/w:lvl/w:lvlText/@w:val")
    assert labels == ["%1", "%1.%2", "%1.%2.%3"]


def test_each_list_counts_on_its_own():
    file = opened(Items(["a", "b"], numbered=True), Items(["c"], numbered=True))
    numbering = file.part.numbering_part.element
    a, b, c = (numbering.num_having_numId(p._p.pPr.numPr.numId.val).abstractNumId.val for p in file.paragraphs)
    assert a == b != c


def test_tables_have_counted_captions_and_a_repeating_first_row():
    file = opened(Table("One", [["h"], ["x"]]), Table("Two", [["h"], ["x"], ["long " * 2000]]))
    assert [paragraph.text for paragraph in file.paragraphs] == ["Table 1. One", "Table 2. Two", ""]
    marks = [[mark.tag.split("}")[1] for mark in row._tr.xpath("w:trPr/*")] for row in file.tables[1].rows]
    assert marks == [["cantSplit", "tblHeader"], ["cantSplit"], []]


def test_a_wide_table_takes_its_heading_to_a_landscape_page_and_the_text_turns_back():
    file = opened(Paragraph("a"), Heading("B"), Table("Wide", [["h"], ["x"]], landscape=True), Paragraph("c"))
    assert [page.page_width > page.page_height for page in file.sections] == [False, True, False]
    assert next(file.sections[1].iter_inner_content()).text == "B"
    assert [page.header.paragraphs[0].text for page in file.sections] == ["Report\tVersion 2"] * 3


def test_a_flow_is_editable_boxes_joined_by_arrows():
    file = opened(Flow("Course", [["all"], ["left", "right"]]))
    rows = [[text.text for text in row._tr.xpath(".//w:t")] for row in file.tables[0].rows]
    assert rows == [["all"], ["↓", "↓"], ["left", "right"]]
    assert file.paragraphs[-1].text == "Figure 1. Course"


def test_a_long_title_is_cut_between_words():
    header = opened(title="Home monitoring for uncontrolled hypertension: a trial").sections[0].header
    assert header.paragraphs[0].text == "Home monitoring for uncontrolled…\tVersion 2"


def test_pages_are_a4_with_a_short_title_and_page_fields():
    page = opened(title="长" * 300, language="zh-hans").sections[0]
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)
    assert page.header.paragraphs[0].text == "长" * 22 + "…\tVersion 2"
    assert page.footer.paragraphs[0].text == "第 1 页，共 1 页"
    assert [code.text.strip() for code in page.footer._element.xpath(".//w:instrText")] == ["PAGE", "NUMPAGES"]


@pytest.mark.parametrize(("style", "font"), [("Normal", "宋体"), ("Heading 1", "黑体")])
def test_styles_name_an_east_asian_font_and_language(style, font):
    properties = opened(language="zh-hans").styles[style].element.rPr
    assert properties.xpath("w:rFonts/@w:eastAsia | w:lang/@w:eastAsia") == [font, "zh-CN"]


def test_properties_hold_the_title_and_date_and_nothing_from_the_template():
    properties = opened().core_properties
    assert (properties.title, properties.created.date()) == ("Report", date(2026, 3, 1))
    assert properties.author == properties.comments == ""
    assert [name for name in zipfile.ZipFile(saved()).namelist() if name.startswith("docProps")] == [
        "docProps/core.xml"
    ]
