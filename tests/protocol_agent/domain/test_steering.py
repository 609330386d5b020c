import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocol_agent.domain.stages import STAGES
from protocol_agent.domain.steering import (
    Opening,
    is_only_steering,
    is_pass,
    means_not_applicable,
    named_stage,
    opening_of,
)


def cases(groups):
    return [(text, answer) for answer, texts in groups.items() for text in texts.split("|")]


NAMED = {
    "scientific_question": "back to the question|回到科学问题|let's revisit the research question",
    "pico": (
        "确认PICO|确认ＰＩＣＯ|PICO|change the PICO|confirm pico|样本量先不说，先聊PICO|PICO需要修改|PICO可以确认了"
    ),
    "topic_evaluation": "let's look at feasibility|看看选题评估",
    "study_design": "go to the design|PICO is settled, go to the design|PICO定好了直接进入研究设计"
    "|Which design suits this?|skip to the design|PICO is done and move on to the study design"
    "|don't confirm the PICO, go to the design|confirm the design|研究设计怎么选",
    "endpoints": "change the primary endpoint to death|把主要终点改成死亡率|endpoints next|what about the endpoints?"
    "|skip the design, let's do endpoints|确认终点",
    "sample_size": "说说样本量|样本量怎么算|How do I work out the sample size?|sample size please|帮我算一下样本量"
    "|how many patients do I need?|需要多少例|can we talk about sample size",
    None: "样本量先不说|先不要确认PICO|don't go to the design yet|sample size can wait|the design is a cohort|hello"
    "|the primary endpoint is death|help me design a study|我想设计一个研究|主要终点是死亡率|PICO is settled"
    "|we'll do the sample size later|Does aspirin improve outcomes?|a trial to improve outcomes in sepsis"
    "|我想做一个课题|采用平行设计|we use echo evaluation|这会影响样本量|we will look at outcomes at 6 months",
}


@pytest.mark.parametrize(("text", "stage"), cases(NAMED))
def test_the_stage_that_is_steered_to(text, stage):
    assert named_stage(text) == stage


OPENINGS = {
    Opening.NOVICE: "你好|Hi|I'm new to research, where do I start?|我想做个临床研究|第一次写方案，不知道怎么开始"
    "|help me design a study|我想做一个课题",
    Opening.RICH: "做老年冠心病患者的队列研究，主要看 6 个月后的出血事件发生率"
    "|An RCT of aspirin versus placebo in adults over 70, primary endpoint stroke"
    "|你好，我是新手，想在脓毒症患者里做随机对照试验",
    Opening.SKIP: (
        "PICO is settled, go to the design|PICO已经定好了，直接聊研究设计|I just need the sample size|帮我算样本量"
    ),
    Opening.PLAIN: "Does aspirin reduce stroke in the elderly?|我想研究二甲双胍和肿瘤的关系|What is PICO?|什么是样本量",
}


@pytest.mark.parametrize(("text", "opening"), cases(OPENINGS))
def test_openings(text, opening):
    assert opening_of(text) == opening


ONLY_STEERING = {
    True: (
        "go to the design|PICO is settled, go to the design|说说样本量|样本量先不说|确认PICO|let's move on"
        "|我们先聊聊终点吧|I want to revise the PICO|我想修改PICO|can we talk about sample size?"
    ),
    False: (
        "go to the design, it is a cohort|说说样本量，标准差是12|安慰剂|placebo|the design is a cohort"
        "|feasibility is good|把主要终点改成死亡率|12|无"
    ),
}


@pytest.mark.parametrize(("text", "answer"), cases(ONLY_STEERING))
def test_steering_alone_is_not_an_answer(text, answer):
    assert is_only_steering(text) is answer


PASSES = {
    True: "skip|不知道|later|OK|继续|I don't know yet|还没想好|好的。|先跳过吧|not sure, skip it|？|👍",
    False: "placebo|安慰剂|none|无|later bleeding|继续用药|0|not sure, maybe 12|skipping meals|对照|ОК да",
}


@pytest.mark.parametrize(("text", "answer"), cases(PASSES))
def test_passes(text, answer):
    assert is_pass(text) is answer


NOT_APPLICABLE = {
    True: "无对照|n/a|N/A.|none|不适用|没有对照组|There is no control group|单臂研究，不设对照|无|not applicable",
    False: "no treatment|无创通气|安慰剂|不治疗|none of them smoke|no idea|没有想好| |non-users|不做干预的患者",
}


@pytest.mark.parametrize(("text", "answer"), cases(NOT_APPLICABLE))
def test_not_applicable(text, answer):
    assert means_not_applicable(text) is answer


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(["go to ", "design", "样本量", "不", ",", "?", "\n"]) | st.text(max_size=4)).map("".join)
)
def test_any_text_can_be_read(text):
    assert named_stage(text) in (None, *STAGES)
    assert opening_of(text) in Opening
    assert not is_only_steering(f"{text} warfarin")
    assert not is_pass(f"{text} warfarin")
    assert not means_not_applicable(f"{text} warfarin")
