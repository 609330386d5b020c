import pytest

from protocol_agent.document.kinds import study_kind
from protocol_agent.document.stated import stated


@pytest.mark.parametrize(
    ("study_type", "kind"),
    [
        ("RCT", "randomised"),
        ("Multicentre, randomized, double-blind, placebo-controlled trial", "randomised"),
        ("Cluster-randomised trial", "randomised"),
        ("Randomised crossover trial", "randomised"),
        ("随机、双盲、安慰剂对照试验", "randomised"),
        ("前瞻性随机对照研究", "randomised"),
        ("Non-randomised controlled trial", "interventional"),
        ("Single-arm phase II study", "interventional"),
        ("非随机对照试验", "interventional"),
        ("自身前后对照研究", "interventional"),
        ("Prospective cohort", "cohort"),
        ("A cohort study, not a randomised trial", "cohort"),
        ("Target trial emulation in a cohort", "cohort"),
        ("回顾性队列研究", "cohort"),
        ("Case-control study nested in a cohort", "case_control"),
        ("巢式病例对照研究", "case_control"),
        ("Cross-sectional survey with random sampling", "cross_sectional"),
        ("现况调查", "cross_sectional"),
        ("Cross-sectional diagnostic accuracy study", "diagnostic"),
        ("诊断试验", "diagnostic"),
        ("Meta-analysis of randomised trials", "unknown"),
        ("Qualitative observational study", "unknown"),
        ("Pilot study", "unknown"),
        ("Observational study", "observational"),
        ("Retrospective chart review", "observational"),
        ("真实世界研究", "observational"),
        ("Real-world pragmatic trial", "interventional"),
        ("Self-controlled case series", "observational"),
        ("Retrospective case series", "case_series"),
        ("Non-interventional case series", "case_series"),
        ("病例系列研究", "case_series"),
        ("Prospective interventional case series", "interventional"),
        ("", "unknown"),
    ],
)
def test_the_study_type_in_free_words_decides_the_kind(study_type, kind):
    assert study_kind({"study_type": study_type}) == kind


def test_features_decide_only_what_the_type_leaves_open():
    assert study_kind({"study_type": "Phase III trial", "design_features": ["Randomised 1:1"]}) == "randomised"
    assert study_kind({"study_type": "Observational study", "design_features": ["Cohort"]}) == "cohort"
    assert study_kind({"study_type": "Pilot study", "details": "Observational data suggest a benefit."}) == "unknown"
    assert study_kind({"study_type": "Pilot study", "design_features": ["Case report forms"]}) == "unknown"
    assert study_kind({"study_type": "Cohort", "details": "To inform a randomised trial."}) == "cohort"


@pytest.mark.parametrize(
    ("features", "settled"),
    [
        (["Double-blind", "Allocated 1:1"], {"blinding": "double", "allocation_ratio": "1:1"}),
        (
            ["开放、非劣效", "按 1：1 随机"],
            {"blinding": "open", "framework": "non_inferiority", "allocation_ratio": "1:1"},
        ),
        (["回顾性"], {"time_direction": "retrospective"}),
        (["Not double-blind", "非双盲"], {}),
        (["Double-blind, with an open-label extension"], {}),
        (["Single-blind", "Patients and assessors blinded"], {}),
        (["Retrospective analysis of prospective data"], {}),
        (["Randomised 2:1"], {}),
        (["Matched 1:1", "Randomised by 11:15"], {}),
        (["按是否为开放性骨折分层"], {}),
    ],
)
def test_only_words_with_one_reading_settle_a_typed_field(features, settled):
    assert stated({"design_features": features}) == settled
