"""What the conversation must bear out for a value to be filed, and which of two values stands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocol_agent.domain.board import Board
from protocol_agent.domain.filing import with_facts
from protocol_agent.domain.grounding import Fact, Proposal, Said, assumptions, fileable, grounded
from protocol_agent.domain.sources import Origin
from protocol_agent.domain.stage_data import for_draft
from tests.protocol_agent.boards import COMPLETE

EMPTY = Board("en")


def filed(said, path, value, quote=None, *, board=EMPTY, turn=1, revising=False, **more):
    proposal = Proposal(path, value, said if quote is None else quote, **more)
    return with_facts(board, grounded([proposal], [Said(turn, "user", said)], board), revising=revising)


@pytest.mark.parametrize(
    ("said", "path", "value", "quote"),
    [
        ("对照用安慰剂", "pico.comparison", "安慰剂", "安慰剂"),
        ("We take **Adults**  over １８", "pico.population", "adults over 18", "adults over 18."),
        ("随访六个月", "endpoints.follow_up", "6 个月", None),
        ("It is an RCT", "study_design.study_type", "Randomised controlled trial", None),
        ("About 15% drop out", "sample_size.inputs.dropout", 0.15, None),
        ("We recruit for 2 years", "study_design.accrual_months", 24, None),
        ("It is double-blind", "study_design.blinding", "double", None),
    ],
)
def test_a_value_that_the_quote_bears_out_is_filed(said, path, value, quote):
    assert filed(said, path, value, quote).value(path) == value


@pytest.mark.parametrize(
    ("said", "path", "value", "quote"),
    [
        ("We use placebo", "pico.comparison", "usual care", "usual care"),
        ("We use placebo", "pico.comparison", "usual care", None),
        ("We use placebo", "pico.comparison", "placebo", ""),
        ("Aspirin daily", "pico.intervention", "Aspirin 100 mg daily", None),
        ("Aspirin daily, 100 mg", "pico.intervention", "Aspirin 100 mg daily", "Aspirin daily"),
        ("Follow-up is 6 months", "endpoints.follow_up", "6 weeks", None),
        ("Follow-up is 16 months", "endpoints.follow_up", "6 months", "6 months"),
        ("The SD is 12.5", "sample_size.inputs.sd", 12, "SD is 12"),
        ("SD 10 and a difference of 5", "sample_size.inputs.sd", 5, None),
        ("Power is 80", "sample_size.inputs.power", 80, None),
        ("We recruit for 2 years", "study_design.accrual_months", 2, None),
        ("12 months instead of 6 months", "endpoints.follow_up", "6 months", "6 months"),
        ("不是随机对照，是队列研究", "study_design.study_type", "随机对照试验", None),
        ("A cohort study", "study_design.study_type", "Experimental study", None),
        ("It is double-blind", "study_design.blinding", "quadruple", None),
        ("We use placebo", "pico.placebo", "placebo", None),
    ],
)
def test_any_other_is_dropped(said, path, value, quote):
    assert filed(said, path, value, quote) is EMPTY


@pytest.mark.parametrize(("confidence", "value"), [(0.49, None), (0.5, "placebo"), (float("nan"), None)])
def test_a_value_needs_confidence(confidence, value):
    assert filed("placebo", "pico.comparison", "placebo", confidence=confidence).value("pico.comparison") == value


def test_wording_that_the_user_did_not_use_is_marked():
    board = filed("old folk with heart trouble", "pico.population", "Elderly patients with ischaemic heart disease")
    assert board.entries["pico"].sources["population"].origin is Origin.READING


def test_a_value_that_builds_on_another_keeps_both_quotes():
    board = filed("adults over 65", "pico.population", "adults over 65")
    board = filed("with gout", "pico.population", "adults over 65 with gout", board=board, turn=3)
    assert board.entries["pico"].sources["population"].quotes == ("adults over 65", "with gout")


def test_lists_grow_but_a_new_primary_endpoint_replaces_the_old():
    board = EMPTY
    for turn, said in [(1, "pain"), (3, "sleep")]:
        for path in ("endpoints.primary", "endpoints.secondary"):
            board = filed(said, path, said, board=board, turn=turn)
    assert board.entries["endpoints"].draft == {"primary": ["sleep"], "secondary": ["pain", "sleep"]}
    both = filed("also mood", "endpoints.primary", "mood", board=board, turn=5)
    assert both.value("endpoints.primary") == ["sleep", "mood"]


def test_an_item_that_was_taken_out_is_not_put_back_by_an_earlier_turn():
    board = filed("pain and sleep", "endpoints.secondary", ["pain", "sleep"])
    board = filed("drop pain", "endpoints.secondary", "pain", board=board, turn=5, remove=True)
    assert filed("pain", "endpoints.secondary", "pain", board=board, turn=3).value("endpoints.secondary") == ["sleep"]


def test_a_row_is_filled_over_several_turns_and_only_with_what_was_said():
    row = {"name": "Week 12", "day": 84, "days_after": 7, "assessments": ["ECG", "MRI"]}
    board = filed("A visit at week 12 with an ECG", "endpoints.visits", row)
    board = filed("up to 3 days late", "endpoints.visits", {"name": "week 12", "days_after": 3}, board=board, turn=3)
    assert board.value("endpoints.visits") == [{"name": "Week 12", "day": 84, "assessments": ["ECG"], "days_after": 3}]


def test_a_confirmed_stage_takes_new_detail_but_changes_only_on_request():
    board = EMPTY.with_confirmation("pico", COMPLETE["pico"], seen=0, turn=2)
    assert filed("children", "pico.population", "children", board=board, turn=3).is_settled("pico")
    assert filed("children", "pico.population", "children", board=board, turn=1, revising=True) is board
    for changed in (
        filed("children", "pico.population", "children", board=board, turn=3, revising=True),
        filed("pregnancy", "pico.exclusion", "pregnancy", board=board, turn=3),
    ):
        assert (changed.entries["pico"].has_unconfirmed_changes, changed.confirmed) == (True, board.confirmed)


def test_later_words_wait_beside_a_hand_edit_unless_they_ask_for_a_change():
    board = EMPTY.with_draft("pico", {"comparison": "Sham"}, seen=0, turn=2)
    beside = filed("placebo", "pico.comparison", "placebo", board=board, turn=3)
    assert (beside.value("pico.comparison"), beside.entries["pico"].alternatives["comparison"].value) == (
        "Sham",
        "placebo",
    )
    assert beside.changed_since(board.revision, "pico") == []
    assert (
        filed("placebo", "pico.comparison", "placebo", board=board, turn=3, revising=True).value("pico.comparison")
        == "placebo"
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.integers(1, 12), min_size=1, unique=True), st.lists(st.sampled_from("abc"), min_size=13, max_size=13)
)
def test_the_users_latest_turn_stands_in_whatever_order_results_arrive(turns, values):
    board = EMPTY
    for turn in turns:
        origin = Origin.USER if turn % 2 else Origin.ASSISTANT
        board = with_facts(board, [Fact("pico.outcome", values[turn], origin, turn, "q")])
    assert board.value("pico.outcome") == values[max(turns, key=lambda turn: (turn % 2, turn))]


PATHS = [*fileable(EMPTY, EMPTY.stages), *(f"sample_size.inputs.{name}" for name in assumptions()), "", "pico", "a.b.c"]
WORDS = st.sampled_from(["pain", "two-means", "5", " ", "none", "double", "control", "\x00pain", "cohort"])
VALUES = st.recursive(
    WORDS | st.sampled_from([5, 0.5, 0, -5, True, None, 1e300]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "endpoint", "day", "role", "assessments"]), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.builds(Proposal, st.sampled_from(PATHS), VALUES, st.just("pain 5 cohort"), remove=st.booleans()), max_size=8
    )
)
def test_whatever_a_model_proposes_the_drafts_stay_valid_and_nothing_is_confirmed(proposals):
    board = EMPTY
    for turn, proposal in enumerate(proposals, 1):
        board = with_facts(board, grounded([proposal], [Said(turn, "user", "pain 5 cohort")], board), revising=True)
    assert all(for_draft(code, dict(entry.draft)) == entry.draft for code, entry in board.entries.items())
    assert board.confirmed == {}


def with_pain_measured():
    measured = {"primary": ["Pain at 6 months"], "measures": [{"endpoint": "Pain at 6 months", "type": "continuous"}]}
    return EMPTY.with_draft("endpoints", measured, seen=0)


@pytest.mark.parametrize(
    ("primary", "measures"),
    [
        ("Pain at 12 months", None),
        ("Knee pain at 6 months", [{"endpoint": "Knee pain at 6 months", "type": "continuous"}]),
    ],
)
def test_an_endpoints_measure_follows_it(primary, measures):
    board = filed(f"Make it {primary}", "endpoints.primary", primary, board=with_pain_measured(), revising=True)
    assert (board.value("endpoints.primary"), board.value("endpoints.measures")) == ([primary], measures)


def test_a_differing_statement_about_a_confirmed_stage_is_kept_beside_it():
    confirmed = EMPTY.with_confirmation("pico", COMPLETE["pico"], seen=0)
    board = filed("The controls get saline", "pico.comparison", "saline", board=confirmed)
    assert board.is_settled("pico")
    assert board.entries["pico"].alternatives["comparison"].value == "saline"
