import json
import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special

from core.errors import InputError
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.design import Stages
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.sample_size.simon_search import best_design
from tests.protocol_agent.domain.sample_size.examples import size

# An exact design's size moves in jumps, in both directions.
SMOOTH = [name for name in DESIGNS if name != "simon"]
EDGES = [0, 5e-324, 1e-160, 1e-17, 1e-4, 0.3, 0.5 - 1e-16, 0.5, 0.5 + 2e-16, 1 - 1e-16, 1, 2, 40, 1e6, 1e160, 1.7e308]


def takes(design, name):
    return any(item.name == name for item in DESIGNS[design].inputs)


@pytest.mark.parametrize("design", SMOOTH)
@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.floats(0.5, 1.2), st.floats(0.5, 0.95), st.floats(0, 0.5), st.floats(0.001, 0.04))
def test_a_weaker_effect_more_certainty_or_more_dropout_never_needs_fewer(design, times, certainty, dropout, step):
    def total(times, certainty, dropout):
        effect = {DESIGNS[design].effect.name: DESIGNS[design].scale_effect(size(design).inputs, times)}
        level = {"power" if takes(design, "power") else "confidence": certainty}
        return size(design, **effect, **level, dropout=dropout).total

    least = total(times, certainty, dropout)
    assert total(times - step, certainty, dropout) >= least
    assert total(times, certainty + step, dropout) >= least
    assert total(times, certainty, dropout + step) >= least


@pytest.mark.parametrize("design", SMOOTH)
def test_the_curve_passes_the_target_at_the_planned_size(design):
    result = size(design, dropout=0.2, **({"ratio": 1.5} if takes(design, "ratio") else {}))
    curve = result.power_curve
    sign = 1 if curve.y == "power" else -1
    totals, merits = zip(*((total, sign * y) for total, y in curve.points), strict=True)
    assert list(totals) == sorted(totals)
    assert list(merits) == sorted(merits)
    planned = totals.index(result.total)
    assert merits[planned - 2] < sign * result.inputs[curve.y] <= merits[planned]


def test_the_curve_ends_where_the_whole_population_is_surveyed():
    assert size("prevalence", population=144).power_curve.points[-1][0] <= 144
    assert size("prevalence", population=288).power_curve.points[-1][1] < size("prevalence").power_curve.points[-1][1]


@pytest.mark.parametrize("design", DESIGNS)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.data())
def test_any_numbers_give_a_size_within_the_limits_or_a_refusal(design, data):
    edges = [*EDGES, *(-edge for edge in EDGES)]
    allowed = {item.name: [*item.choices] or [*filter(item.limits.allow, edges)] for item in DESIGNS[design].inputs}
    names = data.draw(st.lists(st.sampled_from(list(allowed)), min_size=1, max_size=4, unique=True))
    try:
        outcome = size(design, **{name: data.draw(st.sampled_from(allowed[name])) for name in names})
    except InputError as error:
        outcome = error.field
    if isinstance(outcome, Result):
        assert min(outcome.groups_before_dropout) >= 2
        assert outcome.total_before_dropout <= outcome.total <= 10_000_000
        json.dumps(describe.with_justification(outcome, "en"), allow_nan=False)
    else:
        assert outcome in allowed


def simon_by_enumeration(p0, p1, alpha, power, minimax, most):
    def exactly(x, size, p):
        return math.comb(size, x) * p**x * (1 - p) ** (size - x)

    def promise(s, p):
        outcomes = product(range(s.r1 + 1, s.n1 + 1), range(s.n - s.n1 + 1))
        return sum(exactly(x, s.n1, p) * exactly(y, s.n - s.n1, p) for x, y in outcomes if x + y > s.r)

    def rank(s):
        expected = s.n1 + (s.n - s.n1) * sum(exactly(x, s.n1, p0) for x in range(s.r1 + 1, s.n1 + 1))
        return (s.n, expected, -s.r) if minimax else (expected, s.n, -s.r)

    designs = (
        Stages(n1, r1, n, r) for n in range(most + 1) for n1 in range(n) for r1 in range(n1) for r in range(r1, n)
    )
    return min((s for s in designs if promise(s, p1) >= power and promise(s, p0) <= alpha), key=rank, default=None)


@pytest.mark.parametrize("minimax", [False, True])
@pytest.mark.parametrize(
    ("p0", "p1"), [(0.03, 0.33), (0.11, 0.52), (0.31, 0.77), (0.58, 0.94), (0.02, 0.97), (0.3, 0.5)]
)
def test_simons_search_finds_what_trying_every_design_finds(p0, p1, minimax):
    assert best_design(p0, p1, 0.07, 0.82, minimax=minimax, most=13) == simon_by_enumeration(
        p0, p1, 0.07, 0.82, minimax, 13
    )


def power_by_integration(effect, per_group, tail):
    """Averages the normal's power over the sample SD, without SciPy's noncentral t."""
    df = 2 * per_group - 2
    shift, critical = effect * math.sqrt(per_group / 2), -special.stdtrit(df, tail)
    return integrate.quad(
        lambda z: (
            special.ndtr(shift - critical * math.sqrt(special.chdtri(df, special.ndtr(z)) / df))
            * math.exp(-z * z / 2)
            / math.sqrt(2 * math.pi)
        ),
        -8,
        8,
    )[0]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(-2, 1.7), st.floats(-8, -0.5), st.floats(0.5, 0.9999))
def test_the_size_is_the_smallest_with_enough_power(log_effect, log_alpha, power):
    effect, alpha = 10**log_effect, 10**log_alpha
    per_group = compute("two-means", {"difference": effect, "sd": 1, "alpha": alpha, "power": power}).groups[0]
    assert power_by_integration(effect, per_group, alpha / 2) > power - 1e-8
    assert per_group == 2 or power_by_integration(effect, per_group - 1, alpha / 2) < power + 1e-8
