from datetime import date, datetime, time

import pytest

from cra_agent.demo.trial import MISSING_CODES, PLANTED, demo_files
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.outcomes import RuleClass
from cra_agent.engine.plan import Plan
from cra_agent.redcap.formats.export import read_export
from cra_agent.redcap.formats.rules import read_rules

DAYS = [date(2026, 1, 1), date(2028, 2, 29), date(2041, 7, 31)]


def run(today, **options):
    files = demo_files(today, **options)
    rules_file = files.pop("rules")
    export = read_export(**files, missing_codes=MISSING_CODES)
    rules = read_rules(rules_file, export.design)
    return export, rules, evaluate(Plan(export.design, rules), export.rows, now=datetime.combine(today, time()))


@pytest.mark.parametrize("today", DAYS)
def test_exactly_the_planted_errors_are_found(today):
    targets = [failure.target for failure in run(today)[2].failures]
    places = [
        sorted((each.check, each.subject, each.event, each.instance, each.field) for each in listed)
        for listed in (targets, PLANTED)
    ]
    assert places[0] == places[1]


@pytest.mark.parametrize("today", DAYS)
def test_the_clean_twin_raises_nothing(today):
    export, _, evaluation = run(today, planted=False)
    assert (evaluation.failures, evaluation.unevaluated, export.notes) == ([], [], ())
    assert (export.subject_count, export.rows["redcap_data_access_group"].n_unique()) == (60, 3)


def test_every_check_and_class_is_shown():
    rules = run(DAYS[0])[1]
    assert {error.check for error in PLANTED} == {*BUILTIN_CHECKS, *(rule.id for rule in rules)}
    assert {rule.rule_class for rule in rules} == set(RuleClass)


def test_the_same_day_gives_the_same_files():
    assert demo_files(DAYS[0]) == demo_files(DAYS[0])
