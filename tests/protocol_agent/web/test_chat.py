"""These commit, since a reply is streamed from a second thread."""

import threading

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.db import connection

from core.actions.accounts import create_token
from core.project.asgi import application
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.actions.turns import post_turn
from tests.installation import eventually
from tests.protocol_agent.boards import confirm
from tests.scripted_model import Cut, Pause, Status, Stream

pytestmark = pytest.mark.django_db(transaction=True)


def turns(api, route):
    return api.get(f"{route}messages/").json()["results"]


def socket_for(user, protocol):
    header = (b"authorization", f"Token {create_token(by=user, user=user)}".encode())
    return lambda: WebsocketCommunicator(application, f"/ws/protocols/{protocol.pk}/", [header])


def test_a_message_and_its_pending_reply_exist_at_once(api, route, model, run_jobs, protocol, pi):
    confirm(protocol, pi, "pico")
    model.queue("**Good** idea.", "Second reply.")
    for text in (" A trial of drug X\n", "And then?"):
        assert api.post(f"{route}messages/", {"text": text}).status_code == 202
    assert [turn["state"] for turn in turns(api, route)] == ["done", "pending"] * 2
    run_jobs()
    said = [" A trial of drug X\n", "**Good** idea.", "And then?", "Second reply."]
    assert [turn["text"] for turn in turns(api, route)] == said
    assert {(turn["state"], turn["stage"], turn["intent"]) for turn in turns(api, route)} == {
        ("done", "topic_evaluation", None)
    }
    assert [[message["content"] for message in asked.messages[1:]] for asked in model.requests] == [said[:1], said[:3]]
    assert 'Comparison: "安慰剂"' in model.requests[0].messages[0]["content"]


@pytest.mark.parametrize(
    ("language", "phrases"),
    [("en", ["No language model", "Next: fill in “Scientific question”"]), ("zh-hans", ["尚未连接", "科学问题"])],
)
def test_with_no_model_the_reply_says_so_and_what_is_next(pi, run_jobs, language, phrases):
    _, reply = post_turn(create_protocol(by=pi, name="T", language=language), by=pi, text="Hello")
    run_jobs()
    reply.refresh_from_db()
    assert reply.state == "done"
    assert [phrase for phrase in phrases if phrase not in reply.text] == []


@pytest.mark.parametrize(
    ("trouble", "kept", "reason"), [(Status(401), "", "API key"), (Stream("Half a", Cut()), "Half a", "broke off")]
)
def test_a_failed_reply_says_why_and_can_be_retried(api, route, model, run_jobs, trouble, kept, reason):
    model.queue(trouble, "Whole.")
    retry = f"{route}messages/{api.post(f'{route}messages/', {'text': 'Hello'}).json()['reply']['id']}/retry/"
    run_jobs()
    message, reply = turns(api, route)
    assert (message["text"], reply["state"], reply["text"]) == ("Hello", "failed", kept)
    assert reason in reply["error"]
    assert [api.post(retry).status_code for _ in range(2)] == [202, 409]
    run_jobs()
    assert turns(api, route)[1] == {**reply, "state": "done", "text": "Whole.", "error": None}


def test_a_message_that_got_no_reply_goes_with_the_next(protocol, pi, model, run_jobs):
    model.queue(Status(401), "Fine.")
    post_turn(protocol, by=pi, text="First")
    post_turn(protocol, by=pi, text="Second")
    run_jobs()
    assert model.requests[1].messages[1:] == [{"role": "user", "content": "First\n\nSecond"}]


def test_a_reply_cut_at_the_length_limit_says_so(protocol, pi, model, run_jobs):
    model.queue(Stream("It depends on", finish="length"))
    post_turn(protocol, by=pi, text="Hello")
    run_jobs()
    assert "length limit" in protocol.turns.get(number=2).text


def test_a_fault_of_our_own_ends_as_a_failed_reply(protocol, pi, model, run_jobs, monkeypatch):
    monkeypatch.setattr("protocol_agent.chat.reply_messages", None)
    post_turn(protocol, by=pi, text="Hello")
    run_jobs()
    assert protocol.turns.get(number=2).state == "failed"


def test_only_members_may_listen(protocol, make_user):
    async def connects(socket):
        listener = socket()
        accepted, _ = await listener.connect()
        await listener.disconnect()
        return accepted

    assert async_to_sync(connects)(socket_for(make_user("viewer", member_of=protocol), protocol))
    assert not async_to_sync(connects)(socket_for(make_user("stranger"), protocol))


def test_a_socket_that_opens_during_a_stall_gets_the_text_so_far_and_then_the_rest(
    api, route, protocol, pi, model, run_jobs
):
    first = "Every word before the stall, **the last too**."
    model.queue(Stream(first, stall := Pause(), " More.", end := Pause(), piece=2))
    post_turn(protocol, by=pi, text="Hello")
    worker = threading.Thread(target=lambda: (run_jobs(), connection.close()))
    worker.start()
    eventually(lambda: turns(api, route)[1]["text"] == first, "the text so far", seconds=30)

    async def listen(socket):
        listener = socket()
        await listener.connect()
        frames = [await listener.receive_json_from(30) for _ in range(3)]
        stall.release()
        while frames[-1]["text"] != f"{first} More.":
            frames.append(await listener.receive_json_from(30))
        end.release()
        frames.append(await listener.receive_json_from(30))
        await sync_to_async(confirm)(protocol, pi, "pico")
        frames.append(await listener.receive_json_from(30))
        await listener.disconnect()
        return frames

    _board, _turn, *replies, ended, changed = async_to_sync(listen)(socket_for(pi, protocol))
    worker.join()
    assert replies[0]["text"] == first
    assert "<strong>the last too</strong>" in replies[0]["html"]
    assert replies[0]["sequence"] < replies[-1]["sequence"]
    assert (ended, changed) == ({"type": "turn", "number": 2}, {"type": "board", "revision": 1})
