"""Tries the gateway against a real server. It shows that the wire works, and nothing about the answers' quality.

LLM_BASE_URL=http://127.0.0.1:8080/v1 LLM_MODEL=any python -m benchmarks.model_smoke
"""

import sys
from typing import Literal

from pydantic import BaseModel

from benchmarks.empty_home import empty_home


class Design(BaseModel):
    study_type: Literal["rct", "cohort", "case_control"]
    randomised: bool


def run_checks() -> bool:
    from llm import gateway
    from llm.errors import ModelError
    from llm.messages import Message, Tool, ToolCall
    from llm.models import ModelCall

    def stream() -> str | None:
        shown: list[str] = []
        question = [Message("user", "In two sentences, what is a placebo?")]
        reply = gateway.stream(question, purpose="stream", on_text=shown.append, temperature=0, max_tokens=60)
        return f"{len(shown)} updates, {reply.text!r}" if len(shown) > 1 and shown[-1] == reply.text else None

    def structured() -> str:
        question = [Message("user", "Patients are randomised to aspirin or placebo. Describe the design.")]
        return repr(gateway.structured(question, Design, purpose="structured", temperature=0, max_tokens=120))

    def tools() -> str | None:
        schema = {"type": "object", "properties": {"record_id": {"type": "string"}}, "required": ["record_id"]}
        history = []
        for record in ("003", "012", "025"):  # a very small model calls a tool only after examples
            example = ToolCall(f"call_{record}", "look_up", {"record_id": record})
            asked = Message("user", f"Look up subject {record}.")
            history += [asked, Message("assistant", "", (example,)), example.answer('{"age": 54}')]
        history.append(Message("user", "Look up subject 007."))
        tool = Tool("look_up", "Reads one subject's data.", schema)
        reply = gateway.complete(history, purpose="tools", tools=[tool], temperature=0, max_tokens=80)
        return repr(reply.tool_calls) if any(call.arguments for call in reply.tool_calls) else None

    passed = True
    for check in (stream, structured, tools):
        try:
            seen = check()
            print(f"{check.__name__}: {seen or 'FAILED: the reply was not of that kind'}")
        except ModelError as error:
            seen = None
            print(f"{check.__name__}: FAILED: {error}")
        passed = passed and seen is not None
    for call in ModelCall.objects.order_by("pk"):
        print(
            f"{call}: first output {call.first_token_ms} ms, whole {call.duration_ms} ms, "
            f"tokens {call.prompt_tokens} in and {call.completion_tokens} out"
        )
    return passed


def main() -> int:
    with empty_home():
        return 0 if run_checks() else 1


if __name__ == "__main__":
    sys.exit(main())
