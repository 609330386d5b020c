"""A study's counts, kept true while only some of its subjects are checked again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cra_agent.engine.outcomes import Evaluation, Unevaluated


class Tally(NamedTuple):
    counts: Mapping[str, int]
    unevaluated: Sequence[Unevaluated]


def recount(study: Tally, *, earlier: Iterable[Evaluation], now: Evaluation) -> Tally | None:
    """Swaps some subjects' earlier share for their present one. None if the study's tally cannot have held it."""
    counts, rows = Counter(study.counts), Counter({entry[:3]: entry.rows for entry in study.unevaluated})
    for evaluation in earlier:
        counts.subtract(evaluation.counts)
        rows.subtract({entry[:3]: entry.rows for entry in evaluation.unevaluated})
    if any(count < 0 for count in [*counts.values(), *rows.values()]):
        return None
    listed = {entry[:3]: entry.rows for entry in now.unevaluated}  # holds broken logic even when it has no rows
    counts.update(now.counts)
    rows.update(listed)
    return Tally(dict(+counts), [Unevaluated(*key, count) for key, count in rows.items() if count or key in listed])
