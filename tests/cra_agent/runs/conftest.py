from functools import cache
from urllib.parse import urlencode

import pytest

from cra_agent.redcap.formats.files import File
from tests.cra_agent.web.conftest import DICTIONARY, api, api_for, page, records, study

__all__ = ["api", "api_for", "page", "study"]

FORM = "application/x-www-form-urlencoded"


def project_files(*rows):
    texts = {"dictionary": DICTIONARY, "records": records(*rows)}
    return {kind: File(f"{kind}.csv", text.encode()) for kind, text in texts.items()}


@pytest.fixture
def sandbox(redcap, study, api):
    """Connected and checked once. Subject 2 has a finding."""
    served = redcap(project_files("1,30,,70", "2,212,,70", "3,40,,70"))
    served.connect(study)
    assert api.check()["state"] == "done"
    served.requests.clear()
    return served


@pytest.fixture
def trigger(api, client):
    address = cache(lambda: api.get().json()["trigger_url"])

    def post(subject, **more):
        return client.post(address(), urlencode({"record": subject, **more}), content_type=FORM)

    return post


@pytest.fixture
def pauses(monkeypatch):
    """The seconds for which each triggered run would have waited."""
    waited = []
    monkeypatch.setattr("cra_agent.qc.sleep", waited.append)
    return waited
