"""What reaches a model in a call about a study, whatever the caller hands over."""

import json

import pytest

from core.actions.members import set_role
from core.models import AuditEvent, Workspace
from cra_agent.actions.sight import set_blinded_fields
from llm import gateway, keepers, selectors
from llm.errors import ModelError
from llm.messages import Message, Row
from llm.models import ModelCall
from tests.cra_agent.web.conftest import HEADER
from tests.cra_agent.web.limited import NORTH, fill, limit

pytestmark = pytest.mark.django_db
TYPED = [Message("user", "Did ann lee (N-01) or 张三丰 ring from 138 1234 5678?")]
CLEANED = "Did [NAME_1] ([SUBJECT_1]) or [NAME_2] ring from [PHONE_1]?"


@pytest.fixture
def filled(study, api):
    fill(api, *NORTH)
    return study


def sent(model, messages, workspace):
    gateway.complete(messages, purpose="test", workspace=workspace)
    return model.requests[-1].messages[-1]["content"]


def test_a_row_goes_without_its_record_id_identifiers_and_blinded_fields(model, filled, pi):
    set_blinded_fields(filled, by=pi, fields=["arm", "kit"])
    values = {"record_id": "N-01", "full_name": "Ann Lee", "arm": "1", "[week_1][level]": "9", "doubled": "18"}
    row = Row("N-01", values | {"age": "17", "note": "Ann took BETRAYS1"})
    model.queue("[SUBJECT_1]: “[NAME_1] took [WITHHELD]”")
    reply = gateway.complete([Message("user", "Judge.", rows=(row,))], purpose="test", workspace=filled)
    _, line = model.requests[0].messages[-1]["content"].split("\n")
    assert json.loads(line) == {"subject": "[SUBJECT_1]", "values": {"age": "17", "note": "[NAME_1] took [WITHHELD]"}}
    assert reply.text == "N-01: “Ann took [WITHHELD]”"


def test_typed_text_is_cleaned_however_the_caller_names_the_study(model, filled):
    for workspace in (filled, Workspace.objects.get(pk=filled.pk), None):
        assert sent(model, TYPED, workspace) == CLEANED


def test_so_is_text_for_an_embedding_server(model, filled):
    endpoint, text = selectors.current_endpoint(), TYPED[0].content
    gateway.embed_query(endpoint, text, workspace=filled)
    gateway.embed_passages(endpoint, [text], workspace=filled, on_progress=lambda done, total: None)
    assert [request.body["input"] for request in model.embedded] == [[CLEANED], [CLEANED]]
    assert [call.sent for call in ModelCall.objects.order_by("pk")] == [[request.body] for request in model.embedded]


def test_a_new_name_and_a_newly_blinded_field_count_at_once(model, filled, api, pi):
    asked = [Message("user", "Zoe Quill, arm: Placebo")]
    assert sent(model, asked, filled) == "Zoe Quill, arm: Placebo"
    fill(api, *NORTH, "N-03,north,Zoe Quill,30,,,,,,")
    assert sent(model, asked, filled) == "[NAME_1], arm: Placebo"
    set_blinded_fields(filled, by=pi, fields=["arm"])
    assert sent(model, asked, filled) == "[NAME_1], arm: [WITHHELD]"


def test_a_name_kept_in_two_fields_is_known_whole(model, study, api):
    fields = ["id,a,,text,Id,,,,,,", "xing,a,,text,姓,,,,,,y", "ming,a,,text,名,,,,,,y"]
    api.upload(dictionary=HEADER + "".join(f"{field},,,,,,,\n" for field in fields), records="id,xing,ming\n1,李,娜\n")
    assert sent(model, [Message("user", "李娜头痛")], study) == "[NAME_1]头痛"


def test_nothing_is_sent_about_a_study_when_no_agent_answers_for_it(model, filled, monkeypatch):
    monkeypatch.setattr(keepers, "registered", [])
    with pytest.raises(ModelError, match="Nothing was sent"):
        sent(model, TYPED, filled)
    assert model.requests == []


def test_an_administrator_reads_exactly_what_was_sent(model, filled, pi, make_user, browser_as):
    sent(model, TYPED, filled)
    admin, url = make_user("admin", administrator=True), f"/settings/model/calls/{ModelCall.objects.get().pk}/"
    assert url in browser_as(admin).get("/settings/model/").text
    assert CLEANED in browser_as(admin).get(url).text
    assert browser_as(admin).get(url + "sent.json").json() == [model.requests[0].body]
    assert AuditEvent.objects.filter(action="model.read_call", actor=admin).count() == 2
    assert browser_as(pi).get(url).status_code == 403
    set_role(filled, by=pi, username="admin", role="viewer")
    limit(filled, pi, admin, sites=["north"])
    assert browser_as(admin).get(url).status_code == 404
