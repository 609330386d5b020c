import json
from datetime import date, datetime, time
from functools import cache
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.models import Study
from cra_agent.cli import main
from cra_agent.demo.load import load_demo_study
from cra_agent.demo.planted import PLANTED
from cra_agent.demo.protocol import TITLE, pages
from cra_agent.demo.trial import MISSING_CODES, demo_files, demo_setup
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.engine.evaluate import evaluate, row_outcomes, study_statistics
from cra_agent.engine.outcomes import RuleClass
from cra_agent.engine.plan import Plan
from cra_agent.engine.rows import PLACE_COLUMNS
from cra_agent.models import Finding, QcRun
from cra_agent.redcap.formats.export import read_export
from cra_agent.redcap.formats.rules import read_rules
from cra_agent.redcap.formats.setup import read_setup
from protocol_agent.demo import BOARD

DAYS = [date(2026, 1, 1), date(2028, 2, 29), date(2041, 7, 31)]
EXPECTED = sorted((each.check, each.subject, each.event, each.instance, each.field) for each in PLANTED)
NOON = datetime.combine(DAYS[0], time(12))


@cache
def study():
    """The design, rules, set-up and plan, which are the same on every day."""
    files = demo_files(DAYS[0])
    rules_file = files.pop("rules")
    design = read_export(**files, missing_codes=MISSING_CODES).design
    rules, setup = read_rules(rules_file, design), read_setup(demo_setup(), design)
    return rules, setup, Plan(design, rules, setup)


def export_on(today, **options):
    files = demo_files(today, **options)
    del files["rules"]
    return read_export(**files, missing_codes=MISSING_CODES)


def places(listed):
    return sorted((each.check, each.subject, each.event, each.instance, each.field) for each in listed)


def test_there_are_errors_of_at_least_25_kinds_for_every_check_and_class():
    rules = study()[0]
    assert {error.check for error in PLANTED} == {*BUILTIN_CHECKS, *(rule.id for rule in rules)}
    assert {rule.rule_class for rule in rules} == set(RuleClass)
    assert len({*BUILTIN_CHECKS, *(rule.template for rule in rules)}) >= 25


@pytest.mark.parametrize("planted", [True, False], ids=["trial", "twin"])
@pytest.mark.parametrize("today", DAYS)
def test_the_command_finds_exactly_the_planted_errors(today, planted, tmp_path, capsys):
    files = demo_files(today, planted=planted) | {"setup": demo_setup()}
    for file in files.values():
        (tmp_path / file.name).write_bytes(file.content)
    paths = {kind: tmp_path / file.name for kind, file in files.items()}
    arguments = [str(paths.pop("dictionary")), str(paths.pop("records")), *(f"--{k}={v}" for k, v in paths.items())]
    status = main([*arguments, f"--as-of={today}", "--missing-codes=UNK,NASK", "--format=json", "--fail-on=warning"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    found = sorted((f["check"], f["subject"], f["event"], f["instance"] or 0, f["field"]) for f in findings)
    assert (status, found) == ((1, EXPECTED) if planted else (0, []))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.datetimes(datetime(2025, 1, 1), datetime(2060, 1, 1)))
def test_the_day_and_hour_of_loading_make_no_difference(now):
    for planted, expected in ((True, EXPECTED), (False, [])):
        evaluation = evaluate(study()[2], export_on(now.date(), planted=planted).rows, now=now)
        assert places(failure.target for failure in evaluation.failures) == expected


@pytest.mark.parametrize("planted", [True, False], ids=["trial", "twin"])
def test_the_loaded_study_stores_exactly_the_planted_errors(db, run_jobs, planted):
    load_demo_study(planted=planted)
    run_jobs()
    assert {run.state for run in QcRun.objects.filter(study=Study.objects.get())} == {"done"}
    stored = Finding.objects.values_list("check_name", "subject", "event", "instance", "field")
    assert sorted(stored) == (EXPECTED if planted else [])


def test_the_twin_is_clean_because_it_was_checked():
    export = export_on(DAYS[0], planted=False)
    evaluation = evaluate(study()[2], export.rows, now=NOON)
    assert (export.subject_count, export.rows["redcap_data_access_group"].n_unique(), export.notes) == (60, 3, ())
    running = "No report is recorded, and the time allowed may not have passed yet."
    assert {str(each.reason) for each in evaluation.unevaluated} == {
        running,
        *(f"“{name}” holds a missing-data code." for name in ("adherence", "alt", "diagnosis_date", "pulse")),
    }
    for rule in study()[0]:
        assert any(each.outcome == "pass" for each in row_outcomes(study()[2], export.rows, rule.id, now=NOON)), rule.id


def test_a_subject_alone_has_the_findings_that_it_has_in_the_study():
    everyone, plan = export_on(DAYS[0]).rows, study()[2]
    rows = everyone.filter(everyone["subject_id"].str.starts_with("03-"))
    whole = evaluate(plan, rows, now=NOON, statistics=study_statistics(plan, everyone))
    alone = [evaluate(plan, own, now=NOON, statistics=whole.statistics) for own in rows.partition_by("subject_id")]
    assert [failure for each in alone for failure in each.failures] == whole.failures
    assert sum((each.counts for each in alone[1:]), alone[0].counts) == whole.counts


@pytest.mark.parametrize("seed", range(3))
def test_damaged_data_break_no_rule_and_subjects_do_not_affect_each_other(seed):
    chance, rows, plan = Random(seed), export_on(DAYS[0]).rows, study()[2]
    junk = [None, None, "UNK", "0", "1", "-1", "1e400", "x", "2025", "2025-06", "9999-12-31", "2025-06-01 10:00"]
    names = [name for name in rows.columns[1:] if name not in PLACE_COLUMNS]
    damaged = {name: [chance.choice(junk) if chance.random() < 0.1 else v for v in rows[name]] for name in names}
    rows = rows.with_columns(pl.Series(name, values, pl.String) for name, values in damaged.items())
    rows = rows.drop(chance.sample(names, 4 * seed))
    whole, early = evaluate(plan, rows, now=NOON), pl.col("subject_id") < "01-005"
    parts = [evaluate(plan, rows.filter(some), now=NOON, statistics=whole.statistics) for some in (early, ~early)]
    assert "error" not in whole.counts
    assert (parts[0].failures + parts[1].failures, parts[0].counts + parts[1].counts) == (whole.failures, whole.counts)
    assert all(failure.message.render("zh-hans") for failure in whole.failures)


def test_each_cited_passage_is_on_its_page():
    sources = [rule.source for rule in study()[0] if rule.source]
    assert len(sources) > 20
    assert [s for s in sources if s.document != TITLE or s.passage not in pages()[s.page - 1]] == []


def test_the_set_up_agrees_with_the_example_protocol():
    setup = study()[1]
    planned = BOARD["endpoints"]["visits"]
    assert [(visit.label, visit.day) for visit in setup.visits] == [(visit["name"], visit["day"]) for visit in planned]
    assert [(v.before, v.after) for v in setup.visits[2:]] == [(v["days_before"], v["days_after"]) for v in planned[2:]]


def test_the_same_day_gives_the_same_files():
    assert demo_files(DAYS[0]) == demo_files(DAYS[0])
