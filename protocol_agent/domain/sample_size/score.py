"""A test whose statistic is normal, with one spread under the null hypothesis and another under the truth."""

import math
from dataclasses import dataclass

from protocol_agent.domain.sample_size.design import tail
from protocol_agent.domain.sample_size.distributions import normal_critical, normal_probability, normal_quantile
from protocol_agent.domain.sample_size.inputs import Values


@dataclass(frozen=True)
class ScoreTest:
    """`gap` lies between the truth and the null hypothesis. The variances are for a size of 1.

    `correction` over the size is taken off the gap, for continuity.
    """

    gap: float
    null_variance: float
    true_variance: float
    correction: float = 0

    def size(self, values: Values) -> float:
        if not self.gap:
            return math.inf
        root = (self._threshold(values) + normal_quantile(values["power"]) * math.sqrt(self.true_variance)) / self.gap
        root = (root + math.sqrt(root * root + 4 * self.correction / self.gap)) / 2
        return root * root

    def power(self, values: Values, size: float) -> float:
        excess = (self.gap - self.correction / size) * math.sqrt(size) - self._threshold(values)
        return normal_probability(excess / math.sqrt(self.true_variance))

    def _threshold(self, values: Values) -> float:
        return normal_critical(tail(values)) * math.sqrt(self.null_variance)


def difference_variance(p1: float, p0: float, ratio: float) -> float:
    return p1 * (1 - p1) / ratio + p0 * (1 - p0)
