"""Sound protocols of each kind, in both languages. All are synthetic."""

from typing import NamedTuple

from protocol_agent.document.facts import Facts
from protocol_agent.domain.stage_data import for_confirmation
from protocol_agent.review.subject import Subject


class Both(NamedTuple):
    en: str
    zh: str


def worded(value, language):
    if isinstance(value, Both):
        return value.en if language == "en" else value.zh
    if isinstance(value, dict):
        return {key: worded(item, language) for key, item in value.items()}
    return [worded(item, language) for item in value] if isinstance(value, list) else value


def measure(endpoint, kind, time_point, better, unit=None):
    row = {"endpoint": endpoint, "type": kind, "time_point": time_point, "better": better, "unit": unit}
    row["metric"] = Both("As the operations manual defines it", "按操作手册的定义")
    return {name: value for name, value in row.items() if value}


def visits(*days):
    return [
        {"name": Both(f"Visit {number}", f"访视{number}"), "day": day, "days_before": 3, "days_after": 3}
        for number, day in enumerate(days, 1)
    ]


def outcome(name, kind, time_point, better, unit=None):
    """Makes it the outcome of the question and of PICO, and the primary endpoint."""
    return {
        "scientific_question.content": Both(
            f"In the people described below, what is the answer as regards {name.en}?",
            f"在下文所述的研究人群中，按照下文所述的研究设计，{name.zh}的结果如何？",
        ),
        "pico.outcome": name,
        "endpoints.primary": [name],
        "endpoints.measures": [measure(name, kind, time_point, better, unit)],
    }


def size(design, **inputs):
    return {"sample_size.design": design, "sample_size.inputs": {k.replace("_", "-"): v for k, v in inputs.items()}}


PRESSURE = Both("Change in systolic blood pressure at week 12", "第12周收缩压较基线的变化")
DIASTOLIC = Both("Change in diastolic blood pressure at week 12", "第12周舒张压较基线的变化")
WEEK_12 = Both("Week 12", "第12周")
DRUG = {"name": Both("Tablet X", "X片"), "role": "experimental"}
PLACEBO = {"name": Both("Placebo", "安慰剂"), "role": "control"}
USUAL_CARE = Both("Usual care", "常规治疗")

