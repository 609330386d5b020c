import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator

from core import live
from core.actions.accounts import create_token
from core.models import User
from core.project.asgi import application
from cra_agent.actions.setup import save_setup
from cra_agent.actions.studies import create_study
from cra_agent.engine.setup import Setup
from tests.cra_agent.web.conftest import ADULT, StudyApi
from tests.cra_agent.web.limited import DICTIONARY, NORTH, RULES, SOUTH, UNASSIGNED, fill, limit, records

pytestmark = pytest.mark.django_db


@pytest.fixture
def limited(study, api, api_for, pi, run_jobs):
    fill(api, *NORTH, *SOUTH, *UNASSIGNED)

    def member(role, **limits):
        client = api_for(role)
        limit(study, pi, User.objects.get(username=role), **limits)
        run_jobs()
        return client

    return member


def figures(api):
    run = api.get("runs/").json()["results"][0]
    return api.get().json()["health"], run["counts"], run["unevaluated"], api.findings("subject", "field", "check")


def put(api, route, **body):
    return api.client.put(api.root + route, body)


def test_a_member_with_no_limits_sees_everything(limited, api):
    assert figures(limited("viewer")) == figures(api)


def test_a_site_sees_what_it_would_in_a_study_of_its_own(limited, api, pi, api_as, run_jobs, browser_as, study):
    north, alone = limited("viewer", sites=["north"]), StudyApi(api_as(pi), create_study(by=pi, name="N"), run_jobs)
    fill(alone, *NORTH)
    assert figures(north) == figures(alone) != figures(api)
    assert "Subjects: 2." in browser_as(User.objects.get(username="viewer")).get(f"/studies/{study.pk}/findings/").text


def test_the_blinded_see_what_they_would_without_the_blinded_fields(limited, pi, api_as, run_jobs):
    blinded, plain = limited("viewer", blinded=True), StudyApi(api_as(pi), create_study(by=pi, name="P"), run_jobs)
    cut = "\n".join(line.rsplit(",", 4)[0] for line in records(*NORTH, *SOUTH, *UNASSIGNED).splitlines())
    plain.upload(dictionary="\n".join(DICTIONARY.splitlines()[:6]), records=cut)
    plain.post("rules/", ADULT)
    plain.check()
    assert figures(blinded) == figures(plain)
    assert blinded.get("blinding/").json()["withheld"] == ["allocation_complete", "arm", "doubled", "kit", "level"]


def test_until_a_run_has_counted_for_a_member_they_get_no_counts(limited, api_for, study, pi, browser_as):
    viewer, user = api_for("viewer"), User.objects.get(username="viewer")
    limit(study, pi, user, sites=["north"])
    assert viewer.get().json()["health"] is None
    assert [(run["counts"], run["unevaluated"]) for run in viewer.get("runs/").json()["results"]] == [({}, None)] * 2
    assert "not been counted yet" in browser_as(user).get(f"/studies/{study.pk}/findings/").text


def test_a_hidden_finding_does_not_exist(limited, api):
    manager = limited("data_manager", blinded=True, sites=["north"])
    assert manager.findings("subject", "check") == [("N-01", "adult")]
    for (hidden,) in {*api.findings("id")} - {*manager.findings("id")}:
        assert manager.get(f"findings/{hidden}/").status_code == 404
        assert manager.post(f"findings/{hidden}/waive/", {"reason": "x"}).status_code == 404


def test_a_finding_stays_hidden_after_its_rule_stops_reading_the_blinded_field(limited, api):
    blinded = limited("viewer", blinded=True)
    api.post("rules/", RULES[1] | {"when": "", "require": "[dose] > 0"})
    api.check()
    assert api.findings(check=RULES[1]["id"]) != blinded.findings(check=RULES[1]["id"]) == []


def test_a_template_that_reads_a_blinded_field_through_the_set_up_is_hidden(limited, api, study, pi):
    blinded = limited("viewer", blinded=True)
    api.post("rules/", {"id": "criterion", "template": "eligibility_logic", "field": "age", "require": "[age] > 17"})
    assert [rule["id"] for rule in blinded.get("rules/").json()["results"]] == ["adult", "criterion"]
    save_setup(study, by=pi, setup=Setup(enrolled={"field": "arm", "codes": ["1"]}))
    assert [rule["id"] for rule in blinded.get("rules/").json()["results"]] == ["adult"]


def test_a_limited_member_cannot_act_on_what_they_do_not_see(limited, study, pi):
    manager = limited("data_manager", blinded=True)
    assert manager.upload(records=records(*NORTH)).status_code == 403
    for rule, status in [({"require": "[level] > 1"}, 403), ({"id": RULES[1]["id"]}, 403), ({}, 201)]:
        assert manager.post("rules/", ADULT | rule).status_code == status
    assert put(manager, "blinding/", fields=[], reason="Curious").status_code == 403
    limit(study, pi, User.objects.get(username="data_manager"), blinded=True, sites=["north"])
    assert manager.post("rules/", ADULT).status_code == 403


def test_unblinding_needs_a_reason_and_is_recorded(limited, api, study):
    viewer = limited("viewer", blinded=True)
    route = f"members/{study.memberships.get(role='viewer').pk}/limits/"
    assert put(api, route, blinded=False, sites=[]).status_code == 400
    assert put(api, "blinding/", fields=["arm"]).status_code == 400
    assert put(api, route, blinded=False, sites=[], reason="SAE of N-01").json() == {"blinded": False, "sites": []}
    entry = api.get("audit/").json()["results"][0]
    assert (entry["before"]["blinded"], entry["after"]["blinded"], entry["reason"]) == (True, False, "SAE of N-01")
    assert viewer.findings() == api.findings()


def test_limits_that_make_no_sense_are_refused(limited, api, study):
    limited("viewer", sites=["north"])
    viewer, own = (f"members/{study.memberships.get(role=role).pk}/limits/" for role in ("viewer", "pi"))
    assert "nowhere" in put(api, viewer, blinded=False, sites=["nowhere"]).text
    assert put(api, own, blinded=False, sites=["north"]).status_code == 400
    assert api.post("members/", {"username": "viewer", "role": "pi"}).status_code == 400
    for name in ("record_id", "nothing"):
        assert name in put(api, "blinding/", fields=["arm", "kit", name]).json()["detail"]


def test_the_access_page_sets_and_lifts_limits(limited, study, pi, browser_as):
    viewer, browser, page = limited("viewer"), browser_as(pi), f"/studies/{study.pk}/access/"
    browser.post(page, {"field": "age"})
    browser.post(f"{page}members/{study.memberships.get(role='viewer').pk}/", {"blinded": "on", "sites": ["north"]})
    assert viewer.findings() == []
    unblind = f"{page}variables/{study.blinded_fields.get(name='age').pk}/"
    assert "Give the reason" in browser.post(unblind).text
    assert "level, doubled" in browser.post(unblind, {"reason": "Marked in error"}, follow=True).text
    assert viewer.findings("subject", "check") == [("N-01", "adult")]


@pytest.mark.django_db(transaction=True)
def test_a_socket_says_only_that_something_happened(study, pi):
    header = (b"authorization", f"Token {create_token(by=pi, user=pi)}".encode())

    async def listen():
        socket = WebsocketCommunicator(application, f"/ws/studies/{study.pk}/", [header])
        await socket.connect(30)
        await sync_to_async(live.publish)(study.pk, {"type": "run", "id": 1, "state": "done", "subject": "CANARY"})
        frame = await socket.receive_json_from(30)
        await socket.disconnect()
        return frame

    assert async_to_sync(listen)() == {"type": "run", "id": 1, "state": "done"}
