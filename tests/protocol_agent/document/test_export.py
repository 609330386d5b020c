import io
import re
from datetime import date

import docx
import pytest
from docx.text.paragraph import Paragraph

from protocol_agent.document.export import protocol_docx
from protocol_agent.domain.sample_size.describe import justification
from tests.protocol_agent.document.examples import chinese, english

BLANK = {"en": r"\[TO COMPLETE: (.+?)\]", "zh-hans": r"【待填写：(.+?)】"}


def exported(stages, language="en", **options):
    content = protocol_docx(title="题", language=language, revision=7, today=date(2026, 3, 1), stages=stages, **options)
    return docx.Document(io.BytesIO(content))


def paragraphs(file):
    return [Paragraph(element, file) for element in file.element.body.xpath(".//w:p")]


def words(file):
    return "\n".join(paragraph.text for paragraph in paragraphs(file))


@pytest.mark.parametrize(("language", "example"), [("en", english), ("zh-hans", chinese)])
def test_every_confirmed_value_appears_word_for_word(language, example):
    stages = example()
    text = words(exported(stages, language))
    size = stages.pop("sample_size")
    values = [value for data in stages.values() for value in data.values()]
    expected = [item for value in values for item in (value if isinstance(value, list) else [value])]
    assert [value for value in (*expected, size["rationale"], justification(size, language)) if value not in text] == []


@pytest.mark.parametrize(
    ("language", "example"), [("en", english), ("en", dict), ("zh-hans", chinese), ("zh-hans", dict)]
)
def test_every_blank_is_highlighted_and_listed_in_the_appendix(language, example):
    file = exported(example(), language)
    highlighted = [run.text for paragraph in paragraphs(file) for run in paragraph.runs if run.font.highlight_color]
    blanks = re.findall(BLANK[language], words(file))
    assert [re.fullmatch(BLANK[language], text)[1] for text in highlighted] == blanks
    assert [row.cells[0].text for row in file.tables[-1].rows[1:]] == list(dict.fromkeys(blanks))


def test_six_confirmed_stages_are_still_a_draft():
    file = exported(english())
    assert "DRAFT: not ready for submission" in words(file)
    assert file.sections[0].header.paragraphs[0].text == "题\tDRAFT · Version 7 · 2026-03-01"
    places = {row.cells[0].text: row.cells[1].text for row in file.tables[-1].rows}
    assert places["Principal investigator"] == "Cover page\nInvestigator's signature"
    assert places["Ethics committee and approval number"] == "11.1 Ethics review"
    assert "Stages not yet confirmed" not in words(file)


def test_an_empty_board_has_every_section_and_names_the_unconfirmed_stages():
    def headings(file):
        return [paragraph.text for paragraph in file.paragraphs if paragraph.style.name.startswith("Heading")]

    file = exported({})
    assert {"Background and rationale", "Sample size", "References"} <= set(headings(file))
    assert "Stages not yet confirmed\nScientific question\nPICO" in words(file)
    assert "[TO COMPLETE: Sample size and its justification]" in words(file)


@pytest.mark.parametrize("example", [chinese, dict])
def test_a_chinese_protocol_has_no_english_wording(example):
    latin = set(re.findall("[A-Za-z]{3,}", words(exported(example(), "zh-hans", needs_review=["pico"], is_demo=True))))
    assert latin <= {
        "Trialwright",
        "PICO",
        "Pearson",
        "Fleiss",
        "Tytun",
        "Ury",
        "Biometrics",
        "mmHg",
        "Word",
        "SPIRIT",
        "STROBE",
    }


def test_optional_fields_may_be_absent_and_unknown_keys_are_ignored():
    endpoints = {"primary": ["Pain", " "], "secondary": [], "safety": None, "follow_up": " ", "notes": {"a": "unseen"}}
    text = words(
        exported({"endpoints": endpoints, "study_design": {"study_type": "Cohort"}, "review": {"b": "unseen"}})
    )
    assert "Pain" in text
    assert "[TO COMPLETE: Follow-up]" in text
    assert not re.search("unseen|None", text)


def test_a_size_from_elsewhere_is_marked_in_the_synopsis_and_in_its_section():
    text = words(exported({"sample_size": {"design": "external", "total": 212, "source": "A simulation"}}))
    assert text.count("212 subjects. This figure was not computed by Trialwright.") == 2
    assert "A simulation" in text


def test_with_two_primary_endpoints_the_one_behind_the_size_is_not_guessed():
    stages = english()
    stages["endpoints"]["primary"].append("Stroke")
    assert "[TO COMPLETE: Endpoint that the size is for]" in words(exported(stages))


@pytest.mark.parametrize("stage", english())
def test_a_stage_awaiting_review_is_flagged_in_its_section_and_the_appendix(stage):
    body = "\n".join(paragraph.text for paragraph in exported(english(), needs_review=[stage]).paragraphs)
    [flagged] = set(re.findall(r"\[NEEDS REVIEW: (.+?)\]", body))
    assert f"Stages to review and confirm again\n{flagged}" in body


def test_only_a_demo_is_marked_synthetic():
    demo = exported({}, is_demo=True)
    assert "Synthetic example" in words(demo)
    assert "Synthetic example" in demo.sections[0].header.paragraphs[0].text
    assert "Synthetic" not in words(exported({}))


def test_the_same_state_gives_the_same_document_whatever_the_order_of_keys():
    reordered = {code: dict(reversed(data.items())) for code, data in reversed(english().items())}
    assert exported(reordered).element.xml == exported(english()).element.xml
