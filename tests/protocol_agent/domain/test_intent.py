import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from protocol_agent.domain.intent import intent_by_rules
from protocol_agent.domain.intent_checks import check_rule
from protocol_agent.domain.intent_rules import BUILT_IN_RULES, Intent, IntentRule

SUITES = Path(__file__).parents[3] / "benchmarks" / "suites"
COMMANDS = (Intent.CONFIRM_SYNC, Intent.GENERATE, Intent.REVISE)
RULE = IntentRule(name="Ward slang", intent=Intent.CONFIRM_SYNC, pattern="ship it", priority=1)


def intent(text, focus="pico", **options):
    return intent_by_rules(text, focus=focus, **options)


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize("suite", sorted(SUITES.glob("intents*.jsonl")), ids=lambda path: path.name)
def test_rules_alone_get_85_percent_in_each_language(suite, chinese):
    cases = [json.loads(line) for line in suite.read_text(encoding="utf-8").splitlines() if line.strip()]
    right = [
        (intent(case["text"], case.get("focus") or "scientific_question") or Intent.PROVIDE_INFO) == case["intent"]
        for case in cases
        if bool(re.search("[一-鿿]", case["text"])) is chinese
    ]
    assert sum(right) / len(right) >= 0.85


@pytest.mark.parametrize(
    "text",
    [
        *(
            "先不要确认",
            "先不要 确认",
            "别确认",
            "怎么确认",
            "可以确认吗",
            "还没确认",
            "我要跟主任确认一下",
            "暂时不生成方案",
        ),
        *("how do I confirm?", "confirm?", "don’t generate yet", "I can't confirm", "should I confirm", "不用改"),
        *("if it looks right, confirm", "biopsy-confirmed", "确认诊断", "generate the random sequence", "改良Rankin"),
        *("change in HbA1c", "同步放化疗", "生成随机分组方案", "confirmed cases of influenza", "drop-out is 10%"),
    ],
)
def test_negations_questions_and_clinical_uses_are_not_commands(text):
    assert intent(text) not in COMMANDS


@pytest.mark.parametrize(
    "text", ["确认", " 确认！", "確認", "ＣＯＮＦＩＲＭ", "con\u200bfirm", "ok\r\nconfirm 👍", "确认 pico"]
)
def test_a_command_is_read_however_it_was_typed(text):
    assert intent(text) is Intent.CONFIRM_SYNC


def test_a_research_question_is_a_fact_only_while_it_is_asked_for():
    question = "Does aspirin reduce stroke in the elderly?"
    assert intent(question, "scientific_question") is Intent.PROVIDE_INFO
    assert intent(question, "sample_size") is Intent.CHAT


def test_plain_facts_cost_no_model_call_and_the_unclear_is_left_open():
    assert intent("adults with heart failure") is intent("安慰剂") is Intent.PROVIDE_INFO
    assert intent("ship it") is intent("") is None


def test_edited_rules_apply_by_priority_stage_and_exception():
    later = replace(RULE, intent=Intent.CHAT, priority=2)
    assert intent("Ship it", rules=[later, RULE]) is Intent.CONFIRM_SYNC
    assert intent("ship it", rules=[later, replace(RULE, only_in="endpoints")]) is Intent.CHAT
    assert intent("never ship it", rules=[later, replace(RULE, unless="maybe\r\n{not_now}")]) is Intent.CHAT


def test_a_rule_that_runs_away_leaves_the_message_open(caplog):
    runaway = replace(RULE, pattern="^(x|xx)+$")
    assert intent("x" * 200 + " confirm", rules=[runaway, *BUILT_IN_RULES]) is None
    assert "Ward slang" in caplog.text


def test_a_long_paste_is_read_at_both_ends():
    assert intent("Background on the ward. " * 800 + "Generate the protocol") is Intent.GENERATE


def test_the_built_in_rules_could_be_saved_as_edits():
    for rule in BUILT_IN_RULES:
        check_rule(rule)
    assert len({rule.name for rule in BUILT_IN_RULES}) == len(BUILT_IN_RULES)
    assert {rule.intent for rule in BUILT_IN_RULES} == set(Intent)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": " "}, "a name"),
        ({"intent": "order"}, "not an intent"),
        ({"only_in": "budget"}, "not a stage"),
        ({"pattern": "\n"}, "a pattern"),
        ({"pattern": "fine\n(open"}, "“(open” is not a regular expression"),
        ({"unless": "[a"}, "not a regular expression"),
        ({"pattern": "a{2,1}"}, "not a regular expression"),
        ({"pattern": "{nothing}"}, "no word list “nothing”"),
        ({"pattern": "ok|"}, "empty message"),
        ({"pattern": "^(a|aa)+$"}, "too slow"),
        ({"pattern": "((a{999}){999}){999}"}, "too many repeats"),
        ({"pattern": "(?x)a{9 9 9 9 9}"}, "too many repeats"),
        ({"pattern": "{this}{900}"}, "too many repeats"),
        ({"pattern": "{this}" * 600}, "word lists"),
        ({"pattern": "a" * 8001}, "at most 8000 characters"),
        ({"pattern": "a\n" * 51}, "at most 50 lines"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        check_rule(replace(RULE, **change))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("a1(){}[]?*+|\\,<>=!^$PRie\n", max_size=10), st.text(max_size=20))
def test_a_rule_that_was_accepted_can_be_run(pattern, text):
    rule = replace(RULE, pattern=pattern)
    try:
        check_rule(rule)
    except InputError:
        return
    assert intent(text, rules=[rule]) in (None, rule.intent)
