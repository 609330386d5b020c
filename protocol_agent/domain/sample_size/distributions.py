"""The normal and t distributions. SciPy is imported on first use, since that takes longer than any calculation."""

import math
from collections.abc import Callable

from core.errors import InputError
from core.text import Text


def normal_quantile(probability: float) -> float:
    from scipy.special import ndtri

    return float(ndtri(probability))


def t_test_surplus(*, shift: float, df: float, tail: float, power: float) -> float:
    """How far a t test's power exceeds `power`. Far above it, this is a lower bound."""
    from scipy.special import chdtrc, nctdtr, ndtr, stdtrit

    critical = -float(stdtrit(df, tail))
    miss = math.nan
    if 0 < critical < math.inf:
        # SciPy's noncentral t gives NaN far out in its tail, so those cases are settled by a bound. The test misses
        # when Z + shift < critical * S; for any z, that needs either Z < -z or S > (shift - z) / critical.
        spreads = {z: max(shift - z, 0) / critical for z in range(1, 10)}
        miss = min(float(ndtr(-z) + chdtrc(df, df * spread * spread)) for z, spread in spreads.items())
        if miss >= 1 - power:
            miss = float(nctdtr(df, shift, critical))
    if math.isnan(miss):
        raise InputError(
            Text("The significance level (alpha) and power are too extreme for a reliable calculation."), field="alpha"
        )
    return 1 - power - miss


def smallest_size(surplus: Callable[[float], float], floor: float, ceiling: float) -> float:
    """The real-valued size, `floor` or more, where a growing surplus of power reaches 0. Infinite if out of reach."""
    from scipy.optimize import brentq

    size = floor
    while size <= 2 * ceiling:
        if surplus(size) >= 0:
            return floor if size == floor else float(brentq(surplus, size / 2, size, xtol=1e-11, maxiter=500))
        size *= 2
    return math.inf
