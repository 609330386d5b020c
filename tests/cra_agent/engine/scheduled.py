"""A small trial with a schedule. Today is 31 January 2026."""

from datetime import date, timedelta

from cra_agent.engine.design import Design, Event
from cra_agent.engine.evaluate import evaluate, row_outcomes
from cra_agent.engine.plan import Plan
from cra_agent.engine.rules import parse_rule
from cra_agent.engine.setup import parse_setup
from tests.cra_agent.engine.studies import NOW, at, field, frame

SCREENING, BASELINE, WEEK_4, WEEK_8, LOGS = (f"{name}_arm_1" for name in ("scr", "base", "w4", "w8", "logs"))
FIELDS = (
    *(field("id", form="entry"), field("consent", "date_ymd", form="entry")),
    *(field("born", "date_ymd", form="entry", identifier=True), field("sex", form="entry", codes="1 2")),
    field("pregnant", form="entry", codes="0 1", branching="[sex] = '1'"),
    field("history", form="entry", codes="1 2 3", type="checkbox"),
    field("eligible", form="entry", codes="0 1"),
    *(field("randomised", form="rand", codes="0 1"), field("rand_date", "date_ymd", form="rand")),
    *(field("done", form="visit", codes="0 1"), field("seen", "date_ymd", form="visit")),
    *(field("weight", "number", form="visit", required=True), field("dose", "number", form="visit")),
    *(field("egfr", "number", form="labs"), field("drawn", "datetime_ymd", form="labs")),
    *(field("term", form="ae"), field("onset", "date_ymd", form="ae", required=True)),
    *(field("status", form="exit", codes="1 2"), field("left", "date_ymd", form="exit")),
)
STUDY = Design(
    fields=FIELDS,
    events=tuple(Event(name=name) for name in (SCREENING, BASELINE, WEEK_4, WEEK_8, LOGS)),
    designations={
        SCREENING: ("entry", "visit", "labs"),
        BASELINE: ("rand", "visit"),
        WEEK_4: ("visit", "labs", "ae"),
        WEEK_8: ("visit",),
        LOGS: ("exit",),
    },
    repeats=((WEEK_4, "ae"),),
    missing_codes=("UNK",),
)
SETUP = {
    "consent_date": "consent",
    "birth_date": "born",
    "enrolled": {"field": "randomised", "codes": ["1"]},
    "enrolment_date": "rand_date",
    "screen_failure": {"field": "eligible", "codes": ["0"]},
    "withdrawn": {"field": "status", "codes": ["2"]},
    "withdrawal_date": "left",
    "visit_not_done": {"field": "done", "codes": ["0"]},
    "adverse_events": {"term": "term", "onset": "onset"},
    "visits": [
        {"event": SCREENING, "date": "seen", "screening": True},
        {"event": WEEK_4, "label": "Week 4", "date": "seen", "day": 28, "before": 3, "after": 3},
        {"event": WEEK_8, "label": "Week 8", "date": "seen", "day": 56, "before": 3, "after": 3},
    ],
}
_BLANKS = dict.fromkeys(
    [*(each.name for each in FIELDS[1:] if each.name != "history"), *(f"history___{n}" for n in "123")]
)


def ago(days):
    return str(NOW.date() - timedelta(days))


def day(number):
    """Of a subject randomised on the default date."""
    return str(date(2025, 6, 1) + timedelta(number))


def enrolled(on="2025-06-01", subject="A"):
    return at(subject, BASELINE, randomised="1", rand_date=on)


def withdrawn(on, subject="A"):
    return at(subject, LOGS, status="2", left=on)


def rows_of(rows):
    return frame([_BLANKS | row for row in rows])


def template(name, on="", **inputs):
    more = {key: inputs.pop(key) for key in ("when", "require", "message") if key in inputs}
    return parse_rule({"id": "R", "template": name, "field": on, "inputs": inputs} | more)


def plan_of(*rules, study=STUDY, **changes):
    return Plan(study, rules, parse_setup(SETUP | changes))


def run(rule, rows, *, watch=(), now=NOW, **changes):
    return evaluate(plan_of(rule, **changes), rows_of(rows), now=now, watch=watch)


def judged(rule, rows, event, name="R", **changes):
    """The one outcome at the event."""
    everywhere = row_outcomes(plan_of(rule, **changes), rows_of(rows), name, now=NOW)
    [found] = (each for each in everywhere if each.target.event == event)
    return found
