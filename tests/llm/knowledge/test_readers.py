import random
from contextlib import suppress

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from llm.knowledge import passages
from llm.knowledge.passages import Block
from llm.knowledge.readers import files, limits
from tests.llm.knowledge.made_files import SCAN, pdf, saved, scanned_word, typeset, word, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def read(name, content, encoding=""):
    return files.read(files.File(name, content.encode() if isinstance(content, str) else content, encoding))


def parts(name, content, encoding=""):
    return [(part.page, part.heading, part.text) for part in read(name, content, encoding).passages]


def test_a_pdf_keeps_its_pages_and_headings_in_both_languages():
    first = typeset(("Storage", 16), "Keep the tablets below 25 degrees in their original packaging.")
    second = typeset(("排除标准", 16), "妊娠期或哺乳期妇女不得参加本研究。")
    assert parts("a.pdf", pdf(first, second)) == [
        (1, "Storage", "Keep the tablets below 25 degrees in their original packaging."),
        (2, "排除标准", "妊娠期或哺乳期妇女不得参加本研究。"),
    ]


def test_a_running_header_is_kept_once_and_page_numbers_never():
    pages = [typeset("Protocol GT-1.", f"Visit {n} is described here.", f"Page {n} of 4") for n in range(1, 5)]
    assert [text for _, _, text in parts("a.pdf", pdf(*pages))] == [
        "Protocol GT-1.\nVisit 1 is described here.",
        *(f"Visit {n} is described here." for n in (2, 3, 4)),
    ]


@pytest.mark.parametrize("leader", ["", " ........ 3"])
def test_neither_the_title_nor_the_contents_stand_for_a_section(leader):
    headings = ["1.1 Aims", "1.2 Design", "1.3 Visits"]
    body = "This paragraph is set in the size that most of the text has."
    sections = [typeset((heading, 14), body.replace("This", heading[4:])) for heading in headings]
    content = pdf(typeset(("Gout trial", 24)), typeset(*(heading + leader for heading in headings)), *sections)
    assert [part[:2] for part in parts("a.pdf", content)] == [(1, ""), *enumerate(headings, 3)]


def test_a_raised_exponent_in_a_pdf_is_not_read_as_a_digit():
    page = b"BT /Latin 12 Tf 40 800 Td (Above 100 x 10) Tj /Latin 7 Tf 7 Ts (9) Tj /Latin 12 Tf 0 Ts (/L) Tj ET"
    assert parts("a.pdf", pdf(page))[0][2] == "Above 100 x 10^9/L"


def test_scanned_pages_are_named_and_a_blank_page_is_no_scan():
    reading = read("a.pdf", pdf(typeset("Typed."), SCAN, b"", SCAN + typeset("Stamp")))
    assert (reading.pages, reading.unread_pages) == (4, [2, 4])


def test_word_is_read_with_its_changes_accepted_and_its_exponents_kept():
    document = docx.Document()
    document.add_heading("Eligibility")
    document.add_heading("Blood", 2)
    paragraph = document.add_paragraph("Platelets above ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>50</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>100</w:t></w:r></w:ins>"))
    paragraph.add_run("×10")
    paragraph.add_run("9").font.superscript = True
    assert parts("a.docx", saved(document)) == [(None, "Eligibility › Blood", "Platelets above 100×10^9")]


def test_a_merged_cell_leaves_each_value_in_its_column():
    document = docx.Document()
    table = document.add_table(3, 3)
    for row, texts in zip(table.rows, [("Group", "Test", "Day 1"), ("Lab", "ALT", "X"), ("", "AST", "")], strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(1, 2).add_paragraph("fasting")
    assert parts("a.docx", saved(document))[0][2] == "Group | Test | Day 1\nLab | ALT | X; fasting\nLab | AST |"


def test_every_piece_of_a_long_table_has_the_header():
    rows = "".join(f"| Assessment number {n} | X | X |\n" for n in range(100))
    found = parts("a.md", f"| Test | Day 1 | Day 8 |\n|-|-|-|\n{rows}")
    assert len(found) > 1
    assert all(text.startswith("Test | Day 1 | Day 8\n") for _, _, text in found)


def test_markdown_keeps_list_numbers_comparisons_and_struck_words():
    text = "# Criteria\n3. Age <65 and eGFR >30\n4. ~~Smokers~~ <b>only</b>"
    assert parts("a.md", text) == [(None, "Criteria", "3. Age <65 and eGFR >30\n4. ~~Smokers~~ <b>only</b>")]


@pytest.mark.parametrize(
    ("line", "is_heading"),
    [
        ("5.2 Exclusion criteria", True),
        ("三、研究方法", True),
        ("2.5 mg twice daily", False),
        ("2.5毫克每日两次", False),
    ],
)
def test_a_numbered_heading_is_told_from_a_dose(line, is_heading):
    assert parts("a.txt", f"{line}\nBody.")[0][1] == (line if is_heading else "")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("codec", "chosen"), [("utf-8-sig", ""), ("gbk", "gb18030"), ("utf-16", "utf-16")])
