import pytest
from pydantic import BaseModel

from llm import gateway
from llm.errors import Fault, ModelError
from llm.messages import Message
from llm.models import ModelCall
from tests.scripted_model import Stream

pytestmark = pytest.mark.django_db


class Arm(BaseModel):
    dose: float = 0
    note: str = ""


def extract(text="Give 125 mg"):
    return gateway.structured([Message("system", "Extract."), Message("user", text)], Arm, purpose="test")


@pytest.mark.parametrize(
    "reply",
    [
        '{"dose": 125}',
        '```json\n{"dose": 125}\n```',
        'Using {the schema}:\n```\n{"dose": 125}\n```\nAnything {else}?',
        'Here it is: {"dose": 125}.',
        "{'dose': 125,}",
        '<think>{"dose": 1}</think>{"dose": 125}',
        '{"dose": 125, "note": "\\u0000\\ud800"}',
    ],
)
def test_the_object_is_found(model, reply):
    model.queue(reply)
    assert extract() == Arm(dose=125)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "reply",
    ["I cannot say.", "I {cannot} say.", '{"dose": 12', '{"a": {}, "dose": 12', '[{"dose": 1}]', '{"dose": NaN}'],
)
def test_rubbish_is_not_mistaken_for_an_object_of_defaults(model, reply):
    model.respond = reply
    with pytest.raises(ModelError) as caught:
        extract()
    assert (caught.value.fault, len(model.requests)) == (Fault.INVALID, 2)


def test_a_reply_cut_by_length_fails_even_if_it_parses(model):
    model.queue(Stream('{"dose": 12}', finish="length"))
    with pytest.raises(ModelError, match="length limit"):
        extract()


def test_the_correction_names_the_fault_and_stays_deidentified(model):
    model.queue({"dose": "ask [NAME_1]"}, {"dose": 5, "note": "ask [NAME_1]"})
    assert extract("Patient name: Ann Example").note == "ask Ann Example"
    assert "dose: Input should be a valid number" in model.requests[1].messages[-1]["content"]
    assert "Ann" not in model.requests[1].text
    assert list(ModelCall.objects.order_by("pk").values_list("outcome", flat=True)) == ["invalid", "ok"]


def test_the_schema_is_in_the_prompt_and_enforced_only_on_request(model, settings):
    extract()
    settings.LLM_JSON_SCHEMA = True
    extract()
    portable, enforced = model.requests
    assert [message["role"] for message in portable.messages] == ["system", "user"]
    assert '"dose"' in portable.text
    assert portable.body["response_format"] == {"type": "json_object"}
    assert enforced.body["response_format"]["json_schema"]["schema"] == Arm.model_json_schema()
