from datetime import timedelta

import pytest
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cra_agent.actions.connection import ask_for_full_pass, disconnect
from cra_agent.actions.studies import create_study
from cra_agent.pulling import Pulled, PullError, pull
from cra_agent.selectors.connection import connection_of
from cra_agent.selectors.data import rows_of, source_of, stored_rows, stored_subjects
from tests.cra_agent.connection.conftest import RECORDS, all_that_is_stored, many_subjects
from tests.cra_agent.web.conftest import DICTIONARY, records


def fetched(sandbox):
    return [form.records for form in sandbox.requests if form.records]


def value(study, subject, column):
    return rows_of(source_of(study), [subject])[column][0]


def test_the_first_pull_syncs_the_whole_project(sandbox, study):
    source, connection = source_of(study), connection_of(study)
    assert source.counts == {"fields": 6, "forms": 2, "subjects": 3, "rows": 5}
    assert (source.design.repeats, source.design.missing_codes) == ((("", "events"),), ("UNK",))
    assert source.design.form_labels == {"intake": "Intake", "events": "Events"}
    assert (connection.project_id, connection.redcap_version, connection.notes) == (17, "15.5.2", [])
    assert connection.sites == {"north": "North", "south": "South"}
    assert stored_subjects(study) == {"007", "7", "S-1"}


def test_subjects_come_a_hundred_at_a_time(redcap, study):
    sandbox, steps = redcap(many_subjects(250)), []
    sandbox.connect(study)
    pull(study, progress=lambda *step: steps.append(step))
    assert list(map(len, fetched(sandbox))) == [100, 100, 50]
    assert steps == [(100, 250), (200, 250), (250, 250)]


def test_a_later_pull_reads_only_what_changed(sandbox, study):
    sandbox.project.save("S-1", age=41)
    sandbox.project.save("S-2", age=50)
    assert pull(study) == Pulled(whole=True, full=False, changed={"S-1", "S-2"})
    assert fetched(sandbox) == [["S-1", "S-2"]]
    assert (value(study, "S-1", "age"), source_of(study).counts["subjects"]) == ("41", 4)


def test_a_pull_that_finds_nothing_new_only_makes_the_data_younger(sandbox, study):
    before = source_of(study)
    assert pull(study, full=True).changed == set()
    assert source_of(study).revision == before.revision
    assert source_of(study).data_at > before.data_at


@pytest.mark.parametrize("zone", ["Pacific/Pago_Pago", "UTC", "Asia/Shanghai", "Pacific/Kiritimati"])
@pytest.mark.parametrize("is_known", [True, False])
def test_no_change_is_missed_in_any_time_zone(unconnected, study, zone, is_known):
    unconnected.time_zone = zone
    unconnected.connect(study, server_time_zone=zone if is_known else "")
    unconnected.project.saved_at["007"] = timezone.now() - timedelta(hours=3)
    pull(study)
    unconnected.project.save("S-1", age=41)
    assert pull(study) == Pulled(whole=True, full=False, changed={"S-1"})
    assert fetched(unconnected)[-1] == (["S-1"] if is_known else ["007", "S-1"])


def test_deleted_and_renamed_subjects_are_noticed(sandbox, study, api):
    sandbox.project.delete("7")
    sandbox.project.rename("007", "008")
    assert pull(study).changed == {"7", "007", "008"}
    assert stored_subjects(study) == {"008", "S-1"}
    [change] = api.get("changes/").json()["results"]
    assert (change["deleted"], change["renamed"]) == (["7"], {"007": "008"})


def test_the_periodic_full_pass_finds_what_no_date_range_shows(sandbox, study, monkeypatch):
    sandbox.project.saved_at["7"] = timezone.now()
    sandbox.project.delete("007", "", "events", 2)
    assert pull(study).changed == set()
    tomorrow = timezone.now() + timedelta(hours=23)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert pull(study) == Pulled(whole=True, full=True, changed={"007"})
    assert source_of(study).counts["rows"] == 4


def test_one_subject_takes_one_request_and_leaves_the_age_of_the_data(sandbox, study):
    age = source_of(study).data_at
    sandbox.project.save("7", age=18)
    sandbox.project.save("S-1", age=41)
    assert pull(study, subjects=["7"]) == Pulled(whole=False, full=False, changed={"7"})
    assert (len(sandbox.requests), value(study, "S-1", "age"), source_of(study).data_at) == (1, "40", age)


