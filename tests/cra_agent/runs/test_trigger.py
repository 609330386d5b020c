import logging
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.logs import PrivateFormatter
from cra_agent.domain.runs import FREE_IN_VAIN, MAX_SUBJECTS, InVain, earliest_start
from tests.cra_agent.web.conftest import ADULT


def runs(api, *keys):
    return [tuple(run[key] for key in keys) for run in api.get("runs/").json()["results"]]


def test_a_trigger_answers_first_and_then_checks_its_subject_alone(sandbox, api, trigger, run_jobs):
    sandbox.project.save("1", age=300)
    sandbox.project.save("2", age=21)
    lies = {"redcap_url": f"{sandbox.url}other/", "project_id": "999", "age": "5", "instrument": "none"}
    assert (trigger("1", **lies).status_code, sandbox.requests) == (200, [])
    run_jobs()
    assert [(form.path, form.records) for form in sandbox.requests] == [("/redcap/api/", ["1"])]
    assert api.findings("subject", "value", "state", "gap") == [("1", "300", "new", None), ("2", "212", "new", None)]
    assert runs(api, "cause", "subjects", "state") == [("trigger", 1, "done"), ("request", None, "done")]


def test_its_queries_on_records_and_findings_all_name_the_subject(sandbox, trigger, run_jobs):
    sandbox.project.save("2", age=213)
    trigger("")
    with CaptureQueriesContext(connection) as queries:
        trigger("2")
        run_jobs()
    reads = [q["sql"] for q in queries if any(f'FROM "cra_agent_{t}"' in q["sql"] for t in ("record", "finding"))]
    assert reads
    assert [sql for sql in reads if '"subject" IN' not in sql and '"id" IN' not in sql] == []


def test_triggers_behind_a_run_are_merged_and_none_is_lost(sandbox, api, trigger, run_jobs, monkeypatch):
    from cra_agent import qc

    def pull_and_be_overtaken(study, **options):
        monkeypatch.setattr(qc, "pull", real)
        pulled = real(study, **options)
        for subject in ("1", "3", "1"):
            sandbox.project.save(subject, age=500)
            trigger(subject)
        return pulled

    real = qc.pull
    monkeypatch.setattr(qc, "pull", pull_and_be_overtaken)
    trigger("1")
    run_jobs()
    assert [form.records for form in sandbox.requests] == [["1"], ["1", "3"]]
    assert api.findings("subject") == [("1",), ("2",), ("3",)]


def test_a_deleted_subject_is_left_unchecked(sandbox, api, trigger, run_jobs):
    sandbox.project.delete("2")
    trigger("2")
    run_jobs()
    assert api.findings("state", "gap", "redcap_url") == [("new", "row_gone", None)]


def test_after_a_rule_changes_a_trigger_checks_everyone(sandbox, api, trigger, run_jobs):
    api.post("rules/", ADULT | {"require": "[age] >= 35"})
    trigger("3")
    run_jobs()
    assert api.findings("subject", check="adult") == [("1",)]
    assert runs(api, "subjects")[0] == (None,)


def test_the_next_trigger_makes_up_for_one_that_failed(sandbox, api, trigger, run_jobs):
    sandbox.project.save("1", age=300)
    sandbox.inject("database_down")
    trigger("1")
    run_jobs()
    assert (runs(api, "state")[0], api.findings("subject")) == (("failed",), [("2",)])
    sandbox.heal()
    trigger("3")
    run_jobs()
    assert api.findings("subject") == [("1",), ("2",)]


def test_one_subjects_success_does_not_hide_a_failed_whole_run(sandbox, api, page, trigger, run_jobs):
    sandbox.inject("sign_in_page")
    api.check()
    sandbox.heal()
    trigger("1")
    run_jobs()
    assert (runs(api, "state")[0], "The last check failed" in page("findings/")) == (("done",), True)


def test_an_open_page_reloads_only_for_a_change_of_findings(sandbox, api, study, trigger, run_jobs, browser_as, pi):
    status = f"/studies/{study.pk}/run/status/?shown={runs(api, 'id')[0][0]}"
    for age, reloads in ((31, False), (310, True)):
        sandbox.project.save("1", age=age)
        trigger("1")
        run_jobs()
        assert ("HX-Refresh" in browser_as(pi).get(status).headers) == reloads


def test_a_flood_of_junk_becomes_one_pull_and_hides_no_real_save(sandbox, api, trigger, run_jobs):
    sandbox.project.save("1", age=300)
    for subject in [*(f"junk{number}" for number in range(MAX_SUBJECTS + 5)), "1"]:
        trigger(subject)
    run_jobs()
    assert (len(runs(api, "id")), api.findings("subject")) == (2, [("1",), ("2",)])
    assert len(sandbox.requests) < 15


def test_junk_that_comes_one_by_one_is_slowed_but_real_saves_are_not(sandbox, trigger, run_jobs, pauses):
    for number in range(FREE_IN_VAIN + 1):
        sandbox.project.save("1", age=50 + number)
        trigger("1")
        run_jobs()
    for number in range(FREE_IN_VAIN + 1):
        trigger(f"junk{number}")
        run_jobs()
    assert [bool(seconds) for seconds in pauses] == [False] * (2 * FREE_IN_VAIN + 1) + [True]


@pytest.mark.parametrize(("overflowed", "most"), [(False, 30), (True, 3)])
def test_an_endless_flood_starts_few_runs_in_any_minute(overflowed, most):
    now, history = datetime(2026, 1, 1, tzinfo=UTC), []
    for _ in range(200):
        history.append(InVain(earliest_start(history, now), overflowed))
        now = history[-1].started_at + timedelta(milliseconds=10)
    starts = [run.started_at for run in history]
    assert max(sum(first <= each < first + timedelta(minutes=1) for each in starts) for first in starts) <= most


@pytest.mark.parametrize(("record", "status"), [("", 200), ("x" * 101, 400), ("a\0b", 400), ("a\nb", 400)])
def test_a_request_without_a_usable_id_starts_nothing(sandbox, api, trigger, record, status):
    assert (trigger(record).status_code, len(runs(api, "id"))) == (status, 1)


def test_the_address_is_secret_and_can_be_replaced(sandbox, api, api_for, client, page, study):
    old, viewer = api.get().json()["trigger_url"], api_for("coordinator")
    assert old in page("connection/")
    assert (viewer.get().json()["trigger_url"], viewer.post("trigger/rotate/").status_code) == (None, 403)
    new = api.post("trigger/rotate/").json()["trigger_url"]
    elsewhere = new.replace(f"/{study.pk}/", f"/{10**30}/")
    assert [client.post(url, {"record": "1"}).status_code for url in (old, elsewhere, new)] == [404, 404, 200]
    assert new.split("/")[-2] not in api.get("audit/").text


def test_the_secret_is_not_logged_when_its_request_fails(sandbox, trigger, client, api, monkeypatch, caplog):
    monkeypatch.setattr("cra_agent.views.trigger.note_trigger", None)
    client.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert trigger("1").status_code == 500
    [logged] = map(PrivateFormatter().format, caplog.records)
    assert ("/trigger/" in logged, api.get().json()["trigger_url"].split("/")[-2] in logged) == (True, False)
