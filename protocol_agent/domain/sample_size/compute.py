"""From a design's name and the investigator's inputs to a sample size, or to a refusal that names the input."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, about_inputs
from protocol_agent.domain.sample_size.design import LARGEST_TOTAL, Design, Solution, round_up
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import DROPOUT, RATIO, Input, Values, is_blank
from protocol_agent.domain.sample_size.result import Result, Scenario

EFFECTS = {"weaker": 0.8, "expected": 1, "stronger": 1.2}


def compute(design: str, inputs: Mapping[str, Any]) -> Result:
    """`inputs` are named as the command's flags. One that is absent or blank takes its default."""
    chosen = find_design(design)
    values = _read(chosen, inputs)
    solution = chosen.solve(values)
    groups = _enrolled(solution, values)
    if groups is None:
        raise _too_large(chosen, values)
    evaluable = tuple(map(round_up, solution.sizes))
    at_floor = [Caution.SMALLEST_SIZE] if solution.at_floor else []
    return Result(
        design=chosen.name,
        inputs=values,
        groups=groups,
        groups_before_dropout=evaluable,
        sensitivity=tuple(_sensitivity(chosen, values)),
        warnings=(*about_inputs(values), *chosen.cautions(values, evaluable), *at_floor),
        reference=chosen.reference,
        software=f"Trialwright {version('trialwright')}",
    )


def find_design(name: object) -> Design:
    if is_blank(name):
        raise InputError(Text("Name the design to compute a sample size for."), field="design")
    if not isinstance(name, str) or name not in DESIGNS:
        reason = Text(
            "Trialwright has no method for the design “%(design)s”. A statistician's figure can be entered in the "
            "protocol with its source, and is marked as not computed here.",
            design=str(name)[:80],
        )
        raise InputError(reason, field="design")
    return DESIGNS[name]


def _read(design: Design, given: object) -> Values:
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
    return {item.name: item.read(given.get(item.name)) for item in design.inputs}


def _within_limit(sizes: Sequence[float]) -> bool:
    return all(size <= LARGEST_TOTAL for size in sizes) and sum(map(round_up, sizes)) <= LARGEST_TOTAL


def _enrolled(solution: Solution, values: Values) -> tuple[int, ...] | None:
    """Each group is rounded up on its own, inflated for dropout and rounded up again. None when past the limit."""
    if not _within_limit(solution.sizes):
        return None
    inflated = [round_up(size) / (1 - values["dropout"]) for size in solution.sizes]
    return tuple(map(round_up, inflated)) if _within_limit(inflated) else None


def _too_large(design: Design, values: Values) -> InputError:
    def is_cause(item: Input) -> bool:
        usual = {**values, item.name: item.default}
        return item in design.inputs and _enrolled(design.solve(usual), usual) is not None

    cause = next(filter(is_cause, (DROPOUT, RATIO)), design.effect)
    reason = Text(
        "The study would need more than 10 million subjects. Check this input: %(input)s.", input=cause.mention
    )
    return InputError(reason, field=cause.name)


def _sensitivity(design: Design, values: Values) -> Iterator[Scenario]:
    name = design.effect.name
    for effect, times in EFFECTS.items():
        # A scenario that would itself be refused is left out.
        with suppress(InputError):
            value = values[name] if times == 1 else design.effect.read(f"{design.scale_effect(values, times):.12g}")
            varied = {**values, name: value}
            if groups := _enrolled(design.solve(varied), varied):
                yield Scenario(effect, name, float(value), groups)
