import pytest
from django.core.management import call_command

from core.models import Study
from cra_agent.pulling import PullError, pull
from cra_agent.selectors.connection import connection_of
from cra_agent.selectors.data import source_of
from tests.cra_agent.connection.conftest import small_project


def credentials(sandbox, **others):
    return {"redcap_url": sandbox.url, "redcap_token": sandbox.token} | others


def put(api, body):
    return api.client.put(api.root + "connection/", body)


def test_a_study_made_with_a_url_and_token_is_synced(unconnected, pi, api_as, run_jobs):
    created = api_as(pi).post("/api/v1/studies/", credentials(unconnected, name="Live"))
    assert (created.status_code, unconnected.token in created.text, unconnected.requests) == (201, False, [])
    run_jobs()
    assert source_of(Study.objects.get()).counts["subjects"] == 3


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"redcap_url": "ftp://redcap.example.org/api/"}, "redcap_url"),
        ({"redcap_url": ""}, "redcap_url"),
        ({"redcap_token": None}, "redcap_token"),
        ({"redcap_token": "two words"}, "redcap_token"),
    ],
)
def test_a_bad_url_or_token_makes_no_study(unconnected, pi, api_as, wrong, field):
    refused = api_as(pi).post("/api/v1/studies/", credentials(unconnected, name="Live", **wrong))
    assert (refused.status_code, refused.json()["field"], Study.objects.count()) == (400, field, 0)


def test_the_token_is_nowhere_in_the_database_a_page_or_a_reply(unconnected, study, api, pi, browser_as, capsys):
    address, browser = f"/studies/{study.pk}/connection/", browser_as(pi)
    replies = [
        browser.post(address, credentials(unconnected, test="1")),
        browser.post(address, credentials(unconnected, server_time_zone="Nowhere")),
        browser.post(address, credentials(unconnected, redcap_url=f"{unconnected.url}?token=x")),
        browser.post(address, credentials(unconnected), follow=True),
        put(api, credentials(unconnected)),
    ]
    api.run_jobs()
    replies += [browser.get(address), api.get(), api.get("connection/"), api.get("audit/")]
    call_command("dumpdata")
    dump = capsys.readouterr().out
    assert connection_of(study).encrypted_token in dump
    assert connection_of(study).encrypted_token not in api.get("audit/").text
    assert all(unconnected.token not in text for text in [dump, *(reply.text for reply in replies)])


def test_testing_says_what_the_token_sees_and_stores_nothing(unconnected, study, api):
    unconnected.rights = "no identifiers"
    answer = api.post("connection/test/", credentials(unconnected)).json()
    assert (answer["project_title"], answer["counts"]) == ("Sandbox project", {"fields": 6, "events": 0, "subjects": 3})
    assert "1 (name)" in answer["notes"][0]
    assert (connection_of(study), source_of(study), api.get("connection/").status_code) == (None, None, 404)


def test_saving_on_the_page_syncs_and_checks(unconnected, study, pi, browser_as, api, page):
    browser_as(pi).post(f"/studies/{study.pk}/connection/", credentials(unconnected))
    api.run_jobs()
    assert sorted(api.findings("field", "check")) == [("age", "range"), ("onset", "type")]
    assert "Sandbox project" in page("connection/")


def test_sync_reads_everything_again(sandbox, api):
    sandbox.project.delete("007", "", "events", 2)
    assert api.post("connection/sync/").status_code == 202
    api.run_jobs()
    assert [change["row"] for change in api.get("history/", subject="007", field="onset").json()["results"]] == [
        "removed"
    ]


def test_a_token_that_fails_never_replaces_one_that_works(sandbox, study, api, pi, browser_as):
    wrong = credentials(sandbox, redcap_token="0" * 32)
    assert put(api, wrong).status_code == 502
    assert "does not accept the token" in browser_as(pi).post(f"/studies/{study.pk}/connection/", wrong).text
    assert pull(study).whole


def test_the_stored_token_is_never_sent_to_another_address(sandbox, redcap, api):
    other = redcap(small_project())
    for refused in (put(api, {"redcap_url": other.url}), api.post("connection/test/", {"redcap_url": other.url})):
        assert (refused.status_code, refused.json()["field"]) == (400, "redcap_token")
    assert other.requests == []
    kept = put(api, {"redcap_url": sandbox.url, "server_time_zone": "Asia/Shanghai"})
    assert (kept.status_code, kept.json()["server_time_zone"]) == (200, "Asia/Shanghai")


def test_another_project_needs_a_disconnection_first(sandbox, study, api):
    sandbox.project_id = 18
    assert "disconnect first" in put(api, credentials(sandbox)).json()["detail"]
    assert api.client.delete(api.root + "connection/").status_code == 204
    assert (connection_of(study), source_of(study).counts["subjects"]) == (None, 3)
    assert put(api, credentials(sandbox)).json()["project_id"] == 18


def test_a_token_saved_under_another_secret_key_is_asked_for_again(sandbox, study, settings):
    settings.SECRET_KEY = "another"
    with pytest.raises(PullError, match="Enter it again"):
        pull(study)


@pytest.mark.parametrize("role", ["coordinator", "viewer"])
def test_only_those_who_may_import_can_reach_redcap(sandbox, api_for, role):
    api = api_for(role)
    refused = [put(api, credentials(sandbox)), api.client.delete(api.root + "connection/")]
    refused += [api.post("connection/test/", credentials(sandbox)), api.post("connection/sync/")]
    assert ({reply.status_code for reply in refused}, sandbox.requests) == ({403}, [])


def test_the_allowed_hosts_hold_for_new_connections_and_for_old(sandbox, study, api, make_user, browser_as):
    administrator = browser_as(make_user("root", administrator=True))
    limits = {"allowed_hosts": "redcap.example.org", "requests_per_minute": 6000}
    assert "Not allowed" in administrator.post("/settings/redcap/", limits, follow=True).text
    refused = [put(api, credentials(sandbox)), api.post("connection/test/", credentials(sandbox))]
    refused.append(api.client.post("/api/v1/studies/", credentials(sandbox, name="Live")))
    assert {(reply.status_code, reply.json()["field"]) for reply in refused} == {(400, "redcap_url")}
    with pytest.raises(PullError, match="not among the REDCap hosts"):
        pull(study)
    assert sandbox.requests == []
    administrator.post("/settings/redcap/", limits | {"allowed_hosts": "127.0.0.1"})
    assert pull(study).whole


def test_only_an_administrator_sets_the_limits(pi, make_user, api_as, browser_as):
    route, limits = "/api/v1/settings/redcap/", {"allowed_hosts": ["*.Example.org"], "requests_per_minute": 60}
    refused = [api_as(pi).put(route, limits), api_as(pi).get(route), browser_as(pi).get("/settings/redcap/")]
    assert {reply.status_code for reply in refused} == {403}
    administrator = api_as(make_user("root", administrator=True))
    assert administrator.get(route).json() == {"allowed_hosts": [], "requests_per_minute": 300}
    administrator.put(route, limits)
    assert administrator.get(route).json() == {"allowed_hosts": ["*.example.org"], "requests_per_minute": 60}
