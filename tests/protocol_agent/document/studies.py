"""A synthetic study of each kind. "English|中文" stands for whichever the protocol's language calls for."""

from dataclasses import replace
from functools import cache

from protocol_agent.document import todo
from protocol_agent.document.facts import Facts
from protocol_agent.domain.stage_data import for_confirmation
from protocol_agent.domain.stages import STAGES

LANGUAGES = ("en", "zh-hans")


def _visit(name, day, window, *assessments):
    return {"name": name, "day": day, "days_before": window, "days_after": window, "assessments": list(assessments)}


def _study(title, question, pico, design, endpoints, size, **eligibility):
    people = dict(zip(("population", "intervention", "comparison", "outcome"), pico, strict=True))
    evaluation = {
        "feasibility": "The department sees enough eligible patients.|本科室符合条件的患者数量充足。",
        "novelty": "Little is known about county hospitals.|县级医院的相关证据很少。",
        "significance": "The answer would change local practice.|研究结果可改变本地的诊疗实践。",
        "summary": "Worth doing; slow recruitment is the largest risk.|值得开展，最大的风险是入组缓慢。",
    }
    size = {"rationale": "A synthetic pilot study.|来自合成的预试验。", **size}
    data = ({"content": question}, people | eligibility, evaluation, design, endpoints, size)
    return {"title": title, "stages": dict(zip(STAGES, data, strict=True))}


