from cra_agent.engine.evaluate import evaluate, row_outcomes
from cra_agent.engine.outcomes import Outcome, Read
from cra_agent.engine.plan import Plan
from cra_agent.engine.rules import parse_rule
from cra_agent.engine.setup import parse_setup
from tests.cra_agent.engine.studies import NOW, design, field, frame

STUDY = design(field("consent", "date_ymd"), field("done"), field("age", "integer"), field("entered", codes="0 1"))
SETUP = parse_setup({"consent_date": "consent", "enrolled": {"field": "entered", "codes": [1]}})
BEFORE_CONSENT = parse_rule({"id": "R", "template": "before_consent", "field": "done"})


def test_a_partial_date_is_an_interval():
    dates = ("2025-03-05", "2025-03-04", "2025-02", "2025-03", "2025-04", "")
    rows = frame([{"consent": "2025-03-05", "done": done} for done in dates])
    judged = list(row_outcomes(Plan(STUDY, [BEFORE_CONSENT], SETUP), rows, "R", now=NOW))
    assert [each.outcome for each in judged] == ["pass", "fail", "fail", "unknown", "pass", "not_applicable"]
    assert str(judged[1].message) == "done is recorded as 2025-03-04, before the date of consent (2025-03-05)."
    assert judged[1].read == (Read("done", "", 0, "2025-03-04"), Read("consent", "", 0, "2025-03-05"))
    assert str(judged[3].message) == "“done” holds a partial date."


def test_a_criterion_fails_only_for_the_enrolled():
    rule = parse_rule({"id": "R", "template": "eligibility_range", "field": "age", "inputs": {"minimum": "18"}})
    rows = frame([{"age": age, "entered": entered} for age, entered in (("17", "1"), ("17", "0"), ("18", "1"))])
    [failure] = evaluate(Plan(STUDY, [rule], SETUP), rows, now=NOW).failures
    assert (failure.target.subject, failure.severity) == ("0", "critical")


def test_without_a_set_up_a_template_cannot_be_evaluated():
    evaluation = evaluate(Plan(STUDY, [BEFORE_CONSENT], builtin=False), frame([{"done": "2025-03-05"}]), now=NOW)
    assert evaluation.counts == {Outcome.UNKNOWN: 1}
    assert str(evaluation.unevaluated[0].reason) == "The study set-up does not give this yet: Date of consent."
