import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cra_agent.actions.studies import create_study
from protocol_agent.actions.protocols import create_protocol


class Shelf:
    """The documents of one study, one protocol or the library, through the API."""

    def __init__(self, api, prefix, run_jobs, workspace=None):
        self.api, self.run_jobs, self.workspace = api, run_jobs, workspace
        self.route = f"/api/v1/{prefix}/"
        self.page = f"/{prefix}/documents/" if workspace else f"/{prefix}/"

    def upload(self, name, content, **options):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return self.api.post(f"{self.route}documents/", {"file": file, **options}, format="multipart")

    def add(self, name, content, **options):
        response = self.upload(name, content, **options)
        assert response.status_code == 202, response.content
        self.run_jobs()
        return self.document(response.json()["id"])

    def document(self, pk):
        return self.api.get(f"{self.route}documents/{pk}/").json()

    def search(self, query, **options):
        response = self.api.get(f"{self.route}search/", {"q": query, **options})
        assert response.status_code == 200, response.content
        return response.json()

    def titles(self, query, **options):
        return [hit["document"] for hit in self.search(query, **options)["hits"]]


@pytest.fixture
def study(api_as, pi, run_jobs):
    made = create_study(by=pi, name="Gout")
    return Shelf(api_as(pi), f"studies/{made.pk}", run_jobs, made)


@pytest.fixture
def protocol(api_as, pi, run_jobs):
    made = create_protocol(by=pi, name="Drug X", language="en")
    return Shelf(api_as(pi), f"protocols/{made.pk}", run_jobs, made)


@pytest.fixture
def administrator(make_user):
    return make_user("admin", administrator=True)


@pytest.fixture
def library(api_as, administrator, run_jobs):
    return Shelf(api_as(administrator), "library", run_jobs)