# A key with a dot is a field of a stage; the others are answers to the to-do list.
_SHARED = {
    "pico.population": Both("Adults aged 18 to 75 years with hypertension", "年龄18～75岁的高血压患者"),
    "pico.inclusion": [
        Both("Age 18-75 years", "18-75周岁"),
        Both("Hypertension for over 2 years", "高血压病程超过2年"),
    ],
    "pico.exclusion": [Both("Pregnancy, or age under 18 years", "妊娠，或年龄小于18岁")],
    "topic_evaluation.summary": Both("Worth doing", "值得开展"),
    "study_design.time_direction": "prospective",
    "study_design.accrual_months": 24,
    "study_design.monthly_recruitment": 60,
    "sample_size.rationale": Both("All assumptions come from our pilot study.", "各项参数均来自本中心的预试验。"),
    "consent": Both(
        "Written consent is obtained first. No waiver of consent is sought.", "先取得书面知情同意，不申请豁免知情同意。"
    ),
    "guardian_consent": Both(
        "Only adults who can consent for themselves are enrolled.", "仅纳入能够自行同意的成年人。"
    ),
}
_FOLLOWED = {
    "study_design.follow_up_months": 3,
    "endpoints.follow_up": Both("12 weeks, with visits every 4 weeks", "随访12周，每4周访视一次"),
    "endpoints.visits": visits(0, 28, 56, 84),
}
_TRIAL = {
    **_SHARED,
    **_FOLLOWED,
    **outcome(PRESSURE, "continuous", WEEK_12, "lower", "mmHg"),
    "pico.intervention": Both("Tablet X, 10 mg daily", "X片，每日10 mg"),
    "endpoints.secondary": [DIASTOLIC, Both("Six-minute walk distance at week 8", "第8周6分钟步行距离")],
    "endpoints.safety": [Both("Adverse events", "不良事件")],
    "interim": Both("No interim analysis is planned.", "不计划进行期中分析。"),
    "sae_reporting": Both("Reported to the ethics committee within 24 hours.", "24小时内向伦理委员会报告。"),
}
RANDOMISED = {
    **_TRIAL,
    **size("two-means", difference=-5, sd=10, dropout=0.1),
    "pico.comparison": Both("Matching placebo", "外观一致的安慰剂"),
    "study_design.study_type": Both("Randomised controlled trial", "随机对照试验"),
    "study_design.design_features": [Both("Double-blind", "双盲"), Both("Two parallel groups", "两组平行")],
    "study_design.details": Both(
        "We will enrol 144 patients. An open-label extension is offered afterwards.",
        "计划纳入144例患者。结束后可进入开放标签扩展期。",
    ),
    "study_design.framework": "superiority",
    "study_design.arms": [DRUG, PLACEBO],
    "study_design.allocation_ratio": "1:1",
    "study_design.allocation_unit": "individual",
    "study_design.blinding": "double",
    "analysis": Both("Analysis of covariance, two-sided, with alpha 0.05.", "采用协方差分析，双侧检验，α=0.05。"),
    "sequence": Both("Computer-generated permuted blocks.", "由计算机生成区组随机序列。"),
    "concealment": Both("A central system releases each allocation.", "由中央随机系统分配。"),
    "blinding_method": Both("Participants, staff and assessors are blind.", "对研究参与者、研究者和评价者设盲。"),
}
_OPEN = {
    **RANDOMISED,
    "pico.comparison": USUAL_CARE,
    "study_design.arms": [DRUG, {"name": USUAL_CARE, "role": "control"}],
    "study_design.design_features": [Both("Open-label", "开放标签")],
    "study_design.details": None,
    "study_design.blinding": "open",
    "blinding_method": None,
}
NON_INFERIORITY = {
    **_OPEN,
    **size("noninferiority-means", margin=4, sd=10, better="lower", dropout=0.1),
    "study_design.framework": "non_inferiority",
    "analysis": Both(
        "ANCOVA tests non-inferiority at one-sided alpha 0.025, by a two-sided 95% interval; then superiority.",
        "采用协方差分析检验非劣效，单侧α=0.025，报告双侧95%置信区间；成立后再检验优效性。",
    ),
    "margin_justification": Both(
        "A margin of 4 mmHg is less than half of the control's effect.", "非劣效界值为4 mmHg，小于对照疗效的一半。"
    ),
}
CLUSTER = {
    **_OPEN,
    **size("cluster-means", difference=-5, sd=10, cluster_size=20, icc=0.05, dropout=0.1),
    "study_design.study_type": Both("Cluster randomised trial", "整群随机对照试验"),
    "study_design.allocation_unit": "cluster",
    "analysis": Both("A linear mixed model with a random effect for clinic.", "采用线性混合模型，以诊所为随机效应。"),
}
CROSSOVER = {
    **_OPEN,
    **size("paired-means", difference=-5, sd=10, dropout=0.1),
    "study_design.study_type": Both("Randomised crossover trial", "随机交叉试验"),
    "analysis": Both("A paired t test.", "采用配对t检验。"),
}
SURVIVAL = {
    **_OPEN,
    **outcome(Both("Overall survival", "总生存期"), "time_to_event", Both("Up to 2 years", "2年内"), "higher"),
    **size("logrank-accrual", hr=0.7, median0=1, accrual=2, follow_up=2, ratio=2, dropout=0.1),
    "study_design.arms": [{"name": USUAL_CARE, "role": "control"}, DRUG],
    "study_design.allocation_ratio": "1：2",
    "study_design.follow_up_months": 24,
    "endpoints.follow_up": Both("Two years", "两年"),
    "endpoints.visits": visits(0, 56, 84, 365, 730),
    "analysis": Both("The log-rank test and a Cox model.", "采用log-rank检验和Cox比例风险模型。"),
}
SINGLE_ARM = {
    **_TRIAL,
    **outcome(Both("Response rate at week 12", "第12周缓解率"), "binary", WEEK_12, "higher"),
    **size("one-proportion", p1=0.4, p0=0.2, dropout=0.1),
    "pico.comparison": Both("A target of 20%, from historical placebo arms", "目标值20%，来自历史安慰剂组"),
    "study_design.study_type": Both("Single-arm phase II trial", "单臂Ⅱ期临床试验"),
    "analysis": Both("The proportion is reported with its exact interval.", "报告比例及其确切置信区间。"),
}
_OBSERVED = {
    **_SHARED,
    "pico.intervention": Both("Statin use", "使用他汀类药物"),
    "pico.comparison": Both("No statin", "未使用他汀类药物"),
    "study_design.details": Both(
        "There is no randomisation, blinding or placebo. Clinics are a random sample.",
        "不涉及随机分组、盲法或安慰剂。诊所由随机抽样选出。",
    ),
    "endpoints.confounders": [Both("Age", "年龄"), Both("Previous stroke", "卒中史")],
    "confounder_handling": Both("A multivariable model adjusts for them.", "在多因素模型中校正。"),
    "analysis": Both("Logistic regression gives the odds ratio.", "采用logistic回归估计比值比。"),
}
STROKE = Both("Stroke", "卒中")
COHORT = {
    **_OBSERVED,
    **_FOLLOWED,
    **outcome(STROKE, "binary", WEEK_12, "lower"),
    **size("cohort", rr=0.5, p0=0.2, dropout=0.1),
    "study_design.study_type": Both("Prospective cohort study", "前瞻性队列研究"),
}
RECORDS = {
    **COHORT,
    **size("cohort", rr=0.5, p0=0.2),
    "study_design.study_type": Both("Retrospective cohort study", "回顾性队列研究"),
    "study_design.time_direction": "retrospective",
    "endpoints.follow_up": Both("12 weeks, from the records; no extra visits", "依据病历追踪12周，不增加额外访视"),
    "endpoints.visits": None,
    "consent": Both("A waiver of informed consent will be requested.", "将申请豁免知情同意。"),
}
AT_ENTRY = Both("At enrolment", "入组时")
CASE_CONTROL = {
    **_OBSERVED,
    **outcome(STROKE, "binary", AT_ENTRY, "lower"),
    **size("case-control", odds_ratio=2, p0=0.2, controls_per_case=2),
    "study_design.study_type": Both("Case-control study", "病例对照研究"),
    "matching": Both("Controls are not matched to cases.", "对照不与病例匹配。"),
}
CROSS_SECTIONAL = {
    **_OBSERVED,
    **outcome(Both("Prevalence of kidney disease", "肾病患病率"), "binary", AT_ENTRY, "lower"),
    **size("prevalence", prevalence=0.2, precision=0.05),
    "pico.comparison": Both("Not applicable", "不适用"),
    "study_design.study_type": Both("Cross-sectional study", "横断面研究"),
    "endpoints.confounders": None,
    "analysis": Both("The proportion is reported with its interval.", "报告比例及其置信区间。"),
}
DIAGNOSTIC = {
    **_SHARED,
    **outcome(Both("Sensitivity and specificity", "灵敏度和特异度"), "accuracy", AT_ENTRY, "higher"),
    **size("diagnostic", sensitivity=0.9, prevalence=0.3, precision=0.07),
    "pico.intervention": Both("Renal ultrasound", "肾脏超声"),
    "pico.comparison": Both("Catheter angiography", "导管血管造影"),
    "study_design.study_type": Both("Diagnostic accuracy study", "诊断准确性研究"),
    "reference_standard": Both(
        "Based on angiography, read blind to the renal ultrasound.", "依据血管造影判定，阅片者不知晓肾脏超声结果。"
    ),
    "analysis": Both("Sensitivity and specificity, with intervals.", "报告灵敏度、特异度及其置信区间。"),
}
SOUND = {
    "randomised": RANDOMISED,
    "non-inferiority": NON_INFERIORITY,
    "cluster": CLUSTER,
    "crossover": CROSSOVER,
    "survival": SURVIVAL,
    "single-arm": SINGLE_ARM,
    "cohort": COHORT,
    "records": RECORDS,
    "case-control": CASE_CONTROL,
    "cross-sectional": CROSS_SECTIONAL,
    "diagnostic": DIAGNOSTIC,
}


def stages_and_answers(example, language="en"):
    stages, answers = {}, {}
    for path, value in worded(example, language).items():
        stage, dot, name = path.partition(".")
        if value is not None and dot:
            stages.setdefault(stage, {})[name] = value
        elif value is not None:
            answers[path] = value
    return stages, answers


def subject_of(example, language="en", *, needs_review=(), sections=()):
    stages, answers = stages_and_answers(example, language)
    confirmed = {code: for_confirmation(code, data) for code, data in stages.items()}
    return Subject(Facts("Example", language, confirmed, answers, needs_review), sections)
