import io
import zipfile
from contextlib import suppress
from datetime import date
from functools import cache

import docx
import pytest
from docx.shared import Mm, Pt
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents.blocks import Document, Heading, Paragraph
from core.documents.word import to_docx
from core.documents.word_template import LARGEST_FILE, LARGEST_PART, check_template
from core.errors import InputError

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def archive(parts, method=zipfile.ZIP_DEFLATED):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", method) as file:
        for name, content in parts.items():
            file.writestr(zipfile.ZipInfo(name), content, method)
    return saved.getvalue()


def template(styles="", body="", method=zipfile.ZIP_DEFLATED):
    parts = {
        "word/styles.xml": f"<w:styles {W}>{styles}</w:styles>",
        "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
    }
    return archive(parts, method)


def style(name, inside):
    return f'<w:style w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/>{inside}</w:style>'


def page(width, margin):
    sides = " ".join(f'w:{side}="{margin}"' for side in ("left", "right", "top", "bottom"))
    return f'<w:sectPr><w:pgSz w:w="{width}" w:h="16838"/><w:pgMar {sides}/></w:sectPr>'


@cache
def hospitals_file():
    file = docx.Document()
    file.add_paragraph("Confidential body")
    file.sections[0].header.paragraphs[0].text = "Confidential header"
    file.core_properties.author = "Confidential author"
    file.sections[0].left_margin = Mm(40)
    file.styles["Normal"].font.name = "Arial"
    file.styles["Heading 1"].font.size = Pt(20)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def written(content):
    return io.BytesIO(to_docx(Document("T", "zh-hans", date(2026, 3, 1), "", [Heading("A"), Paragraph("b")]), content))


def test_the_hospitals_fonts_sizes_and_margins_are_used_and_headings_stay_numbered():
    file = docx.Document(written(hospitals_file()))
    assert file.styles["Normal"].font.name == "Arial"
    assert file.styles["Heading 1"].font.size == Pt(20)
    assert round(file.sections[0].left_margin.mm) == 40
    assert file.styles["Heading 1"].element.pPr.numPr.numId.val


def test_the_cover_keeps_its_spacing_and_the_header_its_size():
    styles = docx.Document(written(hospitals_file())).styles
    assert (styles["Title"].paragraph_format.space_after, styles["Header"].font.size) == (Pt(48), Pt(9))


def test_nothing_that_the_template_says_reaches_the_file():
    with zipfile.ZipFile(written(hospitals_file())) as file:
        assert [name for name in file.namelist() if b"Confidential" in file.read(name)] == []


def test_chinese_style_names_are_known_and_inherit():
    styles = style("正文", '<w:rPr><w:rFonts w:eastAsia="仿宋_GB2312"/></w:rPr>')
    styles += style("标题 1", '<w:basedOn w:val="正文"/><w:rPr><w:b/></w:rPr>')
    heading = docx.Document(written(template(styles))).styles["Heading 1"]
    assert (heading.element.xpath("w:rPr/w:rFonts/@w:eastAsia"), heading.font.bold) == (["仿宋_GB2312"], True)


def test_values_that_word_would_refuse_and_a_style_based_on_itself_are_passed_over():
    looks = '<w:sz w:val="huge"/><w:color w:val="red" w:tag="x"/><w:vanish/><w:i/>'
    content = template(style("heading 1", f'<w:basedOn w:val="heading 1"/><w:rPr>{looks}</w:rPr>'))
    font = docx.Document(written(content)).styles["Heading 1"].font
    assert (font.size, font.color.rgb, font.hidden, font.italic) == (Pt(15), None, None, True)


def test_an_entity_does_not_read_a_file(tmp_path):
    (tmp_path / "other.xml").write_text(style("Normal", '<w:rPr><w:rFonts w:ascii="Secret"/></w:rPr>'))
    styles = f'<!DOCTYPE s [<!ENTITY e SYSTEM "{(tmp_path / "other.xml").as_uri()}">]><w:styles {W}>&e;</w:styles>'
    content = archive({"word/styles.xml": styles, "word/document.xml": f"<w:document {W}/>"})
    assert docx.Document(written(content)).styles["Normal"].font.name == "Times New Roman"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "not a .docx file"),
        (lambda: b"%PDF-1.7", "not a .docx file"),
        (lambda: hospitals_file()[:9000], "is damaged"),
        (lambda: template("<unclosed>"), "is damaged"),
        (lambda: template(method=zipfile.ZIP_BZIP2), "is damaged"),
        (lambda: template(body=page("inf", 1440)), "is damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "old .doc"),
        (lambda: archive({"xl/workbook.xml": "<a/>"}), "no Word styles"),
        (lambda: bytes(LARGEST_FILE + 1), "larger than 10 MB"),
        (lambda: template(body=" " * LARGEST_PART), "too much text"),
        (lambda: template(body=page(11906, 5000)), "no usable page"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(make, reason):
    with pytest.raises(InputError) as refusal:
        check_template(make())
    assert reason in str(refusal.value.reason)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_archive_is_read_or_refused_and_never_crashes(data):
    content = bytearray(template(style("Normal", "<w:rPr><w:b/></w:rPr>"), page(11906, 1440)))
    for place, byte in data.draw(st.dictionaries(st.integers(0, len(content) - 1), st.integers(0, 255))).items():
        content[place] = byte
    with suppress(InputError):
        assert check_template(bytes(content)) is None
