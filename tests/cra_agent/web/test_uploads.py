import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import AuditEvent
from cra_agent import cli
from cra_agent.models import Record
from tests.cra_agent.web.conftest import DICTIONARY, HEADER, as_files, records

PROJECTS = [
    "classic-trial",
    "comma-decimals",
    "covican",
    "isaric-hantavirus",
    "large-branching",
    "longitudinal-two-arms",
    "repeating-events",
    "repeating-forms",
    "validation-types",
]


@pytest.mark.parametrize("project", PROJECTS)
def test_a_stored_real_project_gives_what_the_command_prints(api, test_data, capsys, project):
    paths = {path.stem: path for path in (test_data / "corpus" / project).iterdir()}
    if "project" in paths:
        paths = {"project": paths["project"]}
    arguments = [str(paths[kind]) for kind in ("project", "dictionary", "records") if kind in paths]
    arguments += [f"--{kind}={paths[kind]}" for kind in ("events", "designations") if kind in paths]
    cli.main([*arguments, "--format=json"])
    printed = json.loads(capsys.readouterr().out)

    stored = api.upload({kind: SimpleUploadedFile(path.name, path.read_bytes()) for kind, path in paths.items()})
    assert stored.json()["study"] == printed["study"]
    assert api.check()["unevaluated"] == printed["unevaluated"]
    keys = list(printed["findings"][0]) if printed["findings"] else ["id"]
    expected = [tuple(finding.values()) for finding in printed["findings"]]
    assert sorted(api.findings(*keys, page_size=1000), key=str) == sorted(expected, key=str)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"records": b"record_id,age\n1,\xff\xfe\n"}, "records.csv"),
        ({"records": b""}, "empty"),
        ({"records": DICTIONARY}, "dictionary"),
        ({"records": records("9" * 5000 + ",40,,")}, "records.csv"),
        (
            {
                "records": "record_id,redcap_repeat_instrument,redcap_repeat_instance,pulse\n1,vitals,"
                + "9" * 30
                + ",70"
            },
            "records.csv",
        ),
        ({}, "at least one file"),
    ],
    ids=range(6),
)
def test_a_bad_upload_names_its_cause_and_changes_nothing(api, files, cause):
    api.check("1,212,,")
    before = list(Record.objects.values()), AuditEvent.objects.count()
    response = api.upload(**files)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert (list(Record.objects.values()), AuditEvent.objects.count()) == before


def test_a_misspelt_or_repeated_part_is_refused_by_name(api):
    misspelt = api.upload(dictionary=DICTIONARY, recods=records("1,40,,"))
    assert (misspelt.status_code, misspelt.json()["field"]) == (400, "recods")
    assert "“recods”" in misspelt.json()["detail"]
    assert api.upload({"encodng": "gb18030"}, dictionary=DICTIONARY).json()["field"] == "encodng"
    twice = [as_files(records=records(row))["records"] for row in ("1,40,,", "2,40,,")]
    assert api.upload({"records": twice}, dictionary=DICTIONARY).json()["field"] == "records"
    assert api.get("variables/").json()["count"] == 0


def test_what_is_not_uploaded_again_is_kept(api):
    api.upload({"missing_codes": "UNK, NASK"}, dictionary=DICTIONARY)
    api.upload(records=records("1,UNK,,", "2,105,,"))
    assert api.upload(dictionary=DICTIONARY.replace("0,110", "0,100")).json()["study"]["subjects"] == 2
    api.check()
    assert api.findings("subject", "check") == [("2", "range")]


def test_the_audit_entry_counts_what_an_upload_changed(api):
    api.check("1,40,,", "2,40,,", "3,40,,")
    api.check("1,40,,", "2,41,,", "4,40,,", "5,40,,")
    after = AuditEvent.objects.filter(action="data.import").latest("pk").after
    assert (after["rows_added"], after["rows_changed"], after["rows_removed"]) == (2, 1, 1)


def test_another_encoding_is_read_when_it_is_named(api):
    chinese = DICTIONARY.replace("Pulse", "脉搏").encode("gb18030")
    assert "encoding" in api.upload(dictionary=chinese).json()["detail"]
    api.upload({"encoding": "gb18030"}, dictionary=chinese)
    assert [found["name"] for found in api.get("variables/", search="脉").json()["results"]] == ["pulse"]


@pytest.mark.parametrize(("role", "status"), [("viewer", 403), ("coordinator", 403), ("data_manager", 201)])
def test_roles_gate_uploads(api_for, role, status):
    assert api_for(role).upload(dictionary=DICTIONARY).status_code == status


def test_the_page_checks_what_it_uploads(browser_as, pi, study, run_jobs):
    browser = browser_as(pi)
    files = as_files(dictionary=DICTIONARY, records=records("<i>1</i>,212,,"))
    assert "waiting to start" in browser.post(f"/studies/{study.pk}/data/", files, follow=True).text
    run_jobs()
    status = browser.get(f"/studies/{study.pk}/run/status/?shown=", headers={"HX-Request": "true"})
    assert status.headers["HX-Refresh"] == "true"
    page = browser.get(f"/studies/{study.pk}/findings/").text
    assert "&lt;i&gt;1&lt;/i&gt;" in page
    assert "Age &lt;years&gt;" in page
    assert "<i>1" not in page


def test_results_are_marked_when_newer_data_is_unchecked(api, browser_as, pi, study):
    api.check("1,40,,")
    assert "have changed since" not in browser_as(pi).get(f"/studies/{study.pk}/findings/").text
    api.upload(records=records("1,212,,"))
    assert "have changed since" in browser_as(pi).get(f"/studies/{study.pk}/findings/").text


def test_the_variable_list_is_searched_and_filtered_by_form(api, browser_as, pi, study):
    api.upload(dictionary=DICTIONARY + "note,vitals,,notes,Remark,,,,,,,,,,,,,\n")

    def names(**query):
        return [field.name for field in browser_as(pi).get(f"/studies/{study.pk}/variables/", query).context["page"]]

    assert names(form="vitals") == ["pulse", "note"]
    assert names(search="AGE") == ["age", "pulse"]
    assert names(search="age", form="intake") == ["age"]


def test_a_project_with_only_a_record_id_is_stored(api):
    api.upload(dictionary=HEADER + "record_id,intake,,text,Number,,,,,,,,,,,,,\n", records="record_id\n1\n1\n")
    api.check()
    assert api.findings("check") == [("duplicate",)]
