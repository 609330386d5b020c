import random

import pytest

from cra_agent.domain.protocol_text import Excerpt, ProtocolText, evident_requirements
from cra_agent.domain.quotes import Quotable, gist


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("Took  two\ntablets.", "“took two tablets”", "Took  two\ntablets"),
        ("eGFR ≥ 45 mL/min/1.73 m²", "45 ml/min/1.73 m2", "45 mL/min/1.73 m²"),
        ("患者头晕，予补液。", "头晕,予补液", "头晕，予补液"),
        ("Unrelated, then related", "related", "related"),
        ("Unrelated", "related", None),
        ("Potassium 5.5", "Potassium 5", None),
        ("5.5 mmol", "5 mmol", None),
        ("Day 128", "Day 12", None),
        ("Anything", " … ", None),
        ("Anything", "", None),
    ],
)
def test_a_quote_is_found_as_whole_words(text, quote, found):
    place = Quotable(text).find(quote)
    assert (place and text[place]) == found


def test_any_run_of_words_is_found_and_what_is_found_says_the_same():
    draw = random.Random(5)
    words = ["dose", "Dose,", "5.5", "５", "剂量", "ﬁrst", "é", "“a”", "(1)", "ß", "m²", "—", "\n"]
    for _ in range(500):
        chosen = draw.choices(words, k=8)
        text, quote = " ".join(chosen), " ".join(chosen[draw.randrange(4) : draw.randrange(5, 9)])
        if gist(quote):
            assert gist(text[Quotable(text).find(quote)]) == gist(quote)


def test_a_quote_grows_to_its_sentence_and_takes_the_page_on_which_it_starts():
    text = ProtocolText(
        [Excerpt(1, 1, "", "Intro."), Excerpt(2, 2, "A", "First. Do not give aspirin, e.g. Aspro. Last.")]
    )
    assert text.locate("give aspirin") == Excerpt(2, 2, "A", "Do not give aspirin, e.g. Aspro.", 7)


@pytest.mark.parametrize(
    ("heading", "text", "found"),
    [
        (
            "4.1 Inclusion criteria",
            "All of these:\n1. Adults.\n2. BMI 18.5 to 30.\nPage 2",
            ["1. Adults.", "2. BMI 18.5 to 30."],
        ),
        ("Exclusion Criteria", "• Pregnancy\n• Dialysis", ["• Pregnancy", "• Dialysis"]),
        ("", "Inclusion criteria\na) Adults\nb) Consent\nAims\n1. To learn", ["a) Adults", "b) Consent"]),
        ("研究对象", "纳入标准：（1）年龄≥18岁；（2）签署知情同意书。", ["（1）年龄≥18岁；", "（2）签署知情同意书。"]),
        ("排除标准", "①妊娠；②透析", ["①妊娠；", "②透析"]),
        ("安全性", "本研究风险低。严重不良事件必须在24小时内报告。", ["严重不良事件必须在24小时内报告。"]),
        ("References", "1. A paper.\n2. Mustard and health.", []),
    ],
)
def test_code_finds_listed_criteria_and_duties(heading, text, found):
    assert [each.text for each in evident_requirements([Excerpt(1, None, heading, text)])] == found