def test_one_subject_touches_only_its_own_rows(sandbox, study):
    sandbox.project.save("7", age=18)
    with CaptureQueriesContext(database) as queries:
        pull(study, subjects=["7"])
    reads = [query["sql"] for query in queries if 'FROM "cra_agent_record"' in query["sql"]]
    assert reads
    assert all('"subject" IN (' in sql or '"id" IN (' in sql for sql in reads)


def test_an_id_that_nobody_has_changes_nothing(sandbox, study):
    before = all_that_is_stored()
    assert pull(study, subjects=["nobody", "", "x" * 101, "a\0b"]).changed == set()
    assert (fetched(sandbox), all_that_is_stored()) == ([["nobody"]], before)


def test_a_named_subject_that_is_gone_is_looked_for_in_the_whole_project(sandbox, study):
    sandbox.project.rename("7", "8")
    assert pull(study, subjects=["7"]) == Pulled(whole=True, full=False, changed={"7", "8"})


def test_a_new_column_in_one_subject_syncs_the_dictionary(sandbox, study):
    sandbox.project.define("grade")
    sandbox.project.save("7", grade=3)
    assert pull(study, subjects=["7"]).full
    assert value(study, "7", "grade") == "3"


def test_a_missing_code_that_first_appears_on_a_checkbox_is_no_new_dictionary(sandbox, study):
    sandbox.project.columns.append("signs___unk")
    sandbox.project.save("7", signs___unk=1)
    assert not pull(study, subjects=["7"]).whole
    assert value(study, "7", "signs___unk") == "1"


def test_a_pull_undoes_an_upload(sandbox, study, api):
    before = stored_rows(study)[1]
    assert api.upload(records=RECORDS.replace("212", "21")).status_code == 201
    assert pull(study, subjects=["7"]).full
    assert stored_rows(study)[1] == before


def test_an_upload_during_a_pull_makes_it_read_again(sandbox, study, api):
    uploads = iter([lambda: api.upload(dictionary=DICTIONARY, records=records("1,30,,60"))])
    pull(study, progress=lambda *step: next(uploads, str)())
    assert stored_subjects(study) == {"007", "7", "S-1"}
    assert source_of(study).counts == {"fields": 6, "forms": 2, "subjects": 3, "rows": 5}


def test_a_pull_stores_nothing_once_the_study_is_disconnected(sandbox, study, pi):
    sandbox.project.save("7", age=18)
    with pytest.raises(PullError, match="not connected"):
        pull(study, progress=lambda *step: disconnect(study, by=pi))
    assert value(study, "7", "age") == "17"


def test_an_emptied_project_is_accepted_only_when_a_person_asks(sandbox, study, pi):
    sandbox.project.records.clear()
    with pytest.raises(PullError, match="no subjects at all"):
        pull(study, full=True)
    ask_for_full_pass(study, by=pi)
    pull(study)
    assert source_of(study).counts["subjects"] == 0
    sandbox.project.save("1", age=30)
    pull(study, subjects=["1"])
    assert value(study, "1", "age") == "30"


def test_values_are_stored_as_they_were_typed(sandbox, study):
    sandbox.project.save("7", name=' 张三 "San"\r\n\\ \0😀\ud800 ', age="1.50")
    pull(study)
    assert (value(study, "7", "name"), value(study, "7", "age")) == ('张三 "San"\r\n\\ 😀?', "1.50")


SUBJECTS = st.sampled_from(["007", "7", "S-1", "S-2"])
STEPS = st.tuples(st.sampled_from(["save", "repeat", "delete", "rename", "pull", "trigger"]), SUBJECTS, SUBJECTS)


@settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(STEPS, min_size=4, max_size=10))
def test_after_any_edits_an_incremental_pull_leaves_what_a_first_pull_would(sandbox, study, pi, steps):
    project = sandbox.project
    for number, (step, subject, other) in enumerate(steps, 1):
        if step in ("save", "repeat"):
            project.save(subject, **({"age": number} if step == "save" else {"form": "events", "instance": number}))
        elif step == "delete" and subject in project.records and len(project.records) > 1:
            project.delete(subject)
        elif step == "rename" and subject in project.records and other not in project.records:
            project.rename(subject, other)
            project.saved_at[other] = timezone.now()
        elif step in ("pull", "trigger"):
            pull(study, subjects=[subject] if step == "trigger" else None)
    assert not pull(study).full
    fresh = create_study(by=pi, name="Fresh")
    sandbox.connect(fresh)
    pull(fresh)
    assert (stored_rows(study)[1], source_of(study).counts) == (stored_rows(fresh)[1], source_of(fresh).counts)
