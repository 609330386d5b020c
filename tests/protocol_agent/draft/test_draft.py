import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents.blocks import lines, plain
from core.documents.markdown import to_blocks
from protocol_agent.demo import BOARD
from protocol_agent.document import todo
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import blanks_in
from protocol_agent.domain.stage_data import for_confirmation
from protocol_agent.draft.differences import Part, differences
from protocol_agent.draft.edition import Content, Edition
from protocol_agent.draft.manuscript import Manuscript, Writing
from protocol_agent.draft.marking import as_markdown
from protocol_agent.review.standing import Standing

STAGES = {code: for_confirmation(code, data) for code, data in BOARD.items()}
seeded = settings(derandomize=True, max_examples=200, deadline=None)
LINES = st.lists(st.text("ab 1.血压", min_size=1, max_size=12), max_size=5)


@seeded
@given(LINES, LINES)
def test_a_difference_is_made_of_the_two_versions_own_lines(old, new):
    found = differences({"a": Part("A", old)}, {"a": Part("A", new)})
    assert bool(found) == (old != new)
    for side, other, hidden in ((old, new, "added"), (new, old, "removed")):
        shown = {"".join(p.text for p in line if p.kind != hidden) for each in found for line in each.lines}
        assert set(side) - set(other) <= shown - {""} <= set(side)


@seeded
@given(st.lists(st.sampled_from([*"*_`~<>[]()&|#=+-\\!:; \n", "a", "血", "amp", "\n\n"]), max_size=20).map("".join))
def test_typed_text_loses_no_character_on_its_way_to_the_document(text):
    shown = "".join(plain(line) for block in to_blocks(as_markdown(text)) for line in lines(block))
    expected = re.sub(r"(?m)^ *- (?=\w)", "", text)  # which becomes a real list
    assert "".join(shown.split()) == "".join(expected.split())


@pytest.mark.parametrize(
    ("language", "text", "marks"),
    [
        ("en", "It was shown before [3]. See [TO COMPLETE: a 30-day rate].", ["(3)", "30-day"]),
        ("zh-hans", "患病率为27.5%，随访 12 周。本研究已获伦理委员会批准。", ["27.5%", "已获伦理委员会批准"]),
    ],
)
def test_each_flag_becomes_one_whole_blank(language, text, marks):
    sheet = Manuscript(Facts("T", language, STAGES), {"population": Writing(text, text)}).sheets["population"]
    blanks = [blank.what for block in sheet.blocks for blank in blanks_in(block)]
    assert len(blanks) == len(marks)
    assert all(mark in blank for mark, blank in zip(marks, blanks, strict=True))


def test_one_gap_on_the_board_or_the_cover_keeps_the_document_a_draft():
    answers = dict.fromkeys(todo.CATALOGUE, "As agreed.")

    def is_draft(facts):
        return Edition(Content(Manuscript(facts, {}), Standing((), ())), 1, date(2026, 1, 1), []).protocol.is_draft

    whole = Facts("T", "en", STAGES, answers)
    assert not is_draft(whole)
    for item in (item for item in todo.items(whole) if item.field or item.section == "cover"):
        stage = {name: value for name, value in STAGES.get(item.stage, {}).items() if name != item.field}
        facts = Facts("T", "en", STAGES | ({item.stage: stage} if item.field else {}), answers | {item.key: ""})
        assert is_draft(facts) or not todo.open_items(facts), item.key
