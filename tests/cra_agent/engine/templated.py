"""Runs one rule from a template on a few rows."""

import pytest

from core.errors import InputError
from cra_agent.engine.evaluate import row_outcomes
from cra_agent.engine.plan import Plan, check_rule
from cra_agent.engine.rules import parse_rule
from tests.cra_agent.engine.studies import NOW, frame

PASS, FAIL, SKIPPED = "pass", "fail", "not_applicable"


def from_template(template, field="", when="", **inputs):
    return parse_rule({"id": "R", "template": template, "field": field, "when": when, "inputs": inputs})


def judged(study, rule, rows, setup=None, on=None):
    """Every column is exported. A value of ... in the first row leaves its column out."""
    blank = {each.name: "" for each in study.fields[1:] if each.type != "checkbox"}
    absent = {name for name, value in rows[0].items() if value is ...}
    table = frame([{name: value for name, value in (blank | row).items() if name not in absent} for row in rows])
    outcomes = row_outcomes(Plan(study, [rule], setup), table, "R", now=NOW)
    return [each for each in outcomes if on in (None, each.target.field)]


def said(*arguments, **options):
    """Each row's outcome, or the reason that it has none."""
    return [str(e.message) if e.outcome == "unknown" else e.outcome for e in judged(*arguments, **options)]


def messages(*arguments, **options):
    return [str(each.message) for each in judged(*arguments, **options) if each.outcome == FAIL]


def refused(study, rule, setup=None):
    """The key of the rule that is blamed."""
    with pytest.raises(InputError) as refusal:
        check_rule(study, rule, setup)
    return refusal.value.field


def blank(name):
    return f"“{name}” is blank."


def coded(name):
    return f"“{name}” holds a missing-data code."


def partial(name):
    return f"“{name}” holds a partial date."


def unreadable(name):
    return f"The value of “{name}” cannot be read."


def unexported(name):
    return f"The column “{name}” is not in the export."
