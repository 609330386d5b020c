import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cra_agent.actions.studies import create_study

HEADER = (
    "field_name,form_name,section_header,field_type,field_label,select_choices_or_calculations,field_note,"
    "text_validation_type_or_show_slider_number,text_validation_min,text_validation_max,identifier,branching_logic,"
    "required_field,custom_alignment,question_number,matrix_group_name,matrix_ranking,field_annotation\n"
)
DICTIONARY = (
    HEADER
    + "record_id,intake,,text,Study number,,,,,,,,,,,,,\n"
    + "age,intake,,text,<b>Age</b> &lt;years&gt;,,,integer,0,110,,,,,,,,\n"
    + "phone,intake,,text,Telephone,,,integer,,,y,,,,,,,\n"
    + "pulse,vitals,,text,Pulse,,,integer,30,200,,[age] > 1,,,,,,\n"
)
ADULT = {
    "id": "adult",
    "class": "inclusion_exclusion",
    "severity": "critical",
    "field": "age",
    "require": "[age] >= 18",
    "message": "The age is below 18.",
}


def records(*rows):
    return "\n".join(["record_id,age,phone,pulse", *rows]) + "\n"


def as_files(**texts):
    contents = {kind: text.encode() if isinstance(text, str) else text for kind, text in texts.items()}
    return {
        kind: SimpleUploadedFile(f"{kind}.{'yaml' if kind == 'rules' else 'csv'}", contents[kind]) for kind in texts
    }


class StudyApi:
    def __init__(self, client, study, run_jobs):
        self.client, self.root, self.run_jobs = client, f"/api/v1/studies/{study.pk}/", run_jobs

    def get(self, route="", **query):
        return self.client.get(self.root + route, query)

    def post(self, route, body=None):
        return self.client.post(self.root + route, body or {})

    def upload(self, options=None, **texts):
        return self.client.post(self.root + "imports/", as_files(**texts) | (options or {}), format="multipart")

    def check(self, *rows):
        """Uploads the rows, if any, runs the checks and returns the finished run."""
        if rows:
            assert self.upload(dictionary=DICTIONARY, records=records(*rows)).status_code == 201
        started = self.post("runs/")
        assert (started.status_code, started.json()["state"]) == (202, "queued")
        self.run_jobs()
        return self.get(f"runs/{started.json()['id']}/").json()

    def findings(self, *keys, **query):
        results = self.get("findings/", **query).json()["results"]
        return [tuple(finding[key] for key in keys) for finding in results] if keys else results


@pytest.fixture
def study(pi):
    return create_study(by=pi, name="Pulse study")


@pytest.fixture
def api(study, pi, api_as, run_jobs):
    return StudyApi(api_as(pi), study, run_jobs)


@pytest.fixture
def api_for(study, api_as, make_user, run_jobs):
    return lambda role: StudyApi(api_as(make_user(role, member_of=study, role=role)), study, run_jobs)


@pytest.fixture
def page(study, pi, browser_as):
    return lambda route: browser_as(pi).get(f"/studies/{study.pk}/{route}").text
