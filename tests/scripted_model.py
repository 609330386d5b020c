"""An OpenAI-compatible server on loopback that says what a test tells it to, and misbehaves on request.

    model.queue("Hello", {"a": "JSON answer"}, Status(503))     one for each coming request
    model.respond = lambda request: ...                         for requests beyond the queue
    model.queue(Stream("First half", pause := Pause(), " and the rest"))
    model.requests[0].text
    model.vector = lambda text: [1.0, 0.0]                      the embedding of each text
    model.queue_embeddings(Status(503))                         in place of the coming embeddings
    model.embedded[0].body["input"]

Another process reaches it through `model.environment`.
"""

import json
import random
import select
import threading
import time
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-scripted-0123456789"
PATIENCE = 60


class Stream:
    """A reply in steps. A string is text, sent `piece` characters at a time; a dict is one delta; bytes go out raw;
    a number is seconds to sleep; the rest are the classes below. With `finish=None` no finish_reason is sent.
    """

    def __init__(self, *steps, finish="stop", piece=8, usage=(11, 7)):
        self.steps, self.piece, self.usage = steps, piece, usage
        self.finish = "tool_calls" if finish == "stop" and any(isinstance(s, Call) for s in steps) else finish


@dataclass
class Call:
    """A tool call. A string for `arguments` is sent as it is."""

    name: str
    arguments: dict | str


@dataclass
class Pause:
    """Holds the reply until `release()`."""

    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def wait_until_reached(self):
        assert self.reached.wait(PATIENCE), "the reply never came to its pause"

    def release(self):
        self.released.set()


@dataclass
class Stall:
    """Says nothing more, or only `keep_alive` again and again, until the client hangs up."""

    keep_alive: bytes = b""


class Cut:
    """Drops the connection."""


@dataclass
class Status:
    status: int
    code: str | None = None
    message: str = "The scripted model refuses."
    param: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: bytes = b"<html>Welcome to the intranet</html>"
    content_type: str = "text/html"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.messages)

    @property
    def wants_json(self):
        return "response_format" in self.body


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def delta_event(delta, finish=None):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})


def unlike_any_other(text):
    """A vector that is the same for the same text, and far from that of any other."""
    draw = random.Random(zlib.crc32(text.encode()))
    return [draw.choice((-1, 1)) for _ in range(256)]


class ScriptedModel:
    def __init__(self):
        self.requests = []
        self.respond = lambda request: {} if request.wants_json else "A scripted reply."
        self.embedded = []
        self.vector = unlike_any_other
        self.closing = threading.Event()
        self._embedding_queue = deque()
        self._queue = deque()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"LLM_BASE_URL": self.url, "LLM_API_KEY": KEY, "LLM_MODEL": "scripted"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def queue(self, *replies):
        self._queue.extend(replies)

    def queue_embeddings(self, *replies):
        self._embedding_queue.extend(replies)

    def embeddings_for(self, request):
        with self._lock:
            self.embedded.append(request)
            if self._embedding_queue:
                return self._embedding_queue.popleft()
        data = [{"index": index, "embedding": self.vector(text)} for index, text in enumerate(request.body["input"])]
        return Raw(json.dumps({"data": data[::-1], "usage": {"prompt_tokens": len(data)}}).encode(), "application/json")

    def reply_to(self, request):
        if request.path.endswith("/embeddings"):
            return self.embeddings_for(request)
        with self._lock:
            self.requests.append(request)
            reply = self._queue.popleft() if self._queue else self.respond
        return reply(request) if callable(reply) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.close_connection = True
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.asked = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = self.server.model.reply_to(self.asked)
        if isinstance(reply, Status):
            error = {"error": {"message": reply.message, "code": reply.code, "param": reply.param}}
            reply = Raw(json.dumps(error).encode(), "application/json", reply.status, reply.headers)
        elif isinstance(reply, dict):
            reply = Stream(json.dumps(reply, ensure_ascii=False), piece=64)
        elif not isinstance(reply, Raw | Stream):
            reply = Stream(reply)
        with suppress(ConnectionError):
            if isinstance(reply, Raw):
                self._begin(reply.status, reply.content_type, {"Content-Length": len(reply.body), **reply.headers})
                self.wfile.write(reply.body)
            else:
                self._stream(reply)

    def _begin(self, status, content_type, headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _stream(self, reply):
        self._begin(200, "text/event-stream", {"Transfer-Encoding": "chunked"})
        self._send(delta_event({"role": "assistant", "content": ""}))
        calls = [step for step in reply.steps if isinstance(step, Call)]
        for step in reply.steps:
            if isinstance(step, Cut):
                return
            if isinstance(step, Call):
                self._send_call(step, next(i for i, call in enumerate(calls) if call is step), reply.piece)
            else:
                self._take(step, reply.piece)
        if reply.finish:
            self._send(delta_event({}, reply.finish))
        if reply.usage and self.asked.body.get("stream_options"):
            usage = dict(zip(("prompt_tokens", "completion_tokens"), reply.usage, strict=True))
            self._send(event({"choices": [], "usage": usage}))
        self._send(b"data: [DONE]\n\n")
        self._send(b"")

    def _send_call(self, call, index, size):
        self._send(
            delta_event({"tool_calls": [{"index": index, "id": f"call_{index}", "function": {"name": call.name}}]})
        )
        text = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments, ensure_ascii=False)
        for start in range(0, len(text), size):
            piece = {"index": index, "id": "", "function": {"arguments": text[start : start + size]}}
            self._send(delta_event({"tool_calls": [piece]}))

    def _take(self, step, size):
        match step:
            case str():
                for start in range(0, len(step), size):
                    self._send(delta_event({"content": step[start : start + size]}))
            case dict():
                self._send(delta_event(step))
            case bytes():
                self._send(step)
            case Pause():
                step.reached.set()
                self._hold(step.released, b"")
            case Stall():
                self._hold(threading.Event(), step.keep_alive)
            case _:
                time.sleep(step)

    def _hold(self, until, keep_alive):
        while not until.wait(0.02):
            # The client has nothing more to send, so a readable socket is a closed one.
            if self.server.model.closing.is_set() or select.select([self.connection], [], [], 0)[0]:
                self.asked.hung_up.set()
                raise ConnectionAbortedError
            if keep_alive:
                self._send(keep_alive)


@pytest.fixture
def scripted_model(monkeypatch):
    """A running server that the product has not been told about."""
    monkeypatch.setattr("llm.gateway.RETRY_DELAYS", (0.01, 0.01))
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def model(scripted_model, settings):
    """A running server that is the configured model."""
    for name, value in scripted_model.environment.items():
        setattr(settings, name, value)
    return scripted_model


@pytest.fixture
def embedder(scripted_model, settings):
    """A running server that is the configured embedding model."""
    for name, value in scripted_model.environment.items():
        setattr(settings, name.replace("LLM_", "LLM_EMBEDDING_"), value)
    return scripted_model
