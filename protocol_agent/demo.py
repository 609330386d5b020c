"""An example protocol for the synthetic trial whose data the demo study holds. Everything in it is made up."""

from typing import Any

from django.db import transaction

from core.audit import SYSTEM
from protocol_agent.actions.board import confirm_stage
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.models import Protocol

TITLE = "Demo protocol (synthetic): twelve weeks of Tablet X for high blood pressure"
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
    },
    "endpoints": {
        "primary": ["Change in seated systolic blood pressure (mmHg) from baseline to week 12"],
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
    },
    "sample_size": {
        "design": "two-means",
        "inputs": {"difference": -8, "sd": 12, "dropout": 0.1},
        "rationale": "Invented for this example: a fall of 8 mmHg more than with placebo, and a standard deviation of "
        "12 mmHg. A real protocol cites the source of each.",
    },
}


@transaction.atomic
def load_demo_protocol() -> None:
    """Confirms each stage as a user would, once."""
    if Protocol.objects.filter(is_demo=True).exists():
        return
    protocol = create_protocol(by=SYSTEM, name=TITLE, language="en", is_demo=True)
    revision = 0
    for stage, data in BOARD.items():
        revision = confirm_stage(protocol, by=SYSTEM, stage=stage, data=data, revision=revision).revision
