import io
import re
from dataclasses import replace
from datetime import date

import docx
import pytest
from docx.text.paragraph import Paragraph
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text import Text
from protocol_agent.document import todo
from protocol_agent.document.checklist import coverage
from protocol_agent.document.consent import consent_document
from protocol_agent.document.export import Finding, Version, to_docx
from protocol_agent.document.facts import Facts
from protocol_agent.document.outline import outline
from protocol_agent.domain.fields import Kind
from protocol_agent.domain.stages import STAGES
from tests.protocol_agent.document.reading import TODAY, protocol, words
from tests.protocol_agent.document.studies import LANGUAGES, STUDIES, answered, changed, study

BLANK = {"en": r"\[TO COMPLETE: (.+?)\]", "zh-hans": r"【待填写：(.+?)】"}
TRIAL = study("randomised")
DONE = answered(TRIAL)


def opened(document):
    return docx.Document(io.BytesIO(to_docx(document)))


def typed_words(fields, data):
    for field in fields:
        value = data.get(field.name)
        if value and field.kind is Kind.TABLE:
            yield from (text for row in value for text in typed_words(field.columns, row))
        elif value and field.kind in (Kind.TEXT, Kind.LIST) and field.name != "design":
            yield from value if field.kind is Kind.LIST else [value]


@st.composite
def boards(draw):
    """Any mixture of the studies' stages, with stages, optional fields and answers missing at random."""
    language, stages = draw(st.sampled_from(LANGUAGES)), {}
    for code, stage in STAGES.items():
        if kind := draw(st.sampled_from([*STUDIES, *["randomised"] * 3, None])):
            optional = [name for name, field in stage.all_fields.items() if not field.needs]
            dropped = draw(st.sets(st.sampled_from(optional))) - {"design", "inputs"} if optional else ()
            stages[code] = {k: v for k, v in study(kind, language).stages[code].items() if k not in dropped}
    if "study_design" in stages:
        stages["study_design"]["study_type"] = study(draw(st.sampled_from(list(STUDIES))), language).get(
            "study_design.study_type"
        )
    facts = answered(Facts("Title", language, stages))
    unanswered = draw(st.sets(st.sampled_from(sorted(facts.answers)), max_size=2))
    return replace(facts, answers={key: text for key, text in facts.answers.items() if key not in unanswered})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(boards())
def test_any_board_loses_no_word_and_has_a_place_for_each_open_item(facts):
    document, codes = protocol(facts), {"cover", *(section.code for section in outline(facts))}
    text = words(document)
    typed = [
        word for code, data in facts.stages.items() for word in typed_words(STAGES[code].all_fields.values(), data)
    ]
    answers = [item.answer for item in todo.items(facts)]
    assert [wanted for wanted in (*typed, *answers) if wanted not in text] == []
    assert {item.section for item in todo.items(facts)} | {row.section for row in coverage(facts)} <= {"", *codes}
    assert bool(re.search(BLANK[facts.language], text)) >= any(item.kind != "board" for item in todo.open_items(facts))
    assert document.status.startswith(("DRAFT", "草稿")) == bool(todo.open_items(facts))
    both = text + words(consent_document(facts, version=1, today=TODAY))
    assert set(re.findall(r"%\(|\{'|\bNone\b", both)) <= set(typed)


@pytest.mark.parametrize("key", [item.key for item in todo.items(TRIAL) if item.kind != "board"])
def test_one_missing_answer_keeps_the_draft_and_is_named(key):
    document = protocol(replace(DONE, answers={**DONE.answers, key: ""}))
    assert set(re.findall(BLANK["en"], words(document))) == {str(todo.CATALOGUE[key].label)}
    assert document.status.startswith("DRAFT")


@pytest.mark.parametrize("facts", [TRIAL, study("cohort", "zh-hans"), Facts("", "en", {})])
def test_in_the_file_every_blank_is_highlighted_and_listed_in_the_appendix(facts):
    file = opened(protocol(facts))
    paragraphs = [Paragraph(element, file) for element in file.element.body.xpath(".//w:p")]
    highlighted = [run.text for paragraph in paragraphs for run in paragraph.runs if run.font.highlight_color]
    blanks = re.findall(BLANK[facts.language], "\n".join(paragraph.text for paragraph in paragraphs))
    assert [re.fullmatch(BLANK[facts.language], text)[1] for text in highlighted] == blanks
    assert [row.cells[0].text for row in file.tables[-1].rows[1:]] == list(dict.fromkeys(blanks))


