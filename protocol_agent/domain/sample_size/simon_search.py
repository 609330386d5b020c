"""The exact binomial search for Simon's two-stage design. Imported on first use, as it needs NumPy and SciPy."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import bdtrc, binom

from protocol_agent.domain.sample_size.design import Stages

Chances = NDArray[np.float64]


def _exactly(size: int, p: float) -> Chances:
    """The chances of 0 to `size` responses."""
    responses = np.arange(size + 1)
    return np.asarray(binom(size, responses) * p**responses * (1 - p) ** (size - responses))


def _more_than(responses: NDArray[np.int_], size: int | NDArray[np.int_], p: float) -> Chances:
    return np.asarray(bdtrc(np.clip(responses, -1, size), size, p))


def chance_to_continue(stages: Stages, p: float) -> float:
    return float(bdtrc(stages.r1, stages.n1, p))


def chance_of_promise(stages: Stages, p: float) -> float:
    first = np.arange(stages.r1 + 1, stages.n1 + 1)
    return min(float(_exactly(stages.n1, p)[first] @ _more_than(stages.r - first, stages.n - stages.n1, p)), 1)


def _fewest_patients(p0: float, p1: float, alpha: float, power: float, most: int) -> int:
    """No design beats the randomised one-stage test (Neyman-Pearson), so smaller sizes need no search."""
    for size in range(2, most + 1):
        levels, powers = (np.cumsum(_exactly(size, p)[::-1]) for p in (p0, p1))
        if not np.interp(alpha, [0, *levels], [0, *powers]) < power - 1e-9:
            return size
    return most + 1


class _Rate:
    """Every design's chance of a promising result at one response rate."""

    def __init__(self, p: float, most: int) -> None:
        self.p, self.most = p, most
        needed, second = np.arange(-most, most + 1), np.arange(most + 1)[:, None]
        # [x, n2, r]: the chance that a second stage of n2 takes x responses past r.
        self.passes = sliding_window_view(_more_than(needed, second, p), most + 1, axis=1).transpose(1, 0, 2)[::-1]

    def promise(self, n1: int, r1_count: int, n2: slice, r_count: int) -> Chances:
        """By [r1, n2, r]."""
        first, passes = _exactly(n1, self.p), self.passes[: n1 + 1, n2, :r_count]
        chances = first[1 : r1_count + 1, None, None] * passes[1 : r1_count + 1]
        chances[-1] += np.einsum("x,xnr->nr", first[r1_count + 1 :], passes[r1_count + 1 :])
        for r1 in reversed(range(r1_count - 1)):
            chances[r1] += chances[r1 + 1]
        return chances


@lru_cache(maxsize=256)
def best_design(p0: float, p1: float, alpha: float, power: float, *, minimax: bool, most: int) -> Stages | None:
    fewest, largest = _fewest_patients(p0, p1, alpha, power, most), most
    null, hoped = _Rate(p0, most), _Rate(p1, most)
    best, best_rank, best_expected = None, (np.inf, np.inf), np.inf
    for n1 in range(1, most):
        # The first stage alone must leave enough power.
        r1_count = int((_more_than(np.arange(n1), n1, p1) >= power).sum())
        if not r1_count:
            continue
        going_on = _more_than(np.arange(r1_count), n1, p0)
        n2 = np.arange(max(fewest - n1, 1), largest - n1 + 1)
        n2 = n2 if minimax else n2[n1 + going_on[-1] * n2 <= best_expected]
        if not n2.size:
            continue
        r_count = int((_more_than(np.arange(most), n1 + n2[-1], p1) >= power - 1e-12).sum())
        ranges = (n1, r1_count, slice(n2[0], n2[-1] + 1), r_count)
        fits = (null.promise(*ranges) <= alpha) & (hoped.promise(*ranges) >= power)
        r1s, places = np.nonzero(fits.any(axis=2))
        if not r1s.size:
            continue
        sizes, expected = n1 + n2[places], n1 + going_on[r1s] * n2[places]
        order = (sizes, expected) if minimax else (expected, sizes)
        top = np.lexsort(order[::-1])[0]
        if (rank := (order[0][top], order[1][top])) < best_rank:
            r = np.flatnonzero(fits[r1s[top], places[top]])[-1]
            best, best_rank, best_expected = Stages(n1, int(r1s[top]), int(sizes[top]), int(r)), rank, expected[top]
            largest = best.n if minimax else most
    return best
