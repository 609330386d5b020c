"""PyCap is tested against real servers, so what it can do with the sandbox is evidence that the sandbox is faithful."""

import csv
import io
import json
from datetime import UTC, date, datetime, timedelta

import pytest
from redcap import Project as PyCap
from redcap import RedcapError

from cra_agent.demo.trial import MISSING_CODES, demo_files
from tests.cra_agent.test_corpus import EXPORTS
from tests.redcap_sandbox import files_in

TODAY = date(2026, 6, 1)


@pytest.fixture
def pycap(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda sandbox, token=None: PyCap(sandbox.url, token or sandbox.token)


@pytest.fixture
def demo(redcap):
    return redcap(demo_files(TODAY), MISSING_CODES)


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def as_text(rows):
    return [{name: str(value) for name, value in row.items()} for row in rows]


@pytest.mark.parametrize(("name", "extension"), EXPORTS)
def test_pycap_reads_the_corpus(redcap, pycap, test_data, name, extension):
    files, expected = files_in(test_data / "corpus" / name, extension), _expected(test_data, name)
    project = pycap(redcap(files))
    rows = project.export_records(export_data_access_groups=True, export_survey_fields=True)
    counts = len(project.field_names), len(project.forms), len({row[project.def_field] for row in rows}), len(rows)
    assert counts == tuple(expected[key] for key in ("fields", "forms", "subjects", "rows"))
    assert project.is_longitudinal == any("redcap_event_name" in row for row in rows)
    if "records" in files:
        original = table(files["records"].content.decode("utf-8-sig"))
        assert sorted(map(str, as_text(rows))) == sorted(map(str, original))


def _expected(test_data, name):
    return json.loads((test_data / "corpus/expected.json").read_text(encoding="utf-8"))[name]


def test_pycap_reads_the_design(demo, pycap):
    project, files = pycap(demo), demo_files(TODAY)
    assert str(project.export_version()) == "15.5.2"
    assert project.export_project_info()["missing_data_codes"].startswith("UNK, ")
    assert as_text(project.export_instrument_event_mappings()) == table(files["designations"].content.decode())
    events = [event["unique_event_name"] for event in table(files["events"].content.decode())]
    assert [event["unique_event_name"] for event in project.export_events()] == events
    assert project.export_arms() == [{"arm_num": 1, "name": "Arm 1"}]
    assert {form["instrument_name"] for form in project.export_instruments()} == set(project.forms)
    assert "demo_north" in [site["unique_group_name"] for site in project.export_dags()]
    assert "adverse_events" in [entry["form_name"] for entry in project.export_repeating_instruments_events()]


def test_pycap_filters_records(demo, pycap):
    project, event = pycap(demo), demo.project.events[0]["unique_event_name"]
    [row] = project.export_records(records=["01-001", "nobody"], events=[event], fields=["age"])
    assert list(row) == ["subject_id", "redcap_event_name", "redcap_repeat_instrument", "redcap_repeat_instance", "age"]
    assert table(project.export_records("csv", records=["01-002"])) == as_text(
        project.export_records(records=["01-002"])
    )
    since = datetime.now(UTC) - timedelta(hours=1)
    assert project.export_records(date_begin=since) == []
    demo.project.save("01-003", event, age=17)
    assert {row["subject_id"] for row in project.export_records(date_begin=since)} == {"01-003"}


def test_pycap_understands_the_refusals(demo, unconnected, pycap):
    with pytest.raises(RedcapError, match="permissions to use the API"):
        pycap(demo, "0" * 32).export_records()
    with pytest.raises(RedcapError, match="are not valid"):
        pycap(demo).export_records(fields=["nothing"])
    with pytest.raises(RedcapError, match="classic projects"):
        pycap(unconnected).export_events()
