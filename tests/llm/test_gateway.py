import json
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection

from core.audit import SYSTEM, Access, Change, action
from core.text import Text
from llm import gateway, wire
from llm.errors import Fault, ModelError, NotConfiguredError
from llm.messages import Message, Tool
from llm.models import ModelCall
from tests.scripted_model import KEY, Call, Cut, Pause, Raw, ScriptedModel, Stall, Status, Stream, delta_event, event

pytestmark = pytest.mark.django_db
HELLO = [Message("user", "Hello")]
LOOK_UP = Tool("look_up", "Finds a subject.", {"type": "object", "properties": {"who": {"type": "string"}}})


def ask(messages=HELLO, **options):
    return gateway.complete(messages, purpose="test", **options)


def streamed(messages=HELLO):
    shown = []
    return gateway.stream(messages, purpose="test", on_text=shown.append), shown


def failure(call=ask):
    with pytest.raises(ModelError) as caught:
        call()
    return caught.value


def test_text_arrives_whole_each_time_and_the_call_is_recorded(model):
    model.queue(Stream("样本量是120", piece=3))
    reply, shown = streamed()
    assert shown == ["样本量", "样本量是12", "样本量是120"]
    assert (reply.text, reply.finish_reason) == ("样本量是120", "stop")
    call = ModelCall.objects.get()
    assert (call.purpose, call.model, call.outcome, call.attempts) == ("test", "scripted", "ok", 1)
    assert (call.prompt_tokens, call.completion_tokens) == (11, 7)
    assert call.first_token_ms <= call.duration_ms
    assert model.requests[0].path == "/v1/chat/completions"
    assert set(model.requests[0].body) == {"model", "messages", "stream", "stream_options"}


