"""A first set-up, from the dictionary's names and labels, for a person to accept or correct."""

import re

from cra_agent.engine.design import Design
from cra_agent.engine.setup import Setup

_DATES = {
    "consent_date": "consent|知情同意",
    "birth_date": "birth|dob|出生",
    "enrolment_date": "enrol|randomi[sz]|入组|随机",
    "withdrawal_date": "withdraw|退出",
}


def guess_setup(design: Design) -> Setup:
    dates = [field for field in design.fields if field.validation.startswith("date")]
    return Setup.model_validate(
        {
            part: next((f.name for f in dates if re.search(words, f"{f.name} {f.label}".lower())), "")
            for part, words in _DATES.items()
        }
    )
