"""Each is a sound protocol with one flaw planted, beside the id of the one point that it must raise."""

from tests.protocol_agent.review.examples import (
    CASE_CONTROL,
    CLUSTER,
    COHORT,
    CROSSOVER,
    DIAGNOSTIC,
    DIASTOLIC,
    DRUG,
    NON_INFERIORITY,
    PLACEBO,
    PRESSURE,
    RANDOMISED,
    RECORDS,
    SINGLE_ARM,
    STROKE,
    SURVIVAL,
    USUAL_CARE,
    WEEK_12,
    Both,
    measure,
    size,
    visits,
)

NONE = Both("None", "无")
UNDECIDED = Both("To be decided", "待定")
T_TEST = Both("A two-sample t test.", "采用两独立样本t检验。")
TWO_PRIMARIES = {
    "endpoints.primary": [PRESSURE, DIASTOLIC],
    "endpoints.secondary": None,
    "endpoints.measures": [measure(name, "continuous", WEEK_12, "lower", "mmHg") for name in (PRESSURE, DIASTOLIC)],
    "sample_size.endpoint": PRESSURE,
}
BONFERRONI = Both("Alpha is divided equally (Bonferroni).", "采用Bonferroni法校正。")
CHILDREN = {"pico.population": Both("Children aged 6 to 12", "6至12岁儿童"), "pico.inclusion": None}


def measured(**columns):
    row = measure(PRESSURE, "continuous", WEEK_12, "lower", "mmHg") | columns
    return {"endpoints.measures": [{name: value for name, value in row.items() if value}]}


def details(en, zh):
    return {"study_design.details": Both(en, zh)}


