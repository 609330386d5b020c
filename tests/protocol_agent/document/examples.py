"""Six confirmed stages of a synthetic trial, in each language."""

from protocol_agent.domain.sample_size.compute import compute


def computed(design, inputs, rationale):
    return {**compute(design, inputs).to_json(), "rationale": rationale}


def english():
    return {
        "scientific_question": {"content": "Does home monitoring lower systolic pressure more than usual care?"},
        "pico": {
            "population": "Adults with systolic pressure ≥ 140 mmHg",
            "intervention": "Home monitoring with nurse calls",
            "comparison": "Usual clinic care",
            "outcome": "Blood pressure control",
        },
        "topic_evaluation": {
            "feasibility": "The clinic sees enough patients.",
            "novelty": "Untested in rural clinics.",
            "significance": "Control rates are low.",
            "summary": "Worth doing.",
        },
        "study_design": {
            "study_type": "Randomised controlled trial",
            "design_features": ["Parallel groups", "Blinded assessors"],
            "details": "Allocation is 1:1.\nBlocks vary in size.",
        },
        "endpoints": {
            "primary": ["Change in systolic pressure at week 24"],
            "secondary": ["Change in diastolic pressure", "Adherence to medication"],
            "safety": ["Symptomatic hypotension"],
            "confounders": ["Age at entry", "Baseline pressure"],
            "follow_up": "24 weeks",
        },
        "sample_size": computed("two-means", {"difference": 5, "sd": 10, "dropout": 0.1}, "From a synthetic pilot."),
    }


def chinese():
    return {
        "scientific_question": {"content": "在高血压成人患者中，家庭血压监测与常规诊疗相比能否提高血压达标率？"},
        "pico": {
            "population": "收缩压≥140 mmHg 的成人",
            "intervention": "家庭监测",
            "comparison": "不适用",
            "outcome": "血压",
        },
        "topic_evaluation": {"feasibility": "门诊量充足。", "novelty": "基层证据少。", "summary": "值得开展。"},
        "study_design": {
            "study_type": "随机对照试验",
            "design_features": ["平行分组", "评价者设盲"],
            "details": "区组随机。",
        },
        "endpoints": {
            "primary": ["第 24 周血压达标率"],
            "secondary": ["舒张压变化", "服药依从性"],
            "safety": ["症状性低血压"],
            "confounders": ["年龄"],
            "follow_up": "随访 24 周",
        },
        "sample_size": computed("two-proportions", {"p1": 0.85, "p0": 0.7, "dropout": 0.25}, "来自合成的预试验。"),
    }
