import pytest

from protocol_agent.domain.wording.corrections import affirmed


@pytest.mark.parametrize(
    ("text", "gone", "kept"),
    [
        ("not 6 months but 12", "6", "12"),
        ("单中心，不涉及随机分组", "随机", "单中心"),
        ("A cohort, without randomisation", "randomis", "cohort"),
        ("The cohort does not involve randomisation", "randomis", "cohort"),
        ("12 months, not 6.", "6", "12 months"),
        ("Instead of an RCT, a cohort", "RCT", "cohort"),
        ("a cohort rather than a randomised trial", "randomised", "cohort"),
        ("change it from 6 to 12 months", "6", "12 months"),
        ("I'd like to switch the comparator from placebo to usual care", "placebo", "usual care"),
        ("replace placebo with usual care", "placebo", "usual care"),
        ("We don't want to do an RCT. A cohort.", "RCT", "cohort"),
        ("It is not randomised; it is a cohort", "randomised", "cohort"),
        ("Use stroke, not mortality", "mortality", "stroke"),
        ("6 months, no wait, 12 months", "6", "12 months"),
        ("不是随机对照，是队列", "随机", "队列"),
        ("是队列而不是RCT", "RCT", "队列"),
        ("把6个月改成12个月", "6", "12个月"),
        ("把对照从安慰剂换成常规治疗", "安慰剂", "对照"),
        ("不做RCT，做队列", "RCT", "队列"),
        ("6个月，不对，12个月", "6", "12个月"),
    ],
)
def test_what_is_taken_back_is_blanked(text, gone, kept):
    assert gone not in affirmed(text)
    assert kept in affirmed(text)


@pytest.mark.parametrize(
    "text",
    [
        "Adults, not older than 80",
        "with AF, not on warfarin but on aspirin",
        "women, not pregnant, not diabetic and not able to walk",
        "Not applicable",
        "not only death but also stroke",
        "the change from baseline to week 12",
        "mean change in weight from 0 to 6 months",
        "patients who switch from warfarin to apixaban",
        "Do not change it from 6 to 12 months",
        "a non-randomised trial",
        "不超过80岁，不用华法林的患者",
        "由华法林换成利伐沙班的患者",
        "是不是队列都可以",
        "把随访改成12个月",
        "不要把6个月改成12个月",
        "不适用",
    ],
)
def test_other_negatives_stay(text):
    assert affirmed(text) == text
