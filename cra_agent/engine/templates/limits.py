"""A minimum and a maximum, as several templates ask for them."""

from collections.abc import Mapping
from typing import Any

from core.text import Text
from cra_agent.engine.inputs import Input, InputKind
from cra_agent.engine.ranges import describe_limits
from cra_agent.engine.spans import Span, Truth
from cra_agent.engine.templates.base import MistakeError

LIMITS = (
    Input("minimum", InputKind.NUMBER, Text("Minimum"), required=False),
    Input("maximum", InputKind.NUMBER, Text("Maximum"), required=False),
)
STRICT_LIMITS = (
    LIMITS[0],
    Input("above_minimum", InputKind.FLAG, Text("The minimum itself is not allowed"), required=False),
    LIMITS[1],
    Input("below_maximum", InputKind.FLAG, Text("The maximum itself is not allowed"), required=False),
)


class Limits:
    def __init__(self, inputs: Mapping[str, Any]) -> None:
        self._inputs = inputs
        self._least, self._most = inputs.get("minimum"), inputs.get("maximum")
        if self._least is None and self._most is None:
            raise MistakeError("inputs.minimum", Text("Give a minimum, a maximum or both."))
        if self._least is not None and self._most is not None and self._least > self._most:
            raise MistakeError("inputs.minimum", Text("The minimum is above the maximum."))
        self._above = self._least is not None and inputs.get("above_minimum", False)
        self._below = self._most is not None and inputs.get("below_maximum", False)
        least, most = ("" if limit is None else str(limit) for limit in (self._least, self._most))
        signed = (
            f"{'>' if self._above else '≥'} {least}" * bool(least),
            f"{'<' if self._below else '≤'} {most}" * bool(most),
        )
        is_strict = self._above or self._below
        self.wording = Text.verbatim(", ".join(filter(None, signed))) if is_strict else describe_limits(least, most)

    def hold(self, value: Span) -> Truth:
        within = value.between(self._least, self._most)
        if self._above:
            within &= value > self._inputs["minimum"]
        if self._below:
            within &= value < self._inputs["maximum"]
        return within
