import pytest

from core.models import User
from cra_agent.redcap.formats.files import File
from tests.cra_agent.web.limited import DICTIONARY, NORTH, SOUTH, limit, records

pytestmark = pytest.mark.django_db


@pytest.fixture
def sandbox(redcap, study, api):
    texts = {"dictionary": DICTIONARY, "records": records(*NORTH, *SOUTH)}
    served = redcap({kind: File(f"{kind}.csv", text.encode()) for kind, text in texts.items()})
    served.connect(study)
    api.check()
    return served


@pytest.fixture
def north(sandbox, study, pi, api_for, run_jobs):
    member = api_for("viewer")
    limit(study, pi, User.objects.get(username="viewer"), blinded=True, sites=["north"])
    run_jobs()
    return member


def last_run(api):
    return api.get("runs/").json()["results"][0]


@pytest.mark.parametrize(
    ("subject", "saved", "is_seen"),
    [
        ("N-02", {"age": "200"}, True),
        ("N-01", {"level": "5"}, False),
        ("CANARY-S1", {"age": "200"}, False),
        ("N-01", {"redcap_data_access_group": "canary_south"}, True),
    ],
)
def test_a_trigger_leaves_the_counts_that_a_full_run_would(
    north, sandbox, api, trigger, pauses, subject, saved, is_seen
):
    before = last_run(north)["counts"]
    sandbox.project.save(subject, **saved)
    trigger(subject)
    api.run_jobs()
    triggered = last_run(north)
    assert (triggered["subjects"], triggered["counts"] != before) == (1, is_seen)
    api.check()
    assert (triggered["counts"], triggered["unevaluated"]) == (
        last_run(north)["counts"],
        last_run(north)["unevaluated"],
    )


def test_why_a_pull_failed_is_not_told_since_it_can_quote_any_subject(north, sandbox, api, study, browser_as):
    sandbox.inject("sign_in_page")
    reason = api.check()["error"]
    assert last_run(north)["error"] == north.get("connection/").json()["problem"] != reason
    browser = browser_as(User.objects.get(username="viewer"))
    for page in ("findings/", "runs/", "run/status/?shown=999999", "connection/"):
        assert "A member who sees the whole study can read why." in browser.get(f"/studies/{study.pk}/{page}").text