FLAWS = [
    (
        "endpoint-method-type",
        RANDOMISED | size("two-proportions", p1=0.3, p0=0.5, dropout=0.1) | {"study_design.details": None},
    ),
    (
        "endpoint-method-type",
        SURVIVAL | {"endpoints.measures": None} | size("two-means", difference=3, sd=9, ratio=2, dropout=0.1),
    ),
    ("design-method-design", COHORT | size("case-control", odds_ratio=2, p0=0.2, dropout=0.1)),
    (
        "design-method-design",
        RANDOMISED | size("paired-means", difference=-5, sd=10, dropout=0.1) | {"study_design.details": None},
    ),
    ("design-method-design", SINGLE_ARM | size("two-proportions", p1=0.4, p0=0.2, dropout=0.1)),
    ("sized-endpoint-other", RANDOMISED | {"sample_size.endpoint": Both("Diastolic blood pressure", "舒张压")}),
    ("framework-differs", RANDOMISED | {"study_design.framework": "non_inferiority"}),
    (
        "framework-differs",
        RANDOMISED
        | {
            "scientific_question.content": Both(
                "Is Tablet X non-inferior to the control in systolic blood pressure?",
                "X片降低收缩压的效果是否不劣于对照？",
            )
        },
    ),
    (
        "framework-alpha",
        RANDOMISED | {"analysis": Both("ANCOVA, one-sided, with alpha 0.05.", "协方差分析，单侧检验，α=0.05。")},
    ),
    (
        "framework-alpha",
        RANDOMISED | {"analysis": Both("ANCOVA; P < 0.01 is significant.", "协方差分析，P＜0.01为有统计学意义。")},
    ),
    ("margin-unjustified", NON_INFERIORITY | {"margin_justification": UNDECIDED}),
    (
        "margin-amount",
        NON_INFERIORITY | {"margin_justification": Both("A margin of 6 mmHg is usual.", "界值为6 mmHg，属常用值。")},
    ),
    (
        "margin-unit",
        NON_INFERIORITY | {"margin_justification": Both("A margin of 4 points is usual.", "界值为4分，属常用值。")},
    ),
    ("margin-direction", NON_INFERIORITY | size("noninferiority-means", margin=4, sd=10, dropout=0.1)),
    ("arms-comparator", RANDOMISED | {"pico.comparison": Both("Not applicable", "不适用")}),
    ("arms-one", RANDOMISED | {"study_design.arms": [DRUG]}),
    (
        "arms-groups",
        RANDOMISED
        | {
            "study_design.arms": [DRUG, {"name": "Y"}, PLACEBO],
            "study_design.allocation_ratio": "1:1:1",
            "multiplicity": Both("Tested in a fixed sequence.", "按固定顺序检验。"),
        },
    ),
    ("arms-control", SINGLE_ARM | {"pico.comparison": Both("Placebo", "安慰剂")}),
    (
        "arms-target",
        RANDOMISED
        | SINGLE_ARM
        | {key: RANDOMISED[key] for key in ("pico.outcome", "endpoints.primary", "endpoints.measures", "analysis")}
        | {f"study_design.{name}": None for name in ("arms", "details", "design_features", "allocation_ratio")}
        | size("one-mean", difference=-5, sd=10, dropout=0.1)
        | {"target_source": NONE},
    ),
    ("ratio-differs", RANDOMISED | {"study_design.allocation_ratio": "2:1"}),
    (
        "ratio-differs",
        RANDOMISED | {"study_design.allocation_ratio": None} | details("Randomised 2:1.", "按2:1随机分组。"),
    ),
    ("ratio-reversed", SURVIVAL | {"study_design.allocation_ratio": "2:1"}),
    ("ratio-parts", RANDOMISED | {"study_design.allocation_ratio": "1:1:1"}),
    ("clustering-method", CLUSTER | size("two-means", difference=-5, sd=10, dropout=0.1)),
    (
        "clustering-unit",
        CLUSTER | {key: RANDOMISED[key] for key in ("study_design.study_type", "study_design.allocation_unit")},
    ),
    ("clustering-icc", CLUSTER | size("cluster-means", difference=-5, sd=10, cluster_size=20, icc=0, dropout=0.1)),
    ("clustering-analysis", CLUSTER | {"analysis": T_TEST}),
    ("clustering-paired", CROSSOVER | size("two-means", difference=-5, sd=10, dropout=0.1)),
    (
        "clustering-paired",
        CASE_CONTROL
        | {
            "matching": Both("Individually matched on age.", "按年龄1:2匹配。"),
            "analysis": Both("Conditional logistic regression.", "条件logistic回归。"),
        },
    ),
    ("size-result-stated", RANDOMISED | details("We will enrol 200 patients.", "计划纳入200例患者。")),
    ("sources-none", RANDOMISED | {"sample_size.rationale": None}),
    (
        "sources-icc",
        CLUSTER
        | {"sample_size.rationale": Both("The difference and SD are from a pilot.", "差值和标准差来自预试验。")},
    ),
    ("effect-reversed", RANDOMISED | size("two-means", difference=5, sd=10, dropout=0.1)),
    ("effect-reversed", SINGLE_ARM | size("one-proportion", p1=0.2, p0=0.4, dropout=0.1)),
    ("effect-reversed", SURVIVAL | size("logrank", hr=1.4, p_event=0.6, ratio=2, dropout=0.1)),
    ("multiplicity-rule", RANDOMISED | TWO_PRIMARIES),
    (
        "multiplicity-rule",
        RANDOMISED | {"interim": Both("One interim analysis for efficacy.", "进行一次有效性期中分析。")},
    ),
    ("multiplicity-alpha", RANDOMISED | TWO_PRIMARIES | {"multiplicity": BONFERRONI}),
    ("objective-pico", RANDOMISED | {"pico.outcome": Both("Diastolic blood pressure", "舒张压")}),
    ("objective-analysis", RANDOMISED | {"analysis": UNDECIDED}),
    ("primary-twice", RANDOMISED | {"endpoints.secondary": [DIASTOLIC, PRESSURE]}),
    ("primary-open", RANDOMISED | measured(metric=UNDECIDED)),
    ("primary-open", COHORT | {"endpoints.measures": [measure(STROKE, "binary", None, "lower")]}),
    ("timing-late", RANDOMISED | {"study_design.follow_up_months": 2}),
    (
        "timing-late",
        RANDOMISED
        | {
            "study_design.follow_up_months": None,
            "endpoints.visits": None,
            "endpoints.secondary": [Both("Quality of life at 6 months", "6个月时的生活质量")],
        },
    ),
    ("timing-visit", RANDOMISED | {"endpoints.visits": visits(0, 28, 84)}),
    ("timing-periods", SURVIVAL | {"study_design.accrual_months": 36}),
    ("analysis-type", SURVIVAL | {"analysis": T_TEST}),
    ("analysis-measure", CASE_CONTROL | {"analysis": Both("The relative risk is reported.", "计算相对危险度。")}),
    ("analysis-paired", CROSSOVER | {"analysis": Both("An unpaired t test.", "采用非配对t检验。")}),
    (
        "observational-assigned",
        COHORT | details("Patients are randomly assigned to the groups.", "将患者随机分为两组。"),
    ),
    ("observational-assigned", COHORT | {"pico.comparison": Both("Placebo", "安慰剂")}),
    ("observational-past", RANDOMISED | {"study_design.time_direction": "retrospective"}),
    ("observational-visits", RECORDS | {"endpoints.visits": [{"name": Both("Extra visit", "额外访视"), "day": 84}]}),
    ("allocation-sequence", RANDOMISED | {"sequence": Both("By odd or even record number.", "按住院号单双号分组。")}),
    ("allocation-concealment", RANDOMISED | {"concealment": NONE}),
    ("allocation-open", RANDOMISED | {"study_design.design_features": [Both("Open-label", "开放标签")]}),
    (
        "allocation-placebo",
        RANDOMISED | {"pico.comparison": USUAL_CARE, "study_design.arms": [DRUG, {"name": USUAL_CARE}]},
    ),
    ("safety-endpoint", RANDOMISED | {"endpoints.safety": []}),
    ("safety-route", SINGLE_ARM | {"sae_reporting": NONE}),
    ("confounders-none", COHORT | {"endpoints.confounders": []}),
    ("confounders-same", COHORT | {"endpoints.confounders": [Both("Age", "年龄"), Both("Statins", "他汀类药物")]}),
    ("confounders-same", CASE_CONTROL | {"endpoints.confounders": [STROKE]}),
    ("confounders-handling", COHORT | {"confounder_handling": NONE}),
    (
        "reference-unnamed",
        DIAGNOSTIC | {"pico.comparison": Both("Not applicable", "不适用"), "reference_standard": None},
    ),
    (
        "reference-incorporated",
        DIAGNOSTIC
        | {
            "reference_standard": Both(
                "A panel diagnosis based on symptoms and renal ultrasound.", "结合症状和肾脏超声综合诊断。"
            )
        },
    ),
    ("consent-order", RANDOMISED | {"pico.inclusion": [Both("Aged 75 to 18", "年龄75～18岁")]}),
    ("consent-differ", RANDOMISED | {"pico.inclusion": [Both("Age ≥ 40 years", "年龄≥40岁")]}),
    ("consent-guardian", RANDOMISED | CHILDREN),
    ("consent-waiver", RANDOMISED | {"consent": RECORDS["consent"]}),
    ("recruitment-short", RANDOMISED | {"study_design.monthly_recruitment": 5}),
    ("recruitment-dropout", COHORT | size("cohort", rr=0.5, p0=0.2)),
]