def test_six_confirmed_stages_are_still_a_draft():
    document = protocol(TRIAL)
    assert document.status == "DRAFT · Version 7 · 2026-03-01"
    assert "DRAFT: not ready for submission" in words(document)
    assert "Ethics committee and approval number\n11.1 Ethics review" in words(document)


def test_with_nothing_open_the_draft_marks_and_the_appendix_go():
    document = protocol(DONE)
    assert document.status == "Version 7 · 2026-03-01"
    assert not re.search("DRAFT|TO COMPLETE|still to complete", words(document))


def test_open_findings_keep_the_draft_and_are_listed_with_errors_first():
    document = protocol(DONE, findings=[Finding(Text.verbatim("Slow")), Finding(Text.verbatim("Wrong"), True)])
    assert document.status.startswith("DRAFT")
    assert words(document).endswith("Must be fixed\nWrong\nFix or explain\nSlow")


@pytest.mark.parametrize("prose", ["It is **[TO COMPLETE: rate]**.", "## [TO COMPLETE: rate]", "- 【待填写：rate】"])
def test_a_blank_in_prose_keeps_the_draft(prose):
    assert words(protocol(DONE, prose={"background": prose})).endswith("rate\n2.1 What is known")


def test_prose_stands_at_its_place_without_its_markdown():
    text = words(protocol(TRIAL, prose={"background": "## What is known\nIt is **common**.\n\n- one\n- two"}))
    assert "What is known\nIt is common.\none\ntwo\nSignificance: " in text
    assert text.count("What is known\nIt") == 1


def test_an_empty_board_names_the_unconfirmed_stages():
    text = words(protocol(Facts("", "en", {})))
    assert "Stages not yet confirmed\nScientific question\nPICO" in text
    assert "[TO COMPLETE: Sample size and its justification]" in text


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_awaiting_review_is_flagged_in_its_section_and_the_appendix(stage):
    text = words(protocol(replace(DONE, needs_review=[stage])))
    assert set(re.findall(r"\[NEEDS REVIEW: (.+?)\]", text)) == {str(STAGES[stage].title)}
    assert text.endswith(f"Stages to review and confirm again\n{STAGES[stage].title}")


@pytest.mark.parametrize("kind", STUDIES)
def test_chinese_documents_have_no_english_wording(kind):
    facts = replace(study(kind, "zh-hans"), needs_review=["pico"], is_demo=True)
    for state in (facts, answered(facts)):
        text = words(protocol(state)) + words(consent_document(state, version=1, today=TODAY))
        text = text.replace(facts.get("sample_size.reference") or "\0", "")
        assert set(re.findall(r"\b[a-z]{3,}\b", text, re.ASCII)) <= {"logistic", "log", "rank"}


def test_blank_cells_and_unknown_keys_leave_no_trace():
    measure = {**TRIAL.get("endpoints.measures")[0], "unit": " ", "time_point": ""}
    text = words(protocol(changed(TRIAL, "endpoints", secondary=[" "], measures=[measure], notes={"a": "UNSEEN"})))
    assert "[TO COMPLETE: Details of the primary endpoint (Time point)]" in text
    assert not re.search("UNSEEN|Unit: |Secondary endpoints", text)


def test_the_history_lists_this_version_once():
    first = Version(6, date(2026, 1, 2), "First")
    for history in ([first], [first, Version(7, TODAY)]):
        assert "What changed\n6\n2026-01-02\nFirst\n7\n2026-03-01\n—\nInv" in words(protocol(TRIAL, history=history))


def test_only_a_demo_is_marked_synthetic():
    assert protocol(replace(TRIAL, is_demo=True)).status.startswith("Synthetic example")
    assert "Synthetic example" not in words(protocol(TRIAL))


def test_the_same_state_gives_the_same_file_whatever_the_order_of_keys():
    stages = {code: dict(reversed(data.items())) for code, data in reversed(DONE.stages.items())}
    reordered = replace(DONE, stages=stages, answers=dict(reversed(DONE.answers.items())))
    assert opened(protocol(reordered)).element.xml == opened(protocol(DONE)).element.xml
