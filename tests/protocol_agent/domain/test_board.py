import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import ConflictError, InputError
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.focus import suggest
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.stage_data import COMPUTED, for_confirmation, for_draft
from protocol_agent.domain.stages import STAGES
from tests.protocol_agent.boards import COMPLETE

DATA = {**COMPLETE, "sample_size": {"design": "external", "total": 80, "source": "A statistician"}}
RESTS_ON = {
    "scientific_question": [],
    "pico": [],
    "topic_evaluation": ["pico"],
    "study_design": ["pico"],
    "endpoints": ["pico", "study_design"],
    "sample_size": ["pico", "study_design", "endpoints"],
}


def confirmed(*codes, board=None, **changes):
    board = board or Board("en")
    for code in codes:
        board = board.with_confirmation(code, {**DATA[code], **changes}, seen=board.revision)
    return board


@pytest.mark.parametrize(
    ("code", "data", "missing", "percent"),
    [
        ("scientific_question", {"content": "问" * 29}, ["content"], 96),
        ("scientific_question", {"content": "问" * 30}, [], 100),
        ("scientific_question", {"content": "a" + " " * 40 + "b"}, ["content"], 10),
        ("pico", DATA["pico"], [], 100),
        ("pico", {**DATA["pico"], "comparison": "不适用"}, [], 100),
        ("pico", {**DATA["pico"], "comparison": "\u3000\u200b"}, ["comparison"], 75),
        ("topic_evaluation", {"summary": "Yes"}, [], 100),
        ("topic_evaluation", {**DATA["topic_evaluation"], "summary": ""}, ["summary"], 0),
        ("study_design", {"details": "Blocks"}, ["study_type"], 0),
        ("endpoints", {"primary": [" "], "secondary": ["Falls"]}, ["primary"], 0),
        ("sample_size", {"design": "two-means"}, ["total"], 0),
        ("sample_size", {"design": "external", "total": 80}, ["source"], 50),
    ],
)
def test_completeness(code, data, missing, percent):
    assert [field.name for field in STAGES[code].missing(data)] == missing
    assert STAGES[code].completeness(data) == percent


def test_a_change_sends_back_all_that_rests_on_it_and_erases_nothing():
    before = confirmed(*STAGES)
    after = confirmed("study_design", board=before, study_type="Cohort")
    assert after.open_stages == ["endpoints", "sample_size"]
    assert after.entries["sample_size"].review_because == {"study_design": ("study_type",)}
    assert after.confirmed["endpoints"] == before.confirmed["endpoints"]
    assert str(suggest(after).reason) == "Next: review “Endpoints”, because of a change to Study design (Study type)."


def test_confirming_the_same_again_sends_nothing_back():
    assert confirmed("pico", board=confirmed(*STAGES)).open_stages == []


def test_blank_fields_and_new_detail_send_nothing_back():
    board = confirmed("study_design", board=confirmed(*STAGES), blinding="double", note="")
    assert board.open_stages == []
    assert confirmed("study_design", board=board, blinding="open").open_stages == ["endpoints", "sample_size"]


def test_incomplete_outranks_stale_which_outranks_blocked():
    board = confirmed("pico")
    with pytest.raises(InputError):
        board.with_confirmation("endpoints", {}, seen=0)
    for seen, code in [(0, "stale"), (1, "dependencies"), (2, "stale")]:
        with pytest.raises(ConflictError) as refusal:
            board.with_confirmation("endpoints", DATA["endpoints"], seen=seen)
        assert refusal.value.code == code


def test_computed_keys_come_only_from_the_server():
    assert set(compute("two-means", {"difference": 5, "sd": 10}).to_json()) - {"design", "inputs"} < COMPUTED
    claimed = dict.fromkeys(COMPUTED, "mine")
    assert "mine" not in for_confirmation("sample_size", {**COMPLETE["sample_size"], **claimed}).values()
    unfinished = {"design": "two-means", "inputs": {"sd": 10}}
    assert for_draft("sample_size", {**unfinished, **claimed}) == unfinished


STEPS = st.tuples(
    st.sampled_from(["draft", "confirm", "confirm", "confirm", "focus"]),
    st.sampled_from(list(STAGES)),
    st.sampled_from([None, 0, 0, 1]),  # incomplete data, or one of two complete versions
    st.sampled_from([0, 0, 0, 1, 3]),  # how many revisions behind the sender is
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 6), st.lists(STEPS, max_size=30))
def test_any_sequence_of_changes_agrees_with_a_plain_log(head_start, steps):
    board = Board("en")
    touched, signed, altered = {}, {}, {}  # the revision at which a stage last changed, was confirmed, and differed
    for do, code, version, behind in [*(("confirm", code, 0, 0) for code in list(STAGES)[:head_start]), *steps]:
        data = {} if version is None else {**DATA[code], "version": version}
        old, seen = board, max(board.revision - behind, 0)
        if do == "focus":
            board = old.with_focus(code)
        elif do == "draft":
            board = old.with_draft(code, data, seen=old.revision)
            assert board.confirmed == old.confirmed
            touched |= {code: board.revision} if data != old.entries[code].draft else {}
        elif (
            data
            and all(touched.get(other, 0) <= seen for other in [code, *RESTS_ON[code]])
            and all(old.status(other) is Status.COMPLETED for other in RESTS_ON[code])
        ):
            board = old.with_confirmation(code, data, seen=seen)
            assert board.confirmed == {**old.confirmed, code: data}
            touched[code] = signed[code] = board.revision
            altered |= {code: board.revision} if data != old.confirmed.get(code) else {}
        else:
            with pytest.raises((InputError, ConflictError)):
                old.with_confirmation(code, data, seen=seen)
        assert board.revision == old.revision + (board != old)
        for stage, at in signed.items():
            moved = {other for other in RESTS_ON[stage] if altered[other] > at}
            assert set(board.entries[stage].review_because) == moved
        assert not any(board.blockers(stage) for stage in board.open_stages[:1])
