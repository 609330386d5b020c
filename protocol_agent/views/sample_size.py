"""A computed sample size as `_result.html` reads it."""

from base64 import b64encode
from typing import Any

from core.language import reader_language
from protocol_agent.domain.sample_size import describe, phrases
from protocol_agent.domain.sample_size.figure import curve_picture
from protocol_agent.domain.sample_size.result import Result


def result_context(result: Result, *, outcome: str = "", source: str = "") -> dict[str, Any]:
    language = reader_language()
    return {
        "total": result.total,
        "counts_pairs": phrases.counts_pairs(result),
        "groups": describe.group_sizes(result, result.groups),
        "particulars": [] if result.stages else describe.particulars(result),
        "before_dropout": result.inputs["dropout"] and phrases.subjects(result, result.groups_before_dropout),
        "stopping_rule": result.stages and phrases.stopping_rule(result.stages),
        "method": result.method,
        "warnings": [warning.message for warning in result.warnings],
        "sensitivity": describe.sensitivity_table(result, language),
        "sensitivity_caption": describe.sensitivity_caption(result).render(language),
        "curve": _curve(result, language),
        "justification": describe.justification(result, language, outcome=outcome, source=source),
    }


def _curve(result: Result, language: str) -> dict[str, Any] | None:
    picture = curve_picture(result, "svg")
    if not (picture and result.power_curve):
        return None
    return {
        # In the page itself, since the form's preview is of a result that is stored nowhere.
        "image": f"data:image/svg+xml;base64,{b64encode(picture.content).decode()}",
        "caption": picture.caption,
        "is_precision": result.power_curve.y == "precision",
        "points": describe.curve_table(result.power_curve, language),
    }
