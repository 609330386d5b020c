import pytest

from protocol_agent.domain.wording.designs import design_kinds


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("做RCT", "randomised"),
        ("Randomized controlled trial", "randomised"),
        ("随机、双盲试验", "randomised"),
        ("a non-randomised controlled trial", "non_randomised"),
        ("nonrandomized", "non_randomised"),
        ("非随机对照试验", "non_randomised"),
        ("a random sample, 随机抽样, 随机血糖, an infarct, Mendelian randomisation", ""),
        ("case–control study within a cohort", "case_control cohort"),
        ("回顾性队列", "cohort"),
        ("病例对照", "case_control"),
        ("现况调查", "cross_sectional"),
        ("cross-sectional area, 病例报告表", ""),
        ("diagnostic accuracy", "diagnostic"),
        ("单臂", "single_arm"),
        ("randomised crossover trial", "randomised crossover"),
    ],
)
def test_kinds(text, kinds):
    assert design_kinds(text) == set(kinds.split())
