import pytest

from cra_agent.redcap.formats.choices import parse_choices, parse_missing_codes


@pytest.mark.parametrize(
    ("text", "codes"),
    [("1,a|2, b, c | ", ["1", "2"]), ("x | y", ["x", "y"]), ("1, a\n2, b", ["1", "2"]), ("", [])],
)
def test_choices(text, codes):
    assert [choice.code for choice in parse_choices(text)] == codes


def test_full_width_marks_separate_choices_but_stay_in_labels():
    choices = parse_choices("１，好，很好｜2, 左｜右 | 3，差")
    assert [(choice.code, choice.label) for choice in choices] == [("1", "好，很好"), ("2", "左｜右"), ("3", "差")]


@pytest.mark.parametrize(
    "text",
    [
        "UNK,-99",
        "UNK， -99,",
        "UNK -99",
        "UNK, Unknown | -99, Not asked, or refused",
        "UNK, UNKNOWN\r\n-99, 未询问\r\n",
        "UNK，不详｜-99，未询问",
        "UNK, Unknown, -99, Not asked",
        "UNK\n-99",
    ],
)
def test_missing_codes(text):
    assert parse_missing_codes(text) == ["UNK", "-99"]


@pytest.mark.parametrize(("text", "codes"), [("UNK, Unknown", ["UNK"]), ("unk, nask", ["unk", "nask"]), (" ", [])])
def test_one_code_with_its_label_is_not_two_codes(text, codes):
    assert parse_missing_codes(text) == codes
