"""From a design's name and the investigator's inputs to a sample size, or to a refusal that names the input."""

import math
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size import unsupported
from protocol_agent.domain.sample_size.cautions import Caution, about_inputs
from protocol_agent.domain.sample_size.design import Design, round_up
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.enrolment import to_enrol
from protocol_agent.domain.sample_size.inputs import ABSENT, Values, is_blank
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.sample_size.variations import power_curve, sensitivity

# When a study is too large, the first of these values that would bring it within the limit shows the input at fault.
_UNDEMANDING = {
    "dropout": 0,
    "ratio": 1,
    "controls-per-case": 1,
    "cluster-size": 2,
    "p-event": 0.5,
    "follow-up": math.inf,
    "prevalence": 0.5,
}


def compute(design: str, inputs: Mapping[str, Any]) -> Result:
    """`inputs` are named as the command's flags. One that is absent or blank takes its default."""
    chosen = find_design(design)
    values = read_inputs(chosen, inputs)
    solution = chosen.solve(values)
    size = to_enrol(solution, values)
    if size is None:
        raise _too_large(chosen, values)
    evaluable = tuple(map(round_up, solution.sizes))
    at_floor = [Caution.SMALLEST_SIZE] if solution.at_floor else []
    return Result(
        design=chosen.name,
        inputs=values,
        **vars(size),
        groups_before_dropout=evaluable,
        derived={name: float(f"{value:.10g}") for name, value in solution.derived.items()},
        sensitivity=tuple(sensitivity(chosen, values)),
        power_curve=power_curve(chosen, values, solution, size),
        warnings=(*about_inputs(values), *chosen.cautions(values, evaluable), *at_floor),
        reference=chosen.reference,
        software=f"Trialwright {version('trialwright')}",
    )


def find_design(name: object) -> Design:
    if is_blank(name):
        raise InputError(Text("Name the design to compute a sample size for."), field="design")
    if not isinstance(name, str) or name not in DESIGNS:
        raise unsupported.refusal(str(name))
    return DESIGNS[name]


def read_inputs(design: Design, given: object) -> Values:
    if not isinstance(given, Mapping):
        raise InputError(Text("The inputs must be given as names with values."), field="inputs")
    names = [item.name for item in design.inputs]
    for name, value in given.items():
        if name not in names and not is_blank(value):
            reason = Text(
                "%(design)s does not take the input “%(name)s”. It takes: %(names)s.",
                design=design.name,
                name=str(name)[:80],
                names=", ".join(names),
            )
            raise InputError(reason, field=str(name))
    values = {item.name: item.read(given.get(item.name)) for item in design.inputs}
    return {name: value for name, value in values.items() if value != ABSENT}


def _too_large(design: Design, values: Values) -> InputError:
    def is_cause(name: str) -> bool:
        eased = {**values, name: _UNDEMANDING[name]}
        with suppress(InputError):
            return name in values and to_enrol(design.solve(eased), eased) is not None
        return False

    cause = next(filter(is_cause, _UNDEMANDING), "margin" if "margin" in values else design.effect.name)
    mention = next(item.mention for item in design.inputs if item.name == cause)
    return InputError(
        Text("The study would need more than 10 million subjects. Check this input: %(input)s.", input=mention),
        field=cause,
    )
