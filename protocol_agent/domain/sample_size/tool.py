"""The calculator as a tool for the chat's model. It computes with the user's numbers, never with the model's own."""

from collections.abc import Callable
from dataclasses import dataclass

from core.errors import InputError
from core.text import Text
from llm.messages import Tool
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.compute import compute, find_design, read_inputs
from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input, Values
from protocol_agent.domain.sample_size.result import Result

_COMMON = ("alpha", "power", "sides", "dropout")


def _signature(design: Design) -> str:
    names = (item.name + "?" * (not item.required) for item in design.inputs if item.name not in _COMMON)
    return f"{design.name}({','.join(names)})"


TOOL = Tool(
    name="calculate_sample_size",
    description=(
        "Computes a sample size. Never work one out yourself. Pass only numbers that the user gave or the board "
        "holds; the rest take defaults, which you must name as such. "
        "Proportions are fractions (80% is 0.8). p1: treatment; p0: control or target; difference, ratio, hr: "
        "treatment against control; median0: control median; precision: absolute half-width; correction: none|fleiss; "
        "better: higher|lower; criterion: optimal|minimax. Also optional: dropout; alpha and power in tests; sides "
        "(1|2) in superiority tests but anova and simon. If the user's design is not listed, pass its own name, never "
        "a similar one. Designs (? is optional): " + " ".join(map(_signature, DESIGNS.values()))
    ),
    parameters={
        "type": "object",
        "properties": {
            "design": {"type": "string"},
            "inputs": {"type": "object", "description": 'By name, such as {"difference": 5, "sd": 10}'},
        },
        "required": ["design", "inputs"],
    },
)


@dataclass(frozen=True)
class ToolOutcome:
    """`text` goes back to the model. There is either a result or a refusal."""

    text: str
    result: Result | None = None
    refusal: InputError | None = None


def run(arguments: object, *, stated: Callable[[float], bool], language: str) -> ToolOutcome:
    """`stated` says whether the user gave a number. Defaults need no stating."""
    if not isinstance(arguments, dict) or set(arguments) != {"design", "inputs"}:
        reason = Text("The arguments must be a JSON object with two keys: design, a name, and inputs, an object.")
        return ToolOutcome(reason.render(language), refusal=InputError(reason))
    try:
        design = find_design(arguments["design"])
        values = read_inputs(design, arguments["inputs"])
        _require_stated(design, values, stated)
        result = compute(design.name, values)
    except InputError as refusal:
        text = Text(
            "No sample size was computed. %(reason)s Tell the user, and ask for whatever is needed. Do not give a "
            "size, choose a value yourself or switch to a similar design.",
            reason=refusal.reason,
        )
        return ToolOutcome(text.render(language), refusal=refusal)
    return ToolOutcome(_report(result, language), result=result)


def _require_stated(design: Design, values: Values, stated: Callable[[float], bool]) -> None:
    def is_invented(item: Input) -> bool:
        value = values.get(item.name)
        return isinstance(value, int | float) and value != item.default and not stated(value)

    # The values are not repeated, lest the model offer them to the user as facts.
    if invented := [item.name for item in design.inputs if is_invented(item)]:
        reason = Text("The user has not given the value that was passed for: %(names)s.", names=", ".join(invented))
        raise InputError(reason, field=invented[0])


def _report(result: Result, language: str) -> str:
    lines = [
        Text("Computed: enrol %(subjects)s. Report these numbers exactly.", subjects=describe.headline(result)),
        Text.verbatim(describe.justification(result, language)),
        *(Text("Warning: %(warning)s", warning=caution.message) for caution in result.warnings),
        describe.sensitivity_caption(result),
        *(Text.verbatim(" | ".join(row)) for row in describe.sensitivity_table(result, language)),
    ]
    return "\n".join(line.render(language) for line in lines)