def test_text_reads_the_same_however_it_was_saved(name, ending, codec, chosen):
    content = ending.join(["一、给药", "", "每日两次。", ""]).encode(codec)
    assert parts(name, content, chosen) == [(None, "一、给药", "每日两次。")]


@pytest.mark.parametrize("codec", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_is_asked_for_and_never_guessed(codec):
    with pytest.raises(InputError) as refused:
        read("a.txt", "每日两次 10 mg".encode(codec))
    assert refused.value.field == "encoding"


REFUSED = {
    "scan.pdf": (pdf(SCAN, SCAN), limits.SCANNED),
    "stamped.pdf": (pdf(SCAN + typeset("Scanned by the ward")), limits.SCANNED),
    "scan.docx": (scanned_word(), limits.SCANNED),
    "locked.pdf": (pdf(typeset("Secret."), locked=True), limits.ENCRYPTED),
    "locked.docx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), limits.ENCRYPTED),
    "cut.pdf": (pdf(typeset("Text."))[:60], limits.BROKEN),
    "cut.docx": (word("Title", "Text.")[:-200], limits.BROKEN),
    "web-page.pdf": (b"<html>Sign in</html>", limits.BROKEN),
    "archive.docx": (zipped("photo.jpg", "x"), limits.BROKEN),
    "old.doc": (OLD_OFFICE, files.OLD_WORD),
    "renamed.docx": (b"{\\rtf1 Text}", files.OLD_WORD),
    "nothing.pdf": (b"", limits.EMPTY),
    "blank.pdf": (pdf(b""), limits.EMPTY),
    "blank.txt": (b" \r\n", limits.EMPTY),
    "long.pdf": (pdf(*[b""] * (limits.MAX_PAGES + 1)), limits.TOO_LONG),
    "long.txt": (b"a" * (limits.MAX_TEXT_MEGABYTES * 2**20 + 1), limits.TOO_LONG),
    "swollen.docx": (zipped("word/media/document.xml", b" " * (41 * 2**20)), limits.TOO_LONG),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unreadable_file_gets_its_own_reason(name):
    content, reason = REFUSED[name]
    with pytest.raises(InputError) as refused:
        read(name, content)
    assert refused.value.reason == reason


def test_the_content_decides_between_pdf_and_word():
    assert parts("a.pdf", word("Title", "Text.")) == [(None, "Title", "Text.")]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_damaged_file_is_read_or_refused(name):
    whole = pdf(typeset("1.1 Dose", "每日两次")) if name == "a.pdf" else word("Dose", "Twice daily.")
    draw = random.Random(4)
    for _ in range(20):
        damaged = bytearray(whole)
        for _ in range(5):
            damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        with suppress(InputError):
            assert read(name, bytes(damaged)).passages


MARKUP = st.sampled_from([*"#>-*|`~[]()<&\n\t 1.药", "\n\n", "|-|-|\n", "```", "![", "&#0;", "&#1;", "\uffff", "\x0c"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(MARKUP | st.characters(codec="utf-8")).map("".join), st.sampled_from(["a.md", "a.txt"]))
def test_any_text_is_refused_or_becomes_passages_that_a_database_can_hold(text, name):
    with suppress(InputError):
        for _, heading, passage in parts(name, text):
            assert 0 < passages.size(passage) <= passages.PASSAGE_BYTES
            assert "\0" not in heading + passage


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 300), st.none() | st.integers(1, 3)), max_size=8))
def test_cutting_loses_no_word(shapes):
    blocks = [Block(" ".join(f"w{at}x{n}" for n in range(size)), level) for at, (size, level) in enumerate(shapes)]
    kept = {word for part in passages.cut(blocks) for word in f"{part.heading} {part.text}".split()}
    assert kept - {"›"} == {word for block in blocks for word in block.text.split()}