_PRESSURE, _EVENTS = "Clinic blood pressure|诊室血压", "Adverse events|不良事件"
_CHANGE = "Change in systolic pressure at week 24|第 24 周收缩压较基线的变化"
STUDIES = {
    "randomised": _study(
        "Home monitoring for uncontrolled hypertension: a randomised trial|家庭血压监测用于未达标高血压的随机对照试验",
        "In adults with uncontrolled hypertension, does home monitoring lower systolic pressure more than usual care?"
        "|在血压未达标的高血压成人中，家庭血压监测与常规诊疗相比能否进一步降低收缩压？",
        (
            "Adults with systolic pressure ≥ 140 mmHg|收缩压≥140 mmHg 的成人",
            "Home monitoring with nurse calls|家庭血压监测加护士电话随访",
            "Usual clinic care|常规门诊诊疗",
            "Systolic pressure after 24 weeks|24 周后的收缩压",
        ),
        {
            "study_type": "Randomised controlled trial|随机对照试验",
            "design_features": ["Parallel groups|平行分组", "Single centre|单中心"],
            "details": "Allocation is stratified by diabetes.|按是否合并糖尿病分层。",
            "framework": "superiority",
            "arms": [
                {"name": "Clinic|门诊组", "role": "control", "description": "Usual visits|常规复诊"},
                {"name": "Home|家庭组", "role": "experimental", "description": "Daily readings|每日自测血压"},
            ],
            "allocation_ratio": "1:2",
            "allocation_unit": "individual",
            "blinding": "assessor",
            "accrual_months": 12,
            "monthly_recruitment": 15,
        },
        {
            "primary": [_CHANGE],
            "secondary": ["Change in diastolic pressure|舒张压的变化", "Change in BMI|BMI 的变化"],
            "safety": ["Symptomatic hypotension|症状性低血压"],
            "confounders": ["Baseline pressure|基线血压"],
            "follow_up": "24 weeks|24 周",
            "measures": [
                {
                    "endpoint": _CHANGE,
                    "type": "continuous",
                    "unit": "mmHg",
                    "time_point": "Week 24|第 24 周",
                    "better": "lower",
                    "metric": "Mean of three seated readings, less baseline|三次坐位测量的均值减去基线值",
                }
            ],
            "visits": [
                _visit("Screening|筛选", -7, 0, "Consent|知情同意", "Medical history|病史", _PRESSURE),
                _visit("Baseline|基线", 0, 0, _PRESSURE, "ECG|心电图"),
                *(_visit(f"Week {n}|第 {n} 周", 7 * n, 3, _PRESSURE, _EVENTS) for n in (4, 8, 12, 24)),
            ],
        },
        {"design": "two-means", "inputs": {"difference": 5, "sd": 10, "ratio": 2, "dropout": 0.1}},
        inclusion=["Aged 18 to 75 years|年龄 18～75 岁", "On treatment for 3 months or more|已接受降压治疗至少 3 个月"],
        exclusion=["Secondary hypertension|继发性高血压", "Pregnancy|妊娠"],
    ),
    "interventional": _study(
        "Acupressure for nausea after chemotherapy|穴位按压治疗化疗后恶心的单臂研究",
        "What share of patients given acupressure are free of nausea in the five days after chemotherapy?"
        "|接受穴位按压的肿瘤患者中，化疗后五天内未出现恶心者所占的比例是多少？",
        (
            "Adults starting chemotherapy|开始化疗的成人",
            "Wrist acupressure|腕部穴位按压",
            "Not applicable|不适用",
            "Freedom from nausea|未出现恶心",
        ),
        {"study_type": "Single-arm phase II trial|单臂 II 期临床试验"},
        {"primary": ["No nausea up to day 5|第 5 天内无恶心"], "follow_up": "5 days|5 天"},
        {"design": "simon", "inputs": {"p0": 0.3, "p1": 0.5}},
    ),
    "cohort": _study(
        "Acid suppression and kidney injury|抑酸药与急性肾损伤的队列研究",
        "Do inpatients who receive a PPI develop acute kidney injury more often than those who do not?"
        "|使用 PPI 的住院患者与未使用者相比，是否更容易发生急性肾损伤？",
        (
            "Adult medical inpatients|内科成人住院患者",
            "A PPI started on admission|入院时开始使用 PPI",
            "No acid suppression|未使用抑酸药",
            "Acute kidney injury|急性肾损伤",
        ),
        {"study_type": "Retrospective cohort study|回顾性队列研究"},
        {
            "primary": ["Kidney injury within 30 days|30 天内发生急性肾损伤"],
            "secondary": ["Length of stay|住院天数"],
            "confounders": ["Age at admission|入院年龄", "Baseline eGFR|基线 eGFR"],
            "follow_up": "30 days|30 天",
        },
        {"design": "cohort", "inputs": {"rr": 1.8, "p0": 0.08, "ratio": 0.5}},
    ),
    "case_control": _study(
        "Night work and gallstones|夜班工作与胆囊结石的病例对照研究",
        "Have adults with gallstones worked night shifts more often than adults without them?"
        "|与无胆囊结石的成人相比，胆囊结石患者既往从事夜班工作的比例是否更高？",
        (
            "Adults at a health check|参加体检的成人",
            "Five years of night work|从事夜班工作满五年",
            "Day work only|仅从事日班工作",
            "Gallstones|胆囊结石",
        ),
        {"study_type": "Case-control study|病例对照研究"},
        {"primary": ["Gallstones on ultrasound|超声检出胆囊结石"], "confounders": ["Age and sex|年龄与性别"]},
        {"design": "case-control", "inputs": {"odds-ratio": 2, "p0": 0.2, "controls-per-case": 2}},
    ),
    "cross_sectional": _study(
        "Poor sleep among people on dialysis|透析患者睡眠障碍的现况调查",
        "How common is poor sleep among adults who receive maintenance dialysis?"
        "|在接受维持性血液透析的成人患者中，睡眠障碍的患病率是多少？",
        ("Adults on dialysis|维持性透析的成人", "Not applicable|不适用", "None|无", "Poor sleep|睡眠障碍"),
        {"study_type": "Cross-sectional survey|横断面调查"},
        {"primary": ["Prevalence of poor sleep|睡眠障碍的患病率"]},
        {"design": "prevalence", "inputs": {"prevalence": 0.4, "precision": 0.05, "dropout": 0.1}},
    ),
    "diagnostic": _study(
        "Bedside ultrasound for pneumonia|床旁超声诊断肺炎的准确性研究",
        "How accurate is bedside lung ultrasound for pneumonia in adults who are short of breath?"
        "|在因呼吸困难就诊于急诊的成人中，床旁肺部超声诊断肺炎的准确性如何？",
        (
            "Breathless adults in the emergency department|因呼吸困难就诊于急诊的成人",
            "Bedside lung ultrasound|床旁肺部超声",
            "Chest computed tomography|胸部计算机断层扫描",
            "Pneumonia|肺炎",
        ),
        {"study_type": "Diagnostic accuracy study|诊断准确性研究", "time_direction": "prospective"},
        {"primary": ["Sensitivity and specificity|灵敏度与特异度"]},
        {
            "design": "diagnostic",
            "inputs": {"sensitivity": 0.9, "specificity": 0.8, "prevalence": 0.3, "precision": 0.07},
        },
    ),
    "unknown": _study(
        "Falls on the ward|病房跌倒的研究",
        "Do fewer older inpatients fall on wards that make hourly rounds?"
        "|在实行每小时巡视的病房中，老年住院患者发生跌倒的情况是否更少见？",
        ("Older inpatients|老年住院患者", "Hourly rounds|每小时巡视", "Usual rounds|常规巡视", "Falls|跌倒"),
        {"study_type": "A ward project|病房项目"},
        {"primary": ["Any fall|发生跌倒"]},
        {"design": "external", "total": 212, "source": "A simulation by our statistician|本院统计师的模拟计算"},
    ),
}


def _in(language, value):
    if isinstance(value, dict):
        return {name: _in(language, part) for name, part in value.items()}
    if isinstance(value, list):
        return [_in(language, part) for part in value]
    return value.split("|")[0 if language == "en" else -1] if isinstance(value, str) else value


@cache
def study(kind, language="en"):
    """Six confirmed stages, as the board would store them, and no answers."""
    given = _in(language, STUDIES[kind])
    return Facts(
        given["title"], language, {code: for_confirmation(code, data) for code, data in given["stages"].items()}
    )


def changed(facts, stage, **fields):
    """A field given as None is taken out."""
    data = {name: value for name, value in {**facts.stages.get(stage, {}), **fields}.items() if value is not None}
    return replace(facts, stages={**facts.stages, stage: data})


def answered(facts, **answers):
    """Each question takes its first proposed wording, or else a made-up answer that no other question has."""
    made_up = "Synthetic answer no. %d." if facts.language == "en" else "合成的第 %d 条答复。"
    given = {
        item.key: facts.say(item.options[0]) if item.options else made_up % count
        for count, item in enumerate(todo.items(facts))
        if item.kind != "board"
    }
    return replace(facts, answers=given | answers)
