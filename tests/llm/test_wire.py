from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm.wire import Assembly, Chunk


def assembled(deltas, finish="stop"):
    assembly, shown = Assembly(), []
    for delta in deltas:
        assembly.add(Chunk.model_validate({"choices": [{"delta": delta}]}))
        shown.append(assembly.visible_text())
    assembly.add(Chunk.model_validate({"choices": [{"finish_reason": finish}]}))
    return assembly.reply(), shown


def piece(arguments, name=None, **identity):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **identity}]}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.integers(1, 40)))
def test_thinking_is_never_shown_wherever_the_chunks_split(cuts):
    text = "\n<think>secret</think>\n\nIf p < 0.05, stop <"
    edges = [0, *sorted(cuts), len(text)]
    reply, shown = assembled({"content": text[a:b]} for a, b in pairwise(edges))
    assert (reply.reasoning, reply.text) == ("secret", "If p < 0.05, stop <")
    assert all(reply.text.startswith(seen) for seen in shown)


@pytest.mark.parametrize(
    ("deltas", "reasoning", "text"),
    [
        ([{"content": "Hm</thi"}, {"content": "nk>Yes"}], "Hm", "Yes"),
        ([{"reasoning": "Hm"}, {"content": "Yes"}], "Hm", "Yes"),
        ([{"reasoning": "Hm", "reasoning_content": "Hm"}, {"content": "Yes"}], "Hm", "Yes"),
        ([{"content": "Write <think>so</think>."}], "", "Write <think>so</think>."),
        ([{"content": None, "refusal": "No"}], "", "No"),
    ],
)
def test_kinds_of_reasoning(deltas, reasoning, text):
    reply, _ = assembled(deltas)
    assert (reply.reasoning, reply.text) == (reasoning, text)


@pytest.mark.parametrize(
    "deltas",
    [
        [piece('{"n"', "f", index=0, id="a"), piece('{"n": 2}', "f", index=1, id="b"), piece(": 1}", index=0, id="")],
        [piece('{"n": 1}', "f"), piece('{"n"', "f"), piece(": 2}")],
        [piece('{"n": 1}', "f", index=0, id="a"), piece('{"n": 2}', "f", index=0, id="b")],
        [piece('{"n"', "f", index=0), piece(": 1}", "f", index=0), piece("", "f", index=0), piece({"n": 2}, "f")],
        [piece('{"n"', "f", id="a"), piece('{"n": 2}', "f", id="b"), piece(": 1}", id="a")],
    ],
)
def test_tool_calls_in_each_dialect(deltas):
    calls = assembled(deltas)[0].tool_calls
    assert [(call.name, call.arguments) for call in calls] == [("f", {"n": 1}), ("f", {"n": 2})]
    assert len({call.id for call in calls} - {""}) == 2


@pytest.mark.parametrize(
    ("written", "finish", "arguments"),
    [("", "tool_calls", {}), ("", "length", None), ('{"n": 1', "length", None), ("[1]", "tool_calls", None)],
)
def test_arguments_are_never_guessed(written, finish, arguments):
    assert assembled([piece(written, "f")], finish)[0].tool_calls[0].arguments == arguments
