import pytest

from core.text import LANGUAGES
from llm.messages import Message
from protocol_agent.domain.board import Board
from protocol_agent.domain.context import HISTORY_CHARACTERS, reply_messages
from protocol_agent.domain.prompts import STAGE_GUIDANCE
from protocol_agent.domain.stages import STAGES

HELLO = [Message("user", "Hello")]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_has_its_guidance_in_each_language(language, stage):
    system, asked = reply_messages(Board(language), title="T", stage=stage, history=HELLO)
    assert system.content.endswith(STAGE_GUIDANCE[language][stage])
    assert asked == HELLO[0]


def test_the_board_is_quoted_and_says_what_is_missing():
    board = Board("en").with_draft("pico", {"population": 'Adults {title}\n- "Sample size"'}, seen=0)
    prompt = reply_messages(board, title="{board}", stage="pico", history=HELLO)[0].content
    assert '- PICO (In draft)\n  - Population: "Adults {title}\\n- \\"Sample size\\""\n' in prompt
    assert "Still missing: Intervention or exposure, Comparison, Outcome." in prompt


def test_history_is_bounded_and_starts_with_the_user():
    history = [Message("assistant" if n % 2 else "user", f"{n:<1000}") for n in range(501)]
    _, *sent = reply_messages(Board("en"), title="T", stage="pico", history=history)
    assert HISTORY_CHARACTERS - 2000 < sum(len(message.content) for message in sent) <= HISTORY_CHARACTERS
    assert (sent[0].role, sent[-1]) == ("user", history[-1])


def test_a_long_last_message_goes_whole():
    long = Message("user", "x" * (HISTORY_CHARACTERS + 1))
    assert reply_messages(Board("en"), title="T", stage="pico", history=[*HELLO, long])[1:] == [long]
