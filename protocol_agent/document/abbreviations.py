"""Finds abbreviations. Only those with one meaning in clinical research are spelt out without asking."""

import re
from collections.abc import Iterator
from typing import Any

from core.text import Text
from protocol_agent.document.facts import Facts
from protocol_agent.domain.stages import SAMPLE_SIZE, STAGES

KNOWN = {
    "ANCOVA": Text("analysis of covariance"),
    "ANOVA": Text("analysis of variance"),
    "AUC": Text("area under the curve"),
    "BMI": Text("body mass index"),
    "COPD": Text("chronic obstructive pulmonary disease"),
    "ECG": Text("electrocardiogram"),
    "eGFR": Text("estimated glomerular filtration rate"),
    "HbA1c": Text("glycated haemoglobin"),
    "ICU": Text("intensive care unit"),
    "MRI": Text("magnetic resonance imaging"),
    "NYHA": Text("New York Heart Association"),
    "PICO": Text("population, intervention or exposure, comparison, outcome"),
    "RCT": Text("randomised controlled trial"),
    "ROC": Text("receiver operating characteristic"),
    "SPIRIT": Text("Standard Protocol Items: Recommendations for Interventional Trials"),
    "STARD": Text("Standards for Reporting of Diagnostic Accuracy Studies"),
    "STROBE": Text("Strengthening the Reporting of Observational Studies in Epidemiology"),
}
_ABBREVIATION = re.compile(
    r"(?<![A-Za-z0-9])(?![IVX]+[ab]?(?![A-Za-z]))[a-z]{0,2}[A-Z][a-z]?[A-Z][A-Za-z0-9]{0,5}(?![A-Za-z0-9])"
)


def used_in(text: str) -> set[str]:
    return set(_ABBREVIATION.findall(text))


def unexplained(facts: Facts) -> list[str]:
    """Those in the board's own words whose meaning only the investigator knows."""
    paths = (f"{code}.{name}" for code, stage in STAGES.items() if code != SAMPLE_SIZE for name in stage.all_fields)
    words = (text for path in paths for text in _texts(facts.get(path)))
    return sorted(used_in("\n".join(words)) - KNOWN.keys())


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
