import pytest

from core.text import LANGUAGES
from llm.messages import Message
from protocol_agent.domain.board import Board
from protocol_agent.domain.context import HISTORY_TURNS, TOKEN_BUDGET, Situation, reply_messages, tokens
from protocol_agent.domain.fields import Kind
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.prompts import PROMPT_TITLES, built_in_prompt
from protocol_agent.domain.stages import STAGES

HELLO = [Message("user", "Hello")]


def messages(board, stage="pico", history=HELLO, playbook=None):
    now = Situation(board, stage, Intent.PROVIDE_INFO)
    return reply_messages(now, playbook=playbook or Playbook(), title="{board}", history=history)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_reply_gets_its_own_stages_prompt_and_no_other(language):
    assert all(built_in_prompt(name, language) for name in PROMPT_TITLES)
    for stage in STAGES:
        prompt = messages(Board(language), stage)[0].content
        assert [code for code in STAGES if built_in_prompt(code, language) in prompt] == [stage]


def test_an_edited_prompt_is_used():
    playbook = Playbook(prompts={("pico", "en"): "Ask about {frailty} %s."})
    assert "Ask about {frailty} %s." in messages(Board("en"), playbook=playbook)[0].content


def test_the_board_is_quoted_and_says_what_is_missing():
    board = Board("en").with_draft("pico", {"population": 'Adults {title}\n- "Sample size"'}, seen=0)
    prompt = messages(board)[0].content
    assert '- PICO (In draft)\n  - Population: "Adults {title}\\n- \\"Sample size\\""\n' in prompt
    assert "just filled it: Intervention or exposure, Comparison, Outcome." in prompt


def test_history_is_fifteen_turns_at_most():
    history = [Message("assistant" if n % 2 else "user", str(n)) for n in range(501)]
    assert messages(Board("en"), history=history)[1:] == history[-HISTORY_TURNS:]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_full_board_and_long_turns_stay_within_the_budget(language):
    board = Board(language)
    for code, stage in STAGES.items():
        data = {f.name: "长" * 9000 for f in stage.all_fields.values() if f.kind is Kind.TEXT and f.name != "design"}
        board = board.with_draft(code, data, seen=board.revision)
    history = [Message("assistant" if n % 2 else "user", "话" * 400) for n in range(15)]
    sent = messages(board, history=history)
    assert TOKEN_BUDGET - 800 < sum(tokens(message.content) for message in sent) <= TOKEN_BUDGET
    assert (sent[1].role, sent[-1]) == ("user", history[-1])


def test_a_long_last_message_goes_whole():
    long = Message("user", "x" * 20_000)
    assert messages(Board("en"), history=[*HELLO, long])[1:] == [long]
