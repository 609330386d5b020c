"""The normal, t and F distributions. SciPy is imported on first use, since that takes longer than any calculation."""

import math
from collections.abc import Callable

from core.errors import InputError
from core.text import Text


def normal_quantile(probability: float) -> float:
    from scipy.special import ndtri

    return float(ndtri(probability))


def normal_probability(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def normal_critical(tail: float) -> float:
    return _usable(-normal_quantile(tail))


def t_critical(tail: float, df: float) -> float:
    from scipy.special import stdtrit

    return _usable(-float(stdtrit(df, tail)))


def t_test_power(*, shift: float, df: float, tail: float) -> float:
    from scipy.special import nctdtr

    critical = t_critical(tail, df)
    return _power(lambda: float(nctdtr(df, shift, critical)), shift, df, critical)


def f_test_power(*, shift: float, between: float, within: float, alpha: float) -> float:
    """`shift` is the square root of the noncentrality."""
    from scipy.special import betaincinv, ncfdtr

    # Through the beta distribution, since 1 - alpha would lose a very small alpha.
    share = _usable(float(betaincinv(within / 2, between / 2, alpha)))
    critical = _usable(within * (1 - share) / share / between)
    return _power(
        lambda: float(ncfdtr(between, within, shift * shift, critical)), shift, within, math.sqrt(between * critical)
    )


def _power(chance_to_miss: Callable[[], float], shift: float, df: float, critical: float) -> float:
    from scipy.special import chdtrc

    # SciPy's noncentral distributions give NaN far out in the tail, so those cases are settled by a bound. A miss
    # needs Z + shift < critical * S; for any z, that needs either Z < -z or S > (shift - z) / critical.
    spreads = {z: max(shift - z, 0) / critical for z in range(1, 10)}
    bound = min(normal_probability(-z) + float(chdtrc(df, df * spread * spread)) for z, spread in spreads.items())
    miss = math.nan if bound < 1e-17 else chance_to_miss()
    if math.isnan(miss) and bound > 1e-6:
        raise _too_extreme()
    return 1 - (bound if math.isnan(miss) else miss)


def _usable(critical: float) -> float:
    if not 0 < critical < math.inf:
        raise _too_extreme()
    return critical


def _too_extreme() -> InputError:
    return InputError(
        Text("The significance level (alpha) and power are too extreme for a reliable calculation."), field="alpha"
    )


def smallest_size(surplus: Callable[[float], float], floor: float, ceiling: float) -> float:
    """The real-valued size, `floor` or more, where a growing surplus of power reaches 0. Infinite if out of reach."""
    from scipy.optimize import brentq

    size = floor
    while size <= 2 * ceiling:
        if surplus(size) >= 0:
            return floor if size == floor else float(brentq(surplus, size / 2, size, xtol=1e-11, maxiter=500))
        size *= 2
    return math.inf
