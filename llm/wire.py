"""The chat protocol in its providers' dialects: the request's body, and a reply put together from its chunks."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel, Field

from llm.errors import Fault, ModelError
from llm.messages import Message, Reply, Tool, ToolCall
from llm.values import parse_object, storable

MAX_REPLY_CHARACTERS = 200_000
MAX_TOOL_CALLS = 128
OPEN, CLOSE = "<think>", "</think>"
BROKEN_ENDINGS = {
    "": Fault.CUT_OFF,
    "abort": Fault.CUT_OFF,
    "error": Fault.CUT_OFF,
    "insufficient_system_resource": Fault.CUT_OFF,
    "content_filter": Fault.FILTERED,
}


def conversation(messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
    body: dict[str, Any] = {"messages": [_message(message, with_reasoning=bool(tools)) for message in messages]}
    if tools:
        body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
    return body


def _message(message: Message, *, with_reasoning: bool) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_call_id:
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["tool_calls"] = [_tool_call(call) for call in message.tool_calls]
    if message.reasoning and with_reasoning:  # DeepSeek refuses a tool conversation that leaves it out
        sent["reasoning_content"] = message.reasoning
    return sent


def _tool_call(call: ToolCall) -> dict[str, Any]:
    # Servers parse the history's arguments, so malformed ones go back as an empty object.
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def without_refused(body: dict[str, Any], param: str) -> dict[str, Any] | None:
    """The same request for a server that named `param` as its objection, if the request can do without it."""
    if param not in body or param not in ("max_tokens", "temperature", "stream_options"):
        return None
    renamed = {"max_completion_tokens": body[param]} if param == "max_tokens" else {}
    return {name: value for name, value in body.items() if name != param} | renamed


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    message: _Delta | None = None  # from a server that answers in one piece though asked to stream
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(None, ge=0, lt=2**31)


class Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: Usage | None = None


@dataclass
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""


class Assembly:
    """One reply as far as it has arrived."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.finish_reason = ""
        self._content = ""
        self._reasoning: list[str] = []
        self._calls: list[_PartialCall] = []

    def add(self, chunk: Chunk) -> bool:
        """Says whether the chunk held any output, as a keep-alive does not."""
        self.usage = chunk.usage or self.usage
        if not chunk.choices:
            return False
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        delta = choice.delta or choice.message or _Delta()
        content = delta.content or delta.refusal or ""
        self._content += content
        if reasoning := delta.reasoning_content or delta.reasoning:
            self._reasoning.append(reasoning)
        for call in delta.tool_calls or ():
            self._add_call(call)
        size = len(self._content) + sum(len(call.arguments) + len(call.name) for call in self._calls)
        if size > MAX_REPLY_CHARACTERS or len(self._calls) > MAX_TOOL_CALLS:
            raise ModelError(Fault.TOO_LONG)
        return bool(content or reasoning or delta.tool_calls)

    def visible_text(self) -> str:
        """The answer so far, less an ending that may turn out to be the start of a tag."""
        text = self._split()[1]
        start = text.rfind("<", -len(CLOSE))
        undecided = start >= 0 and (OPEN.startswith(text[start:]) or CLOSE.startswith(text[start:]))
        return text[:start].rstrip() if undecided else text

    def reply(self) -> Reply:
        if self.finish_reason in BROKEN_ENDINGS:
            raise ModelError(BROKEN_ENDINGS[self.finish_reason])
        thought, text = self._split()
        if not text and not self._calls:
            raise ModelError(Fault.TOO_LONG if self.finish_reason == "length" else Fault.EMPTY)
        calls = tuple(self._finished(call) for call in self._calls)
        return Reply(text, storable("".join(self._reasoning)) + thought, calls, storable(self.finish_reason))

    def _split(self) -> tuple[str, str]:
        """(thinking, answer). Some chat templates write the opening tag themselves, so only the closing one arrives."""
        content = storable(self._content).strip()
        before, closed, after = content.partition(CLOSE)
        if content.startswith(OPEN) or (closed and OPEN not in before and not self._reasoning):
            return before.removeprefix(OPEN).strip(), after.lstrip()
        return "", content

    def _add_call(self, delta: _CallDelta) -> None:
        function = delta.function or _Function()
        call = self._continued_by(delta, function)
        if call is None:
            call = _PartialCall(delta.index)
            self._calls.append(call)
        call.id = call.id or delta.id or ""
        call.name = call.name or function.name or ""
        piece = function.arguments
        call.arguments += json.dumps(piece) if isinstance(piece, dict) else piece or ""

    def _continued_by(self, delta: _CallDelta, function: _Function) -> _PartialCall | None:
        """Servers leave out the index, or give every call the same one, so a new id or name also starts a call."""
        candidates = [call for call in reversed(self._calls) if delta.index in (None, call.index)]
        if not candidates:
            return None
        latest = candidates[0]
        if delta.id and (same := next((call for call in candidates if call.id == delta.id), None)):
            return same
        if not function.name or not latest.name:
            return latest
        begun_again = function.arguments and parse_object(latest.arguments) is not None
        return None if delta.id or function.name != latest.name or begun_again else latest

    def _finished(self, call: _PartialCall) -> ToolCall:
        written = storable(call.arguments).strip()
        arguments = parse_object(written) if written or self.finish_reason == "length" else {}
        identity = storable(call.id) or f"call_{uuid.uuid4().hex[:24]}"
        return ToolCall(identity, storable(call.name), arguments, written if arguments is None else "")
