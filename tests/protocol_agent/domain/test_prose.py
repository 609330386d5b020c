from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocol_agent.domain.plain_prose import plain_prose
from protocol_agent.domain.prose import unsupported

STAGES = {
    "pico": {
        "population": "Adults aged 18 or over with an eGFR of at least 45",
        "intervention": "Drug X, 20 mg for 12 weeks",
        "comparison": "Placebo",
    },
    "study_design": {"accrual_months": 9},
    "sample_size": {
        "inputs": {"difference": -8, "dropout": 0.1, "power": 0.8},
        "groups": [72, 72],
        "total": 144,
        "sensitivity": [{"total": 226}],
    },
}


def flags(text, *sources, **answers):
    facts = SimpleNamespace(title="Drug X", stages=STAGES, answers=answers)
    return [(flag.kind, flag.words) for flag in unsupported(text, facts, sources)]


@pytest.mark.parametrize(
    "text",
    [
        "In all, 144 participants, 72 in each of the two groups, take 20 mg for twelve weeks.",
        "The study has 80% power for a difference of 8 mmHg, with 10% dropout, and recruits for 9 months.",
        "Adults of 18 years and over are followed for 84 days.",
        "共纳入144例，两组各72例，治疗十二周，把握度为80％。",
        "HbA1c matters in type 2 diabetes, as in COVID-19. One reason is cost.",
        "2型糖尿病十分常见，需进一步研究，包括头痛、头晕等研究终点。",
        "The protocol will be approved by the ethics committee before anyone is enrolled.",
        "Enrolment starts once the study has been approved by the ethics committee.",
        "Recruitment will not start until ethics approval has been obtained.",
        "本研究将在获得伦理委员会批准后开始。",
        "本研究尚未在中国临床试验注册中心注册。",
    ],
)
def test_what_was_supplied_or_is_only_planned_passes(text):
    assert flags(text) == []


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("It affects 31.5% of adults.", "number", "31.5%"),
        ("It affects 12% of adults.", "number", "12%"),
        ("A pilot had 45 patients.", "number", "45"),
        ("We will enrol 226 participants.", "number", "226"),
        ("Follow-up lasts 12 months.", "number", "12"),
        ("The dose is 12 mg.", "number", "12"),
        ("There are three arms.", "number", "three"),
        ("我国患病率约为三成。", "number", "三"),
        ("约有２４５万患者。", "number", "２４５万"),
        ("It works (Smith et al., 2019).", "citation", "Smith et al., 2019"),
        ("It works (Wang, 2021).", "citation", "Wang, 2021"),
        ("It works [1, 2].", "citation", "[1, 2]"),
        ("See doi:10.1000/xyz123.", "citation", "doi:10.1000/xyz123"),
        ("The SPRINT trial showed it.", "citation", "SPRINT trial"),
        ("张伟等（2020）发现有效。", "citation", "张伟等（2020）"),
        ("依据《中国高血压防治指南》。", "citation", "《中国高血压防治指南》"),
        ("See NCT01234567.", "identifier", "NCT01234567"),
        ("注册号ChiCTR2400081234。", "identifier", "ChiCTR2400081234"),
        ("Reference 2024-KY-013.", "identifier", "2024-KY-013"),
        ("批件号：伦审〔2024〕第12号。", "identifier", "伦审〔2024〕第12号"),
    ],
)
def test_an_invention_is_flagged_where_it_stands(text, kind, words):
    assert flags(text) == [(kind, words)]


@pytest.mark.parametrize(
    "sentence",
    [
        "The study has been approved by the hospital's ethics committee",
        "Ethics approval was obtained",
        "The institutional review board approved the protocol",
        "The trial is registered at a public registry",
        "It is funded by a national foundation",
        "A monitoring committee has been established",
        "Drug X is approved for hypertension",
        "本研究已获得医院伦理委员会批准",
        "本研究已在中国临床试验注册中心注册",
        "本研究由国家自然科学基金资助",
    ],
)
def test_a_claim_that_something_was_granted_is_flagged(sentence):
    assert flags(f"Pressure matters. {sentence}.") == [("claim", sentence)]


def test_a_retrieved_source_supports_its_numbers_and_authors_but_not_our_approval():
    source = "Smith J. 2019. Prevalence was 31.5% [4]. The study was approved by the ethics committee."
    assert flags("It affects 31.5% (Smith et al., 2019).", source) == []
    assert flags("It does (Smith et al., 2021) [4].", source) == [
        ("citation", "Smith et al., 2021"),
        ("citation", "[4]"),
    ]
    assert [kind for kind, _ in flags("The study was approved by the ethics committee.", source)] == ["claim"]


def test_answers_support_what_they_state():
    claim = "The study was approved by the ethics committee (2024-KY-013) [2]."
    assert flags(claim, ethics_approval="No. 2024-KY-013", references="First\nSecond") == []
    assert [kind for kind, _ in flags(claim, ethics_approval="Not yet applied for")] == ["claim"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"12.%[]()，。 \n三十成周例", "NCT", "Li et al.", "2020", "已", "伦理", "was "])))
def test_flags_are_ordered_spans_of_the_text(parts):
    text = "".join(parts)
    found = unsupported(text, SimpleNamespace(title="", stages=STAGES, answers={}))
    assert all(flag.words and text[flag.start : flag.end] == flag.words for flag in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


@pytest.mark.parametrize(
    ("reply", "plain"),
    [
        ("## 2. Background\n\nIt is **common**\nand `costly`.", "It is common and costly."),
        ("**Background**\n\n- One\n- [Two](http://a.example)", "One\n\nTwo"),
        ("```markdown\n# Title\nText.\n```", "Text."),
        ("| a | b |\n|---|---|\n| c | d |", "a; b\n\nc; d"),
        ("**背景：**高血压\n很常见。", "背景：高血压很常见。"),
        ("If p < 0.05 & <b>x</b>", "If p < 0.05 & <b>x</b>"),
        ("# Only a heading", ""),
    ],
)
def test_markdown_becomes_plain_paragraphs(reply, plain):
    assert plain_prose(reply) == plain
