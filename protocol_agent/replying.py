"""A model's streamed reply, with the tools that it may call on the way."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from core.text import Text
from llm import gateway
from llm.errors import Fault, ModelError
from llm.knowledge.search import Hit
from llm.knowledge.tool import SEARCH_METHODOLOGY, run_search
from llm.messages import Message, Reply, Tool, ToolCall
from protocol_agent.actions.replies import Written
from protocol_agent.domain import oversight
from protocol_agent.domain.context import Situation
from protocol_agent.domain.grounding import states_number
from protocol_agent.domain.notices import quick_entry
from protocol_agent.domain.sample_size import tool as calculator
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stages import SAMPLE_SIZE
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.numbers import numbers_in
from protocol_agent.models import Protocol

TOOL_ROUNDS = 3
CALLS_PER_ROUND = 4


def cited(hits: Sequence[Hit]) -> list[dict[str, Any]]:
    return [{"number": number, **asdict(hit)} for number, hit in enumerate(hits, 1)]


class Replier:
    def __init__(self, protocol: Protocol, now: Situation, messages: list[Message]) -> None:
        self._protocol, self._now, self._messages = protocol, now, list(messages)
        self._typed = [message.content for message in messages if message.role == "user"]
        self._tools = [SEARCH_METHODOLOGY, *([calculator.TOOL] if now.stage == SAMPLE_SIZE else [])]
        self._parts: list[str] = []
        self._hits: list[Hit] = []
        self._results: list[Result] = []

    def write(self, on_text: Callable[[str], None]) -> Written:
        for rounds_left in range(TOOL_ROUNDS, -1, -1):
            reply = self._stream(on_text, self._tools if rounds_left else [])
            self._parts += filter(str.strip, [reply.text])
            if not reply.tool_calls or not rounds_left or reply.finish_reason == "length":
                break
            answers = [call.answer(self._run(call, n)) for n, call in enumerate(reply.tool_calls)]
            self._messages += [reply.as_message(), *answers]
        if not self._parts and not self._results:
            raise ModelError(Fault.EMPTY)
        return self._checked("\n\n".join(self._parts), is_cut=reply.finish_reason == "length")

    def _stream(self, on_text: Callable[[str], None], tools: list[Tool]) -> Reply:
        try:
            return gateway.stream(
                self._messages,
                purpose="protocol.chat",
                workspace=self._protocol,
                tools=tools,
                on_text=lambda text: on_text("\n\n".join([*self._parts, text])),
            )
        except ModelError as error:
            if error.fault is not Fault.REJECTED or not tools:
                raise
        self._tools = []  # some servers refuse any request that offers tools
        return self._stream(on_text, [])

    def _run(self, call: ToolCall, position: int) -> str:
        language = self._protocol.language
        if position >= CALLS_PER_ROUND:
            return f"Error: at most {CALLS_PER_ROUND} calls at a time."
        if call.name == SEARCH_METHODOLOGY.name:
            first = len(self._hits) + 1
            text, hits = run_search(call.arguments, workspace=self._protocol, language=language, first_number=first)
            self._hits += hits
            return text
        if call.name == calculator.TOOL.name:
            outcome = calculator.run(call.arguments, stated=self._is_stated, language=language)
            self._results += [outcome.result] if outcome.result else []
            return outcome.text
        return "Error: there is no such tool."

    def _is_stated(self, number: float) -> bool:
        on_board = self._now.board.value("sample_size.inputs") or {}
        return number in on_board.values() or any(states_number(affirmed(text), number) for text in self._typed)

    def _checked(self, text: str, *, is_cut: bool) -> Written:
        """A wrong sample size is flagged in the text itself, so that no reader of the text can miss the flag."""
        now, language = self._now, self._protocol.language
        citations = [one for one in cited(self._hits) if one["number"] in oversight.numbers_cited(text)]
        notes = [*oversight.corrections(text, now), *oversight.false_citations(text, len(self._hits))]
        endings = [Text("(The reply stops here, at the model's length limit.)").render(language)] if is_cut else []
        if warning := oversight.size_warning(text, now, self._results, numbers_in(self._typed[-1])):
            endings.append(f"> **Trialwright:** {warning.render(language)}")
        return Written(
            "\n\n".join([text, *endings]).strip(),
            by_model=True,
            offers=quick_entry(now),
            notes=notes,
            citations=citations,
            calculation=self._results[-1].to_json() if self._results else None,
        )
