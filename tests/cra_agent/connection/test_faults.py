import logging
import socket

import pytest

from core.models import AuditEvent
from cra_agent.actions.connection import connect
from cra_agent.pulling import PullError, pull
from cra_agent.selectors.connection import connection_of
from cra_agent.selectors.data import source_of, stored_subjects
from tests.cra_agent.connection.conftest import all_that_is_stored, asks_for_records, many_subjects
from tests.cra_agent.web.conftest import ADULT
from tests.redcap_sandbox import FAULTS, Reply

CAUSES = {
    "time_out": "did not answer within 0.5 seconds",
    "trickle": "did not answer within 0.5 seconds",
    "dropped": "broke before its reply was complete",
    "cut_short": "cut short",
    "empty_body": "cut short",
    "server_error": r"failed \(HTTP 500\)",
    "error_in_200": r"an error \(HTTP 200\)",
    "sign_in_page": "a web page",
    "out_of_memory": "out of memory",
    "database_down": "its own database",
    "token_revoked": "does not accept the token",
    "rate_limited": "too many requests",
    "redirect": "redirects to “/moved/api/”",
    "no_records": "lists but did not send: 1",
    "record_missing": "lists but did not send: 1",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_last_batch_changes_nothing(sandbox, study, fault, settings, monkeypatch, caplog):
    monkeypatch.setattr("cra_agent.redcap.records.BATCH", 2)
    caplog.set_level(logging.DEBUG)
    sandbox.project.save("007", age=21)
    before = all_that_is_stored()
    sandbox.inject(fault, when=lambda form: "S-1" in form.records)
    settings.REDCAP_TIMEOUT = 0.5 if "within" in CAUSES[fault] else 60
    with pytest.raises(PullError, match=CAUSES[fault]) as failure:
        pull(study, full=True)
    assert all_that_is_stored() == before
    assert connection_of(study).problem == failure.value.reason
    assert {form.path for form in sandbox.requests} == {"/redcap/api/"}
    told = f"{failure.value} {caplog.text} {list(AuditEvent.objects.values())}"
    assert sandbox.token not in told
    assert "Zhang San" not in told
    sandbox.heal()
    settings.REDCAP_TIMEOUT = 60
    assert (pull(study).changed, connection_of(study).problem) == ({"007"}, None)


@pytest.mark.parametrize("fault", ["error_in_200", "sign_in_page", "cut_short", "empty_body"])
def test_no_call_takes_a_bad_reply_for_an_empty_one(sandbox, study, fault):
    pull(study, full=True)
    before = all_that_is_stored()
    for content in dict.fromkeys(form["content"] for form in sandbox.requests):
        sandbox.inject(fault, when=lambda form, content=content: form["content"] == content)
        with pytest.raises(PullError):
            pull(study, full=True)
        sandbox.heal()
    assert all_that_is_stored() == before


@pytest.mark.parametrize(
    "body",
    [
        b'[{"subject_id": "7", "redcap_repeat_instance": "x"}]',
        b'[{"subject_id": "7", "age": {"a": 1}}]',
        b'[{"subject_id": "7", "age": "1"}, {"subject_id": "7"}]',
        b'[{"subject_id": ""}]',
        b'[{"age": "1"}]',
        b"[{}]",
        b"[1]",
        b"null",
        b"[" * 100_000,
    ],
    ids=range(9),
)
def test_rows_of_the_wrong_shape_are_refused(sandbox, study, body):
    before = all_that_is_stored()
    sandbox.inject(lambda reply: Reply(body), when=asks_for_records)
    with pytest.raises(PullError):
        pull(study, subjects=["7"])
    assert all_that_is_stored() == before


@pytest.mark.parametrize(("fault", "requests"), [("token_revoked", 1), ("rate_limited", 1), ("server_error", 2)])
def test_a_failure_is_not_hammered(sandbox, study, fault, requests):
    sandbox.inject(fault)
    with pytest.raises(PullError):
        pull(study)
    assert len(sandbox.requests) == requests


def test_a_passing_fault_is_tried_again(sandbox, study):
    sandbox.project.save("7", age=18)
    sandbox.inject("dropped", times=1)
    assert pull(study, subjects=["7"]).changed == {"7"}


@pytest.mark.parametrize("fault", ["out_of_memory", "gateway_time_out", "too_large"])
def test_a_batch_that_is_too_much_is_halved(redcap, study, fault, monkeypatch):
    monkeypatch.setattr("cra_agent.redcap.client.MAX_REPLY_BYTES", 10_000)
    own = {"gateway_time_out": lambda reply: Reply(b"", 504), "too_large": lambda reply: Reply(b" " * 10_001)}
    sandbox = redcap(many_subjects(120))
    sandbox.connect(study)
    sandbox.inject(own.get(fault, fault), when=lambda form: len(form.records) > 30)
    pull(study)
    assert [len(form.records) for form in sandbox.requests if form.records] == [100, 50, 25, 25, 25, 25, 20]
    assert len(stored_subjects(study)) == 120


def test_a_subject_left_off_the_list_but_still_there_is_kept(sandbox, study):
    sandbox.inject("record_missing", when=lambda form: form.listed("fields"))
    assert pull(study, full=True).changed == set()


def test_a_subject_deleted_during_the_pull_is_no_fault(sandbox, study, monkeypatch):
    monkeypatch.setattr("cra_agent.redcap.records.BATCH", 2)
    pull(study, full=True, progress=lambda done, _: done == 2 and sandbox.project.delete("S-1"))
    assert stored_subjects(study) == {"007", "7"}


def test_rights_that_change_during_the_pull_fail_it(sandbox, study, monkeypatch):
    monkeypatch.setattr("cra_agent.redcap.records.BATCH", 2)
    with pytest.raises(PullError, match="rights changed"):
        pull(study, full=True, progress=lambda *step: setattr(sandbox, "rights", "no identifiers"))


@pytest.mark.parametrize("subjects", [None, ["7"]])
def test_stripped_fields_are_not_exported_rather_than_blank(sandbox, study, api, subjects):
    api.check()
    sandbox.rights = "de-identified"
    pull(study, subjects=subjects)
    assert "2 (name, onset)" in api.get("connection/").json()["notes"][0]
    api.check()
    assert set(api.findings("field", "state", "gap")) == {("age", "new", None), ("onset", "new", "not_exported")}
    assert api.get("history/", subject="007").json()["results"] == []


@pytest.mark.parametrize("subjects", [None, ["7"]])
def test_hashed_record_ids_are_refused(sandbox, study, subjects):
    sandbox.project.define("subject_id", identifier="y")
    pull(study)
    before, sandbox.rights = all_that_is_stored(), "no identifiers"
    with pytest.raises(PullError, match="hides the record ids"):
        pull(study, subjects=subjects)
    assert all_that_is_stored() == before


def test_a_token_without_the_design_rights_still_pulls_and_says_what_it_lacks(unconnected, study, api):
    unconnected.denied = {"dag", "repeatingFormsEvents"}
    unconnected.connect(study)
    pull(study)
    assert source_of(study).design.known_repeats == {("", "events")}
    sites, repeats = api.get("connection/").json()["notes"]
    assert ("Data Access Groups" in sites, "Project Design" in repeats) == (True, True)


def test_a_token_that_now_opens_another_project_is_refused(sandbox, study):
    sandbox.project_id = 18
    with pytest.raises(PullError, match="belongs to project 18"):
        pull(study)


def test_a_server_that_is_down(study, pi):
    with socket.socket() as held:  # bound, so that nothing else has the port, but not listening
        held.bind(("127.0.0.1", 0))
        connect(study, by=pi, url=f"http://127.0.0.1:{held.getsockname()[1]}/api/", token="A1")
        with pytest.raises(PullError, match="cannot be reached"):
            pull(study)
    assert source_of(study) is None


def test_a_run_whose_pull_fails_resolves_nothing(sandbox, api):
    api.post("rules/", ADULT)
    api.check()
    before = api.findings()
    sandbox.project.save("007", age=21)
    sandbox.project.save("7", age=18)
    sandbox.inject("record_missing", when=asks_for_records)
    assert (api.check()["state"], api.findings()) == ("failed", before)
    sandbox.heal()
    api.check()
    assert api.findings("state", field="age") == [("resolved",), ("resolved",)]
