import pytest

from protocol_agent.domain.wording.spotting import spot


def facts(text):
    found = {}
    for one in spot(text):
        found.setdefault(one.path.rpartition(".")[2], []).append(one.value)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def primary(words):
    return {"primary": words, "outcome": words}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "做老年冠心病患者的队列研究，主要看 6 个月后的出血事件发生率",
            {"population": "老年冠心病患者", "study_type": "队列研究", **primary("6 个月后的出血事件发生率")},
        ),
        (
            "A cohort study of elderly patients with heart disease, mainly looking at bleeding after 6 months",
            {
                "population": "elderly patients with heart disease",
                "study_type": "cohort study",
                **primary("bleeding after 6 months"),
            },
        ),
        (
            "A multicentre, placebo-controlled RCT",
            {"design_features": ["multicentre", "placebo-controlled"], "comparison": "placebo", "study_type": "RCT"},
        ),
        (
            "Ticagrelor vs clopidogrel, followed for 12 months",
            {"intervention": "Ticagrelor", "comparison": "clopidogrel", "follow_up": "12 months"},
        ),
        ("替格瑞洛对比氯吡格雷，随访一年", {"intervention": "替格瑞洛", "comparison": "氯吡格雷", "follow_up": "一年"}),
        ("We will recruit adults aged 18 to 65 with migraine", {"population": "adults aged 18 to 65 with migraine"}),
        ("Yoga in women with back pain compared with usual care", {"population": "women with back pain"}),
        ("我想研究二甲双胍对多囊卵巢综合征患者排卵率的影响", {"population": "多囊卵巢综合征患者"}),
        (
            "The primary endpoint is a composite of death, MI and stroke.",
            primary("a composite of death, MI and stroke"),
        ),
        (
            "Secondary endpoints are pain (VAS, 0-10), cost and sleep.",
            {"secondary": ["pain (VAS, 0-10)", "cost", "sleep"]},
        ),
        ("次要终点为再住院和费用，安全性指标包括肝损伤", {"secondary": ["再住院", "费用"], "safety": "肝损伤"}),
        ("Confounders:\n- age\n- diabetes\nThanks", {"confounders": ["age", "diabetes"]}),
        (
            "P: adults, not on oxygen; C: usual care",
            {"population": "adults, not on oxygen", "comparison": "usual care"},
        ),
        ("人群：不超过80岁的房颤患者 对照：不适用", {"population": "不超过80岁的房颤患者", "comparison": "不适用"}),
        ("feasibility: we see 50 a month", {"feasibility": "we see 50 a month"}),
        ("My research question is: does aspirin prevent stroke?", {"content": "does aspirin prevent stroke?"}),
        ("把随访从6个月改成12个月", {"follow_up": "12个月"}),
        ("随访不是6个月，是12个月", {"follow_up": "12个月"}),
        ("Follow-up is 6 months, no wait, 12 months", {"follow_up": "12 months"}),
        ("change the comparator to usual care", {"comparison": "usual care"}),
        ("The primary endpoint is not death but stroke", primary("stroke")),
        ("Instead of an RCT we will do a cohort study", {"study_type": "cohort study"}),
        ("We plan a cohort study, is that OK?", {"study_type": "cohort study"}),
        (
            "SD 10, difference -5, alpha .05 power 0.8, 15% dropout",
            {"sd": 10, "difference": -5, "alpha": 0.05, "power": 0.8, "dropout": 0.15},
        ),
        ("标准差改成八，检验效能百分之九十，失访率两成", {"sd": 8, "power": 0.9, "dropout": 0.2}),
        ("sd is not 10 but 12", {"sd": 12}),
        ("We expect 20% in the control group and 12% in the treatment group", {"p0": 0.2, "p1": 0.12}),
        ("对照组复发率为40%，试验组复发率25%", {"p0": 0.4, "p1": 0.25}),
    ],
)
def test_plain_statements(text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Should I do an RCT or a cohort study?",
        "I could do a cohort or a case-control study",
        "If we did an RCT the primary endpoint would be death",
        "A previous trial in adults with asthma used an SD of 5",
        "An RCT is too expensive for us",
        "Let's talk about the cohort design later",
        "PICO is settled, go to the design",
        "The population is fine. The outcome is important.",
        "Population: TBD",
        "We will exclude patients with renal failure",
        "We will take a random sample of 200 patients",
        "Patients are seen 30 days after randomisation",
        "Don't change the comparator to placebo",
        "SD 10-15, a difference of 10%, alpha 1 antitrypsin",
        "队列研究和RCT哪个好",
        "The primary endpoint is measured at 12 weeks",
        "We have no money for an RCT",
        "I've never done a cohort study",
        "没有条件做RCT",
        "这个结局是我最关心的",
        "主要终点是在12周时测量",
        "假如随访12个月",
        "有篇文献的主要终点是死亡",
        "不要把随访改成12个月",
        "排除肾功能不全的患者",
        "主要看你的建议",
        "每3个月随访一次",
        "",
    ],
)
def test_nothing_is_guessed(text):
    assert spot(text) == []
