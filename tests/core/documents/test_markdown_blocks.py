import io
from datetime import date

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents.blocks import Document, Emphasis, Heading, Items, Paragraph, Strong, Table, lines, plain
from core.documents.markdown import to_blocks
from core.documents.word import to_docx


def words(markdown):
    return "\n".join(plain(line) for block in to_blocks(markdown) for line in lines(block))


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**注意：**正文", "注意：正文"),
        ("an **unclosed mark", "an unclosed mark"),
        ("```markdown\n**All** of it\n```", "All of it"),
        ("> quoted `code` ~~struck~~", "quoted code "),
        ("[a trial](https://example.org) ![chart](x.png)", "a trial (https://example.org) "),
        ("4*10^9/L to 10*10^9/L", "4*10^9/L to 10*10^9/L"),
        ("18~75 岁，p<0.05 <b>", "18~75 岁，p<0.05 <b>"),
        ("## 2.1 Aims", "Aims"),
        ("## 2.5 mg daily", "2.5 mg daily"),
        ("## 0.9%氯化钠", "0.9%氯化钠"),
        ("---", ""),
    ],
)
def test_marks_go_and_words_and_numbers_stay(markdown, text):
    assert words(markdown) == text


def test_structure_becomes_blocks():
    assert to_blocks("# Aims\n# More\n**a** *b*\n\n|h|\n|-|\n|c|", under="aims") == [
        Heading("More", 3, numbered=False),
        Paragraph((Strong("a"), " ", Emphasis("b"))),
        Table("", [[("h",)], [("c",)]]),
    ]


def test_a_list_resumes_after_a_list_within_it():
    assert to_blocks("1. a\n   - b\n2. c") == [
        Items([("a",)], numbered=True),
        Items([("b",)], depth=1),
        Items([("c",)], numbered=True, start=2),
    ]


def test_emphasis_nested_without_end_loses_no_word():
    assert "word" in words("*" * 3000 + "word" + "*" * 3000)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\n\n*#|>`_ 字\x0b\x01", "**", "- ", "1. ", "|a|b|\n|-|-|\n", "word"]), min_size=99))
def test_any_markdown_gives_a_file_that_opens(pieces):
    blocks = [Paragraph("Start"), *to_blocks("".join(pieces))]
    content = to_docx(Document("", "en", date(2026, 3, 1), "", blocks))
    assert docx.Document(io.BytesIO(content)).paragraphs[0].text == "Start"
