"""Small studies for the engine's tests."""

from datetime import datetime

import polars as pl

from cra_agent.engine.design import Choice, Design, Field
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.outcomes import Outcome, Target
from cra_agent.engine.plan import Plan
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, PLACE_COLUMNS
from cra_agent.engine.rules import parse_rule

NOW = datetime(2026, 1, 31, 8, 30)


def field(name, validation="", *, form="main", codes="", **more):
    choices = tuple(Choice(code=code, label=f"Option {code}") for code in codes.split())
    return Field(
        **{"type": "radio" if codes else "text"} | more, name=name, form=form, validation=validation, choices=choices
    )


def design(*fields, **more):
    return Design(fields=(field("id"), *fields), **more)


def rule(require, on, when="", id="R"):
    keys = {"id": id, "class": "variable", "severity": "info", "message": "Please check."}
    return parse_rule(keys | {"field": on, "when": when, "require": require})


def at(subject, event=None, instrument=None, instance=None, **values):
    return {"id": subject, EVENT: event, INSTRUMENT: instrument, INSTANCE: instance and str(instance)} | values


def frame(rows):
    """A row with no id is a subject of its own, numbered from 0."""
    rows = [{"id": str(number)} | {k: v or None for k, v in row.items()} for number, row in enumerate(rows)]
    columns = dict.fromkeys(["id", *PLACE_COLUMNS, *(name for row in rows for name in row)], pl.String)
    return pl.DataFrame(rows, schema=columns)


def run(study, rows, *rules, watch=()):
    return evaluate(Plan(study, rules), frame(rows), now=NOW, watch=watch)


def found(evaluation):
    return [(f.target.subject, f.target.field, f.target.check) for f in evaluation.failures]


def outcomes(study, rows, check, name, *rules):
    targets = [Target(check, str(number), "", "main", 0, name) for number in range(len(rows))]
    watched = run(study, rows, *rules, watch=targets).watched
    return [watched[target] for target in targets]


FIELDS = (
    *(field("x", "number"), field("y", "number"), field("c", codes="0 1 2")),
    *(field("t"), field("d", "date_ymd"), field("e", "datetime_ymd")),
)
_TRUTH = {Outcome.PASS: True, Outcome.FAIL: False, Outcome.UNKNOWN: None}


def _full(rows):
    return [{each.name: "" for each in FIELDS} | row for row in rows]


def as_branching(logic, rows):
    """True, False or None on each row, as seen through the `hidden` check of a filled field."""
    study = design(*FIELDS, field("probe", branching=logic), missing_codes=("UNK", "-99"))
    return [_TRUTH[o] for o in outcomes(study, [row | {"probe": "1"} for row in _full(rows)], "hidden", "probe")]


def as_requirement(logic, rows):
    study = design(*FIELDS, missing_codes=("UNK", "-99"))
    return [_TRUTH[outcome] for outcome in outcomes(study, _full(rows), "R", "x", rule(logic, "x"))]
