from decimal import Decimal

import pytest

from protocol_agent.domain.wording.numbers import durations_in, fractions_in, numbers_in, same_length


def decimals(words):
    return {Decimal(word) for word in words.split()}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,200 patients, .5 mg and -3.25", "1200 0.5 3.25"),
        ("１２．５ and １，２００", "12.5 1 200"),
        ("aged 18-65.", "18 65"),
        ("weeks 4,8,12", "4 8 12"),
        ("α取.05", "0.05"),
        ("Twelve, twenty-four, sixteen and two hundred and fifty", "12 24 16 250"),
        ("one thousand two hundred", "1200"),
        ("the one that someone often attends", ""),
        ("one year, one-sided", "1"),
        ("六个月，两组，十二，百分之五", "6 2 12 5"),
        ("一百二十例，一百零五例，两千五，零点零五", "120 105 2500 0.05"),
        ("1.5万人", "15000"),
        ("一般统一做一项研究，十分重要，进一步看一下", ""),
        ("三甲医院用二甲双胍治疗十二指肠溃疡", ""),
        ("千万不要，万一", ""),
        ("三到六个月", "3 6"),
        ("一年", "1"),
    ],
)
def test_numbers(text, numbers):
    assert numbers_in(text) == decimals(numbers)


@pytest.mark.parametrize(
    ("text", "fractions"),
    [
        ("80% power, 2.5 percent, ten per cent", "0.8 0.025 0.1"),
        ("10-15％", "0.1 0.15"),
        ("百分之五，两成，三成五", "0.05 0.2 0.35"),
        ("一成", "0.1"),
        ("0.8, 3 成人，一成不变", ""),
    ],
)
def test_fractions(text, fractions):
    assert fractions_in(text) == decimals(fractions)


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("主要看 6 个月后的出血", [(6, "month", "6 个月")]),
        ("半年或一年半", [(0.5, "year", "半年"), (1.5, "year", "一年半")]),
        ("术后第3天", [(3, "day", "3天")]),
        ("30-day death, pain at Week 12", [(30, "day", "30-day"), (12, "week", "Week 12")]),
        ("at 3 and 6 months", [(3, "month", "3 and 6 months"), (6, "month", "6 months")]),
        ("for a year", [(1, "year", "a year")]),
        ("older than 80 years, for two years", [(2, "year", "two years")]),
        ("adults aged 18 to 65 years", []),
        ("65 years or older, a 5-year-old, 18 years of age", []),
        ("65岁以上，18周岁，6月龄", []),
        ("2024年3月5日", []),
        ("40 patients a month, 5 mg, 3 doses", []),
    ],
)
def test_durations(text, lengths):
    assert [(found.amount, found.unit, found.words) for found in durations_in(text)] == lengths


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("半年", "6 months", True),
        ("半年", "6 weeks", False),
        ("two weeks", "14天", True),
        ("48 h", "2 days", True),
        ("52 weeks", "一年", True),
        ("90 days", "3 months", True),
        ("12 weeks", "12 months", False),
    ],
)
def test_same_length(first, second, same):
    (one,), (other,) = durations_in(first), durations_in(second)
    assert same_length(one, other) is same_length(other, one) is same
