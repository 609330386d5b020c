"""The calculation repeated: under other effects, for the sensitivity table, and at other sizes, for the curve."""

from collections.abc import Iterator
from contextlib import suppress

from core.errors import InputError
from protocol_agent.domain.sample_size.design import SMALLEST_GROUP, Design, Framework, Solution, Stages
from protocol_agent.domain.sample_size.enrolment import in_whole_clusters, to_enrol
from protocol_agent.domain.sample_size.inputs import Values
from protocol_agent.domain.sample_size.result import Curve, Scenario, Size

EFFECTS = {"weaker": 0.8, "expected": 1, "stronger": 1.2}
WIDTHS = {"narrower": 0.8, "expected": 1, "wider": 1.2}
TIMES_THE_SIZE = [tenths / 10 for tenths in range(2, 21)]


def sensitivity(design: Design, values: Values) -> Iterator[Scenario]:
    name = design.effect.name
    for effect, times in (WIDTHS if name in ("margin", "precision") else EFFECTS).items():
        # A scenario that would itself be refused is left out.
        with suppress(InputError):
            value = values[name]
            if times != 1:
                value = design.effect.read(_shortened(design.scale_effect(values, times), value))
            varied = {**values, name: value}
            if size := to_enrol(design.solve(varied), varied):
                yield Scenario(effect=effect, input=name, value=value, **vars(size))


def _shortened(value: float, expected: float) -> float:
    """0.752 in place of 0.7517586…, with more digits where three would blur the step from the expected value."""
    roundings = (float(f"{value:.{digits}g}") for digits in range(3, 16))
    return next((short for short in roundings if abs(short - value) <= abs(value - expected) / 50), value)


def power_curve(design: Design, values: Values, solution: Solution, planned: Size) -> Curve | None:
    if design.achieved is None:
        return _by_response_rate(planned.stages, values) if planned.stages else None
    points = {}
    for times in TIMES_THE_SIZE:
        groups = in_whole_clusters([size * times for size in planned.groups], values)
        # Rounding upsets the allocation a little. The group that falls shortest decides.
        share = min(
            size * (1 - values["dropout"]) / needed for size, needed in zip(groups, solution.sizes, strict=True)
        )
        has_enough = share * min(solution.sizes) >= 2 * SMALLEST_GROUP or times >= 1
        if has_enough and sum(groups) <= values.get("population", sum(groups)):
            points[sum(groups)] = float(f"{design.achieved(values, share * solution.sizes[-1]):.4g}")
    return Curve("total", "precision" if design.framework is Framework.ESTIMATION else "power", tuple(points.items()))


def _by_response_rate(stages: Stages, values: Values) -> Curve:
    from protocol_agent.domain.sample_size.simon_search import chance_of_promise

    p0, p1 = values["p0"], values["p1"]
    between = (round(p0 + (p1 - p0) * tenths / 10, 6) for tenths in range(-3, 17) if tenths not in (0, 10))
    rates = sorted({p0, p1, *(rate for rate in between if 0 <= rate <= 1)})
    return Curve("response_rate", "power", tuple((rate, round(chance_of_promise(stages, rate), 4)) for rate in rates))
