"""Data that completes each stage, and ways to put it on a board."""

from protocol_agent.actions.board import confirm_stage
from protocol_agent.selectors import protocols as selectors

COMPLETE = {
    "scientific_question": {"content": "Does drug X lower systolic pressure in adults with hypertension?"},
    "pico": {"population": "Adults", "intervention": "Drug X", "comparison": "安慰剂", "outcome": "Systolic pressure"},
    "topic_evaluation": {"feasibility": "Good", "novelty": "Some", "significance": "High", "summary": "Worth doing"},
    "study_design": {"study_type": "Randomised trial", "design_features": ["Double-blind"], "details": "Blocks"},
    "endpoints": {"primary": ["Pressure at week 12"], "secondary": [], "safety": ["Falls"], "follow_up": "12 weeks"},
    "sample_size": {"design": "two-means", "inputs": {"difference": 5, "sd": 10, "dropout": 0.1}, "rationale": "Pilot"},
}


def confirm(protocol, by, *codes, **changes):
    for code in codes:
        data = {**COMPLETE[code], **changes}
        confirm_stage(protocol, by=by, stage=code, data=data, revision=selectors.board(protocol).revision)


def entry(path, value, quote=None, confidence=0.9, **more):
    """One entry of a model's extraction."""
    return {"path": path, "value": value, "quote": value if quote is None else quote, "confidence": confidence, **more}