def test_nothing_is_contacted_until_a_model_is_set(scripted_model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", scripted_model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    assert not gateway.is_configured()
    assert isinstance(failure(), NotConfiguredError)
    assert scripted_model.requests == []


@pytest.mark.parametrize("key", [KEY, ""])
def test_openai_and_proxy_variables_do_not_leak_in(model, settings, monkeypatch, key):
    settings.LLM_API_KEY = key
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    with ScriptedModel() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask()
    assert other.requests == []
    assert "ambient" not in str(model.requests[0].headers)
    assert model.requests[0].headers.get("authorization") == (f"Bearer {key}" if key else None)


def test_a_redirect_is_not_followed(model):
    with ScriptedModel() as other:
        model.queue(Status(307, headers={"Location": f"{other.url}/chat/completions"}))
        assert failure().fault is Fault.REDIRECTED
    assert other.requests == []


@pytest.mark.parametrize(
    ("reply", "fault", "attempts"),
    [
        (Status(400), Fault.REJECTED, 1),
        (Status(400, "Arrearage"), Fault.NO_CREDIT, 1),
        (Status(401), Fault.KEY_REFUSED, 1),
        (Status(402), Fault.NO_CREDIT, 1),
        (Status(404), Fault.NOT_FOUND, 1),
        (Status(429, "insufficient_quota"), Fault.NO_CREDIT, 1),
        (Status(429), Fault.BUSY, 3),
        (Status(500), Fault.SERVER_ERROR, 3),
        (Status(501), Fault.REJECTED, 1),
        (Raw(status=502), Fault.SERVER_ERROR, 3),
        (Raw(), Fault.UNREADABLE, 1),
        (Raw(b"\xff\xfe\x00", "application/json"), Fault.UNREADABLE, 1),
        (Raw(b'{"status": "ok"}', "application/json"), Fault.UNREADABLE, 1),
        (Stream(b"data: nonsense\n\n"), Fault.UNREADABLE, 1),
        (Stream(b"data: [1]\n\n"), Fault.UNREADABLE, 1),
        (Stream({"content": 5}), Fault.UNREADABLE, 1),
        (Stream(event({"error": {"code": 400}})), Fault.REJECTED, 1),
        (Stream(event({"error": "overloaded"})), Fault.SERVER_ERROR, 3),
        (Stream("Half", finish=None), Fault.CUT_OFF, 3),
        (Stream("Half", Cut()), Fault.CUT_OFF, 3),
        (Stream("Half", finish="content_filter"), Fault.FILTERED, 1),
        (Stream(" \n"), Fault.EMPTY, 3),
        (Stream("<think>Hm", finish="length"), Fault.TOO_LONG, 1),
    ],
)
def test_only_transient_faults_are_retried(model, reply, fault, attempts):
    model.respond = reply
    error = failure()
    assert (error.fault, error.permanent, len(model.requests)) == (fault, attempts == 1, attempts)
    assert list(ModelCall.objects.values_list("outcome", "attempts")) == [(fault, attempts)]


def test_a_retry_starts_afresh(model):
    model.queue(Status(503), Stream({"reasoning": "Lost"}, Cut()), "Fine")
    reply, shown = streamed()
    assert (reply.text, reply.reasoning, shown) == ("Fine", "", ["Fine"])


def test_no_retry_once_text_was_shown(model):
    model.queue(Stream("Half", Cut()))
    assert failure(streamed).fault is Fault.CUT_OFF
    assert len(model.requests) == 1


def test_retry_after_is_obeyed_unless_it_outlasts_the_time_out(model, monkeypatch):
    waits = []
    monkeypatch.setattr("llm.gateway.time.sleep", waits.append)
    model.queue(Status(429, headers={"Retry-After": "7"}), Status(429, headers={"Retry-After": "120"}))
    assert failure().fault is Fault.BUSY
    assert waits == [7]


def test_a_server_that_is_down(model):
    model.__exit__()
    assert failure().fault is Fault.UNREACHABLE


def test_https_to_a_plain_server_names_the_secure_connection(model, settings):
    settings.LLM_BASE_URL, settings.LLM_TIMEOUT = model.url.replace("http:", "https:"), 1
    assert failure().fault in (Fault.CERTIFICATE, Fault.UNREACHABLE)
    assert model.requests == []


@pytest.mark.parametrize("keep_alive", [b"", b": keep-alive\n\n", delta_event({"content": ""})])
def test_keep_alives_do_not_put_off_the_time_out(model, settings, keep_alive):
    settings.LLM_TIMEOUT = 0.4
    model.queue(Stall(keep_alive))
    assert failure().fault is Fault.TIMEOUT
    assert len(model.requests) == 1


def test_a_reply_that_keeps_coming_may_outlast_the_time_out(model, settings):
    settings.LLM_TIMEOUT = 1
    model.queue(Stream(*[{"reasoning_content": "."}, 0.15] * 8, "Done"))
    assert ask().text == "Done"


def test_an_endless_reply_meets_the_overall_deadline(model, settings, monkeypatch):
    settings.LLM_TIMEOUT = 0.5
    monkeypatch.setattr(gateway, "TIMEOUTS_PER_CALL", 2)
    model.queue(Stall(delta_event({"content": "and "})))
    assert failure().fault is Fault.TIMEOUT


def test_the_size_of_a_reply_is_capped(model, monkeypatch):
    model.queue(Stream("x" * (wire.MAX_REPLY_CHARACTERS + 1), piece=50_000), Raw(b"x" * 2000, status=500))
    assert failure().fault is Fault.TOO_LONG
    monkeypatch.setattr("llm.providers.MAX_RESPONSE_BYTES", 1000)
    assert failure().fault is Fault.TOO_LONG


def test_a_finished_reply_survives_losing_its_token_counts(model):
    model.queue(Stream("Done", delta_event({}, "stop"), Cut()))
    assert ask().text == "Done"
    assert ModelCall.objects.get().prompt_tokens is None


def test_a_server_that_will_not_stream(model):
    whole = {"choices": [{"message": {"content": "Whole"}, "finish_reason": "stop"}]}
    model.queue(Raw(json.dumps(whole).encode(), "application/json"))
    assert streamed()[1] == ["Whole"]


def test_an_exception_from_on_text_hangs_up_and_propagates(model):
    def stop(text):
        raise ValueError("stopped by the user")

    model.queue(Stream("Start", Pause()))
    with pytest.raises(ValueError, match="stopped by the user"):
        gateway.stream(HELLO, purpose="test", on_text=stop)
    assert model.requests[0].hung_up.wait(10)
    assert ModelCall.objects.get().outcome == "stopped"


@pytest.mark.parametrize(("code", "kept"), [("invalid_api_key", "invalid_api_key"), (KEY, ""), ("call 张三", "")])
def test_the_providers_words_reach_no_log_or_error(model, caplog, code, kept):
    caplog.set_level(logging.DEBUG, logger="llm")
    model.queue(Status(401, code, f"Incorrect key {KEY}"))
    error = failure()
    assert (error.__cause__, error.__context__) == (None, None)
    assert "401" in caplog.text
    assert KEY not in caplog.text + str(error)
    assert list(ModelCall.objects.values_list("provider_status", "provider_code")) == [(401, kept)]


def test_parameters_that_a_model_refuses_are_renamed_or_dropped(model):
    model.queue(Status(400, param="max_tokens"), Status(400, param="temperature"), "Fine")
    ask(temperature=0, max_tokens=9)
    assert model.requests[0].body["temperature"] == 0
    assert model.requests[2].body["max_completion_tokens"] == 9
    assert not {"temperature", "max_tokens"} & set(model.requests[2].body)


def test_extra_parameters_add_and_remove(model, settings):
    settings.LLM_EXTRA_BODY = '{"enable_thinking": false, "stream_options": null}'
    ask()
    assert model.requests[0].body["enable_thinking"] is False
    assert "stream_options" not in model.requests[0].body


def test_unstorable_characters_are_dropped_both_ways(model):
    model.queue(Stream("a\0b\udc00c\ud83d\ude00", piece=1))
    reply, shown = streamed([Message("user", "x\ud800y")])
    assert reply.text == "abc😀"
    assert shown == ["a", "ab", "abc", "abc😀"]
    assert model.requests[0].text == "xy"


def test_a_tool_round_goes_back_in_the_history(model):
    model.queue(Stream({"reasoning_content": "Look."}, Call("look_up", {"who": "007"}), Call("look_up", '{"who": ')))
    reply = ask(tools=[LOOK_UP])
    good, bad = reply.tool_calls
    assert (good.arguments, bad.arguments, bad.malformed) == ({"who": "007"}, None, '{"who":')
    ask([*HELLO, reply.as_message(), good.answer("Found"), bad.answer("Not JSON")], tools=[LOOK_UP])
    _, asked, answered, _ = model.requests[1].messages
    assert asked["reasoning_content"] == "Look."
    assert [call["function"]["arguments"] for call in asked["tool_calls"]] == ['{"who": "007"}', "{}"]
    assert answered == {"role": "tool", "content": "Found", "tool_call_id": "call_0"}


def test_identifiers_leave_as_placeholders_and_come_back(model):
    history = [Message("user", "姓名：张三，电话 13812345678，每日 500 mg")]
    model.queue(Stream({"reasoning": "[NAME_1]"}, "请致电[PHONE_1]。", Call("look_up", {"who": "[NAME_1]"}), piece=1))
    shown = []
    reply = gateway.stream(history, purpose="test", on_text=shown.append, tools=[LOOK_UP])
    assert reply.text == shown[-1] == "请致电13812345678。"
    assert not any("[" in text for text in shown)
    assert reply.tool_calls[0].arguments == {"who": "张三"}
    ask([*history, reply.as_message(), reply.tool_calls[0].answer("张三 li@example.org")], tools=[LOOK_UP])
    sent = json.dumps([request.body for request in model.requests], ensure_ascii=False)
    assert not any(secret in sent for secret in ("张三", "13812345678", "li@example.org"))
    assert "每日 500 mg" in sent


def test_an_action_cannot_call_a_model(model, monkeypatch):
    monkeypatch.setattr("core.audit.TITLES", {})

    @action("test.ask", Text("Ask"), needs=Access.ANY_USER)
    def asking(*, by):
        return Change(ask())

    with pytest.raises(RuntimeError, match="transaction"):
        asking(by=SYSTEM)
    assert model.requests == []


def test_a_failure_to_record_does_not_lose_the_reply(model, monkeypatch):
    def locked(self):
        raise OperationalError

    monkeypatch.setattr(ModelCall, "save", locked)
    assert ask().text == "A scripted reply."


@pytest.mark.django_db(transaction=True)
def test_calls_in_threads_keep_their_own_identifiers(model):
    def echo(number):
        try:
            return ask([Message("user", f"1381234000{number}")]).text
        finally:
            connection.close()

    model.respond = lambda request: Stream(request.messages[-1]["content"], 0.05, piece=2)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, range(8))) == [f"1381234000{number}" for number in range(8)]
    assert ModelCall.objects.filter(outcome="ok").count() == 8


def test_the_client_library_is_not_imported_at_start_up():
    script = "import sys, django; django.setup(); import llm.gateway; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
