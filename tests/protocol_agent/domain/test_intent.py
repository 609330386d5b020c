import json
import re
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from protocol_agent.domain import steering
from protocol_agent.domain.intent import intent_by_rules
from protocol_agent.domain.intent_checks import check_rule
from protocol_agent.domain.intent_rules import BUILT_IN_RULES, Intent, IntentRule
from protocol_agent.domain.vocabulary import compiled, tidy
from protocol_agent.tasks import compile_patterns

SUITES = Path(__file__).parents[3] / "benchmarks" / "suites"
COMMANDS = (Intent.CONFIRM_SYNC, Intent.GENERATE, Intent.REVISE)
RULE = IntentRule(name="Ward slang", intent=Intent.CONFIRM_SYNC, pattern="ship it", priority=1)


def intent(text, focus="pico", **options):
    return intent_by_rules(text, focus=focus, **options)


def cases_in(suite):
    return [json.loads(line) for line in suite.read_text(encoding="utf-8").splitlines() if line.strip()]


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize("suite", sorted(SUITES.glob("intents*.jsonl")), ids=lambda path: path.name)
def test_rules_alone_get_85_percent_in_each_language(suite, chinese):
    right = [
        (intent(case["text"], case.get("focus") or "scientific_question") or Intent.PROVIDE_INFO) == case["intent"]
        for case in cases_in(suite)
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
    ("commands", "frames"),
    [
        (
            "confirm this stage|save it to the board|lock the PICO|generate the protocol|export it as Word"
            "|change the endpoint to death|remove the age limit",
            "don't {}|please do not {} yet|I don't want to {}|no need to {}|let's not {}|I'd rather not {}"
            "|how do I {}?|should we {}|can you explain how to {}?|tell me how to {}|what happens if I {}"
            "|is it possible to {}?|not sure whether to {}|why would I {}",
        ),
        (
            "确认|确认这个阶段|同步到看板|生成方案|导出文档|把终点改成死亡率|改成队列研究|删掉年龄限制",
            "先不要{}|别{}|请勿{}|暂不{}|我不想{}|不用{}|怎么{}|要不要{}|是否应该{}|现在该{}吗|能不能告诉我如何{}|{}会怎样"
            "|{}要多长时间",
        ),
    ],
    ids=["en", "zh"],
)
def test_no_command_survives_being_negated_or_asked_about(commands, frames):
    assert [command for command in commands.split("|") if intent(command) not in COMMANDS] == []
    framed = [frame.format(command) for command, frame in product(commands.split("|"), frames.split("|"))]
    assert [text for text in framed if intent(text) in COMMANDS] == []


@pytest.mark.parametrize("text", ["年龄不改，终点改成死亡率", "don't change the dose, change the duration"])
def test_a_negation_does_not_reach_the_next_clause(text):
    assert intent(text) is Intent.REVISE


def test_each_comment_in_a_built_in_rule_is_an_example_of_the_line_below():
    lines = [line for rule in BUILT_IN_RULES for line in f"{rule.pattern}\n{rule.unless}".splitlines()]
    examples = {comment[2:]: line for comment, line in pairwise(lines) if comment.startswith("# ")}
    assert examples
    assert [example for example, line in examples.items() if not compiled(line).search(tidy(example))] == []


def test_a_started_worker_has_nothing_left_to_compile():
    compiled.cache_clear()
    compile_patterns()
    before = compiled.cache_info().misses
    readers = (intent, steering.opening_of, steering.is_pass, steering.means_not_applicable)
    for case, read in product(cases_in(SUITES / "intents-development.jsonl"), readers):
        read(case["text"])
    assert compiled.cache_info().misses == before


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
        ({"pattern": "# only a comment"}, "a pattern"),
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


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("no wait. go back to hyaluronic acid. And how many patients do I need?", "revise"),
        ("Change the follow-up to 1.5 years. What's next?", "revise"),
        ("对照改成安慰剂。这样需要多少例？", "revise"),
        ("Should I change the follow-up to 1.5 years?", "chat"),
        ("Don't change it. Why does blinding matter?", "chat"),
    ],
)
def test_a_change_is_not_lost_to_the_question_after_it(text, intent):
    assert intent_by_rules(text, focus="pico") == intent
