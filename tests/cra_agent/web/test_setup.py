import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import AuditEvent
from cra_agent.actions.sight import limit_member, set_blinded_fields
from cra_agent.engine.setup import PARTS, Setup, parse_setup
from cra_agent.selectors.setup import by_part, setup_of
from tests.cra_agent.web.trial import AGE, FILES, SETUP, form_of

HTMX = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def uploaded(api):
    assert api.upload(**FILES).status_code == 201


@pytest.fixture
def browser(browser_as, pi):
    return browser_as(pi)


@pytest.fixture
def address(study):
    return f"/studies/{study.pk}/setup/"


def put(api, setup):
    return api.client.put(api.root + "setup/", setup)


def test_saving_is_audited_and_starts_a_run_that_uses_it(api, run_jobs, page):
    api.post("rules/", AGE)
    api.check()
    assert api.findings() == []
    assert put(api, SETUP).json() == api.get("setup/").json() == parse_setup(SETUP).model_dump(mode="json")
    run_jobs()
    assert api.findings("subject", "check") == [("001", "adult")]
    put(api, SETUP)
    put(api, SETUP | {"enrolment_target": 60})
    [_, second] = AuditEvent.objects.filter(action="setup.save").order_by("pk")
    assert (second.before, second.after) == ({"enrolment_target": 40}, {"enrolment_target": 60})
    assert "Enrolment target" in page("audit/")


@pytest.mark.parametrize(
    ("setup", "cause"),
    [({"consent_date": "age"}, "does not hold a date"), ({"consent": "x"}, "no such key"), ([], "keys")],
)
def test_a_set_up_that_does_not_fit_is_refused(api, study, setup, cause):
    response = put(api, setup)
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert setup_of(study) == Setup()


def test_a_coordinator_may_read_it_and_not_change_it(api_for, browser_as, study, address):
    coordinator = api_for("coordinator")
    assert (coordinator.get("setup/").status_code, put(coordinator, SETUP).status_code) == (200, 403)
    browser = browser_as(study.memberships.get(role="coordinator").user)
    assert browser.post(address, form_of(browser.get(address))).status_code == 403


def test_the_page_has_every_part_and_saves_what_it_shows(api, browser, address, study):
    assert {path.split(".")[0] for path in by_part(Setup())} == set(Setup.model_fields)
    visit = SETUP["visits"][0] | {"forms": ["visit"], "label": "第4周", "day": 0, "screening": True}
    whole = SETUP | {"enrolled": {"field": "smoker", "codes": ["0", "1"]}, "grace_days": 0, "visits": [visit]}
    assert put(api, whole).status_code == 200
    shown = browser.get(address)
    assert [path for path in PARTS if f'name="{path}"' not in shown.text] == []
    assert browser.post(address, form_of(shown) | {"enrolment_target": "41"}).status_code == 302
    assert setup_of(study) == parse_setup(whole | {"enrolment_target": 41})


def test_guesses_count_only_once_accepted_and_saved(api, browser, address, study):
    assert api.get("setup/guesses/").json()["consent_date"] == "consent_date"
    empty = form_of(browser.get(address))
    assert empty["consent_date"] == [""]
    one = form_of(browser.post(address, empty | {"accept": "consent_date"}, headers=HTMX))
    assert (one["consent_date"], one["enrolment_date"]) == (["consent_date"], [""])
    rest = form_of(browser.post(address, one | {"consent_date": "visit_date", "accept": "all"}, headers=HTMX))
    assert setup_of(study) == Setup()
    browser.post(address, rest)
    assert (setup_of(study).consent_date, setup_of(study).enrolment_date) == ("visit_date", "enrolment_date")


def test_a_guessed_anchor_never_shifts_a_schedule_that_is_there(api, browser, address, study):
    assert api.get("setup/guesses/").json()["anchor_date"] == "enrolment_date"
    accepted = form_of(browser.post(address, form_of(browser.get(address)) | {"accept": "visits"}, headers=HTMX))
    assert accepted["anchor_date"] == ["enrolment_date"]
    put(api, SETUP)
    accepted = form_of(browser.post(address, form_of(browser.get(address)) | {"accept": "all"}, headers=HTMX))
    assert accepted["anchor_date"] == [""]


def test_a_blinded_member_cannot_make_what_is_due_follow_a_blinded_variable(api_for, study, pi):
    manager = api_for("data_manager")
    set_blinded_fields(study, by=pi, fields=["smoker"])
    limit_member(study, by=pi, member=study.memberships.get(role="data_manager"), blinded=True, sites=())
    assert put(manager, SETUP | {"withdrawn": {"field": "smoker", "codes": ["1"]}}).status_code == 403
    assert put(manager, SETUP).status_code == 200


def test_visits_are_added_and_removed_and_every_mistake_is_marked(api, browser, address, study):
    put(api, SETUP)
    two = form_of(browser.post(address, form_of(browser.get(address)) | {"add": "visit"}, headers=HTMX))
    two |= {"visits.1.event": "baseline_arm_1", "visits.1.date": "pulse", "birth_date": "dob"}
    refused = browser.post(address, two)
    assert "“pulse” does not hold a date" in refused.text
    assert "no field “dob”" in refused.text
    assert "whole number" in browser.post(address, two | {"visits.1.day": "soon"}).text
    mended = form_of(refused) | {"visits.1.date": "visit_date", "birth_date": "", "remove_visit": "0"}
    browser.post(address, form_of(browser.post(address, mended, headers=HTMX)))
    assert [visit.event for visit in setup_of(study).visits] == ["baseline_arm_1"]


def test_nobody_saves_over_a_colleague_unawares(api, browser, address, study):
    mine = form_of(browser.get(address)) | {"enrolment_target": "7"}
    put(api, SETUP)
    warned = browser.post(address, mine)
    assert ("Someone else saved" in warned.text, setup_of(study).enrolment_target) == (True, 40)
    browser.post(address, form_of(warned))
    assert setup_of(study).enrolment_target == 7


def test_its_file_loads_back_into_the_form(api, browser, address, study):
    put(api, SETUP)
    content = browser.get(address + "export.yaml").content
    put(api, {})
    loaded = browser.post(address, {"file": SimpleUploadedFile("setup.yaml", content)})
    assert setup_of(study) == Setup()
    browser.post(address, form_of(loaded))
    assert setup_of(study) == parse_setup(SETUP)
    assert "bad.yaml" in browser.post(address, {"file": SimpleUploadedFile("bad.yaml", b"consent_date: age")}).text
