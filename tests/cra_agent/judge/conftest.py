import json

import pytest

from llm.knowledge.actions import add_document
from llm.knowledge.readers.files import File
from tests.cra_agent.web.conftest import api, api_for, page, study
from tests.cra_agent.web.limited import DICTIONARY

__all__ = ["api", "api_for", "page", "study"]

SOFT = {
    "id": "treated",
    "template": "soft",
    "field": "note",
    "inputs": {"instruction": "The note says what treatment was given.", "fields": ["dose"]},
}
ADULTS = "(1) Aged 18 or over."
DOSE = "The dose must not exceed 20 mg a day."
NOTES = "Each note says what treatment was given."
PROTOCOL = f"""# Synthetic protocol

## Inclusion criteria

{ADULTS}

(2) Able to swallow tablets.

## Treatment

Tablets are taken with water. {DOSE} {NOTES}
"""


def notes(*texts):
    """A record for each, numbered from P-1."""
    rows = (f'P-{number},north,Ann Lee,30,10,"{text}",1' for number, text in enumerate(texts, 1))
    return "\n".join(["record_id,redcap_data_access_group,full_name,age,dose,note,arm", *rows]) + "\n"


def load(api, *texts):
    assert api.upload(dictionary=DICTIONARY, records=notes(*texts)).status_code == 201


def row_in(request):
    return json.loads(request.messages[1]["content"].splitlines()[-1])["values"]


def verdict(word, quote, field="note"):
    return {"verdict": word, "reason": "As it reads.", "evidence": [{"field": field, "quote": quote}]}


def honest(request):
    note = row_in(request)["note"]
    return verdict("pass" if "given" in note else "fail", note)


@pytest.fixture
def upload_protocol(study, pi, run_jobs):
    def upload(text=PROTOCOL, name="protocol.md", doc_type="protocol"):
        content = text.encode() if isinstance(text, str) else text
        document = add_document(study, by=pi, file=File(name, content), doc_type=doc_type, title="The protocol")
        run_jobs()
        return document

    return upload


def read(api, kind):
    started = api.post("protocol-readings/", {"kind": kind})
    assert started.status_code == 202, started.json()
    api.run_jobs()
    return api.get(f"protocol-readings/{started.json()['id']}/").json()
