"""An example protocol for the synthetic trial whose data the demo study holds. Everything in it is made up."""

from typing import Any

from django.db import transaction

from core.audit import SYSTEM
from protocol_agent.actions.answers import save_answer
from protocol_agent.actions.board import confirm_stage
from protocol_agent.actions.prose import edit_section
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.editions import save_version
from protocol_agent.models import Protocol
from protocol_agent.selectors import manuscript as selectors

TITLE = "Demo protocol (synthetic): twelve weeks of Tablet X for high blood pressure"
PRIMARY = "Change in seated systolic blood pressure (mmHg) from baseline to week 12"
_WINDOW = {"days_before": 3, "days_after": 3}
_EVERY_VISIT = ["Blood pressure", "Tablet count", "Adverse events"]
BOARD: dict[str, dict[str, Any]] = {
    "scientific_question": {
        "content": "In adults with mild to moderate hypertension, does Tablet X, an invented drug, lower systolic "
        "blood pressure more than placebo after 12 weeks?"
    },
    "pico": {
        "population": "Outpatients aged 18 or over with mild to moderate hypertension and an eGFR of at least "
        "45 mL/min/1.73 m², who are not pregnant",
        "intervention": "Tablet X, one tablet each morning for 12 weeks",
        "comparison": "Matching placebo",
        "outcome": "Change in seated systolic blood pressure from baseline to week 12",
        "inclusion": [
            "Aged 18 or over",
            "Mild to moderate hypertension at screening",
            "eGFR of at least 45 mL/min/1.73 m²",
            "Written informed consent",
        ],
        "exclusion": ["Pregnancy", "Known secondary hypertension"],
    },
    "topic_evaluation": {
        "feasibility": "Three clinics can each enrol about four patients a month, with routine measurements only.",
        "novelty": "In this made-up example, Tablet X has been tried only in an uncontrolled pilot study.",
        "significance": "A clear fall in pressure would justify a larger trial with clinical outcomes.",
        "summary": "Feasible and worth doing as a first controlled trial. The largest risk is that the pilot study "
        "overstated the effect.",
    },
    "study_design": {
        "study_type": "Randomised controlled trial",
        "design_features": ["Two parallel groups, allocated 1:1", "Double-blind", "Three sites"],
        "details": "Central randomisation in permuted blocks, stratified by site. Participants, clinicians and "
        "assessors do not know the allocation.",
        "framework": "superiority",
        "arms": [
            {"name": "Tablet X", "role": "experimental", "description": "One tablet each morning for 12 weeks"},
            {"name": "Placebo", "role": "control", "description": "One matching tablet each morning for 12 weeks"},
        ],
        "allocation_ratio": "1:1",
        "allocation_unit": "individual",
        "blinding": "double",
    },
    "endpoints": {
        "primary": [PRIMARY],
        "secondary": [
            "Change in diastolic blood pressure from baseline to week 12",
            "Adherence by tablet count at weeks 4, 8 and 12",
        ],
        "safety": [
            "Adverse events and serious adverse events",
            "ALT, creatinine, potassium and eGFR at weeks 4 and 12",
        ],
        "confounders": ["Baseline systolic blood pressure", "Site"],
        "follow_up": "Twelve weeks, with visits at screening, baseline and weeks 4, 8 and 12",
        "measures": [
            {
                "endpoint": PRIMARY,
                "type": "continuous",
                "unit": "mmHg",
                "time_point": "Week 12",
                "better": "lower",
                "metric": "Mean change from baseline",
            }
        ],
        "visits": [
            {
                "name": "Screening",
                "day": -7,
                "assessments": ["Consent and eligibility", "Blood pressure", "Blood tests"],
            },
            {"name": "Baseline", "day": 0, "assessments": ["Randomisation", "Blood pressure"]},
            {"name": "Week 4", "day": 28, **_WINDOW, "assessments": [*_EVERY_VISIT, "Blood tests"]},
            {"name": "Week 8", "day": 56, **_WINDOW, "assessments": _EVERY_VISIT},
            {"name": "Week 12", "day": 84, **_WINDOW, "assessments": [*_EVERY_VISIT, "Blood tests"]},
        ],
    },
    "sample_size": {
        "design": "two-means",
        "inputs": {"difference": -8, "sd": 12, "dropout": 0.1},
        "rationale": "Invented for this example: a fall of 8 mmHg more than with placebo, and a standard deviation of "
        "12 mmHg. A real protocol cites the source of each.",
    },
}
# Typed as a user would type them. The rest of the to-do list, and every name and number of record, is left open.
PROSE = {
    "background": "High blood pressure seldom causes symptoms, yet it is a leading cause of stroke and of heart and "
    "kidney disease. Many people who are treated for it stay above their target, so a further tablet that is simple to "
    "take would be welcome. Whether Tablet X is one is not known.",
    "rationale": "Blood pressure varies from day to day, and tends to fall in people who were chosen for a high "
    "reading. Only a randomised comparison with placebo can tell the effect of Tablet X from that fall.",
}
ANSWERS = {
    "sites": "Three invented outpatient clinics, each with a validated automatic blood pressure monitor.",
    "comparator_choice": "A placebo is fair here because the hypertension is mild to moderate, the trial is short, and "
    "anyone whose pressure rises too far is given active treatment.",
}
TAKEN_AS_PROPOSED = ("analysis", "analysis_sets", "adverse_events", "withdrawal", "confidentiality")


@transaction.atomic
def load_demo_protocol() -> None:
    """Confirms each stage and starts on the document as a user would, once."""
    if Protocol.objects.filter(is_demo=True).exists():
        return
    protocol = create_protocol(by=SYSTEM, name=TITLE, language="en", is_demo=True)
    revision = 0
    for stage, data in BOARD.items():
        revision = confirm_stage(protocol, by=SYSTEM, stage=stage, data=data, revision=revision).revision
    save_version(protocol, by=SYSTEM, note="The confirmed stages alone")
    _work_on_the_document(protocol)
    save_version(protocol, by=SYSTEM, note="Background, rationale and the first decisions added")


def _work_on_the_document(protocol: Protocol) -> None:
    facts = selectors.facts(protocol)
    tasks = selectors.tasks(protocol, facts)
    for key, text in (ANSWERS | {key: facts.say(tasks[key].item.options[0]) for key in TAKEN_AS_PROPOSED}).items():
        save_answer(protocol, by=SYSTEM, key=key, text=text, revision=tasks[key].revision)
    sheets = selectors.manuscript(protocol).sheets
    for code, text in PROSE.items():
        edit_section(protocol, by=SYSTEM, section=code, text=text, revision=sheets[code].revision)
