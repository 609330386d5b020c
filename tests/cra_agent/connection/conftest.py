import pytest

from cra_agent.models import DataChange, Record, RowChange, Source
from cra_agent.pulling import pull
from cra_agent.redcap.formats.files import File
from tests.cra_agent.web.conftest import HEADER, api, api_for, page, study

__all__ = ["api", "api_for", "page", "study"]

DICTIONARY = (
    HEADER
    + "subject_id,intake,,text,Study number,,,,,,,,,,,,,\n"
    + "name,intake,,text,Name,,,,,,y,,,,,,,\n"
    + "age,intake,,text,Age,,,integer,0,110,,,,,,,,\n"
    + 'sex,intake,,radio,Sex,"1, Female | 2, Male",,,,,,,,,,,,\n'
    + 'signs,intake,,checkbox,Signs,"1, Fever | 2, Cough",,,,,,,,,,,,\n'
    + "onset,events,,text,Onset,,,date_ymd,,,,,y,,,,,\n"
)
RECORDS = """\
subject_id,redcap_repeat_instrument,redcap_repeat_instance,redcap_data_access_group,name,age,sex,signs___1,signs___2,onset
007,,,north,Zhang San,212,2,0,0,
007,events,1,north,,,,,,2026-02-30
007,events,2,north,,,,,,2026-03-01
7,,,north,Ann Lee,17,1,1,0,
S-1,,,south,Bo Chen,40,1,0,1,
"""


def small_project(dictionary=DICTIONARY, records=RECORDS):
    return {"dictionary": File("d.csv", dictionary.encode()), "records": File("r.csv", records.encode())}


def many_subjects(count):
    return small_project(records="subject_id,age\n" + "".join(f"{n},{n % 100}\n" for n in range(count)))


def all_that_is_stored():
    return [list(model.objects.order_by("pk").values()) for model in (Source, Record, DataChange, RowChange)]


def asks_for_records(form):
    return bool(form.records)


@pytest.fixture
def unconnected(redcap):
    return redcap(small_project(), ["UNK"])


@pytest.fixture
def sandbox(unconnected, study):
    """Connected to `study`, and pulled once."""
    unconnected.connect(study)
    pull(study)
    unconnected.requests.clear()
    return unconnected
