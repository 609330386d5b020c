from protocol_agent.domain.board import Board
from protocol_agent.domain.focus import suggest
from tests.protocol_agent.boards import COMPLETE


def drafted(**drafts):
    board = Board("en")
    for code, data in drafts.items():
        board = board.with_draft(code, data, seen=board.revision)
    return board


def test_a_chosen_stage_comes_first():
    suggestion = suggest(drafted(pico=COMPLETE["pico"]).with_focus("sample_size"))
    assert (suggestion.stage, "You chose it" in str(suggestion.reason)) == ("sample_size", True)


def test_then_the_next_after_one_just_confirmed():
    board = drafted(scientific_question=COMPLETE["scientific_question"])
    suggestion = suggest(board.with_confirmation("pico", COMPLETE["pico"], seen=board.revision))
    assert (suggestion.stage, "“PICO”, which was just confirmed" in str(suggestion.reason)) == (
        "topic_evaluation",
        True,
    )


def test_then_one_that_is_ready_to_confirm():
    assert suggest(drafted(pico=COMPLETE["pico"], endpoints=COMPLETE["endpoints"])).stage == "pico"


def test_then_the_least_complete_whose_soft_dependencies_hold():
    pico = {"population": "Adults"}
    assert suggest(drafted(pico=pico)).stage == "scientific_question"
    assert suggest(drafted(pico=pico, scientific_question={"content": "x" * 20})).stage == "topic_evaluation"
