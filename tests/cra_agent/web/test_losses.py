"""Uploads that would take data away."""

import pytest

from cra_agent.models import Record
from tests.cra_agent.web.conftest import DICTIONARY, HEADER, as_files, records

OTHER_PROJECT = {
    "dictionary": HEADER + "pid,visit,,text,Number,,,,,,,,,,,,,\nsex,visit,,text,Sex,,,,,,,,,,,,,\n",
    "records": "pid,sex\n1,f\n2,m\n",
}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"records": records()}, "Subjects that the new records lack: 2 of 2 (1, 2)"),
        ({"records": records("2,41,,")}, "Subjects that the new records lack: 1 of 2 (1)"),
        ({"records": records("1,,,", "2,,,")}, "missing or empty in the new records: 2"),
        ({"records": "record_id,age,phone\n1,40,\n2,41,\n"}, "Columns that the new records lack: 1 (pulse)"),
        (OTHER_PROJECT, "Variables that the new dictionary lacks: 4 of 4"),
        ({"dictionary": OTHER_PROJECT["dictionary"]}, "Variables that the new dictionary lacks: 4 of 4"),
    ],
    ids=range(6),
)
def test_the_page_asks_and_the_api_warns(api, browser_as, pi, study, page, files, words):
    api.check("1,40,,70", "2,41,,70")
    before = list(Record.objects.values()), api.get("variables/").json()
    assert words in browser_as(pi).post(f"/studies/{study.pk}/data/", as_files(**files)).text
    assert (list(Record.objects.values()), api.get("variables/").json()) == before

    stored = api.upload(**files)
    assert stored.status_code == 201
    assert words in " ".join(stored.json()["warnings"])
    assert words in page("data/")
    assert words in page("audit/")
    assert api.check()["state"] == "done"


def test_a_lost_instance_event_or_designation_is_named(api):
    head = "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,age,phone,pulse\n"
    rows = ["1,a_arm_1,,,40,,\n", "1,a_arm_1,vitals,1,,,70\n", "1,a_arm_1,vitals,2,,,71\n"]
    events = "event_name,arm_num,unique_event_name\nA,1,a_arm_1\n"
    forms = "arm_num,unique_event_name,form\n1,a_arm_1,intake\n1,a_arm_1,vitals\n"
    api.upload(
        dictionary=DICTIONARY,
        records=head + "".join(rows),
        events=events + "B,1,b_arm_1\n",
        designations=forms + "1,b_arm_1,vitals\n",
    )
    assert api.upload(records=head + "".join(rows[:2]), events=events, designations=forms).json()["warnings"] == [
        "Events that the new files lack: 1 (b_arm_1).",
        "Forms taken off an event: 1 (b_arm_1/vitals).",
        "Rows that are missing or empty in the new records: 1 (of subjects 1).",
    ]


def test_corrections_and_additions_lose_nothing(api):
    assert api.upload(dictionary=DICTIONARY, records=records("1,212,,70", "1,212,,70")).json()["warnings"] == []
    assert api.upload(records=records("1,,,70", "2,40,,")).json()["warnings"] == []


def test_consent_holds_only_for_what_was_shown(api, browser_as, pi, study):
    api.check("1,40,,", "2,40,,", "3,40,,")

    def send(*rows, consent=""):
        return browser_as(pi).post(
            f"/studies/{study.pk}/data/", as_files(records=records(*rows)) | {"consent": consent}
        )

    consent = send("1,40,,", "2,40,,").context["consent"]
    assert (send("1,40,,", consent=consent).status_code, Record.objects.count()) == (200, 3)
    assert (send("1,40,,", "2,40,,", consent=consent).status_code, Record.objects.count()) == (302, 2)
