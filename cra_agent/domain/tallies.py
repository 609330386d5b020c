"""A study's counts, kept true while only some of its subjects are checked again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from core.text import Text
from cra_agent.domain.sight import Sight
from cra_agent.engine.design import Design
from cra_agent.engine.outcomes import Evaluation, Unevaluated
from cra_agent.engine.rows import INSTRUMENT, SITE

SIZES = ("subjects", "rows")


class Tally(NamedTuple):
    counts: Mapping[Any, int]  # by outcome, or by its name once stored
    unevaluated: Sequence[Unevaluated]

    @property
    def stored_unevaluated(self) -> list[dict[str, Any]]:
        return [{**each._asdict(), "reason": each.reason.to_json()} for each in self.unevaluated]


def read_unevaluated(stored: Iterable[dict[str, Any]]) -> list[Unevaluated]:
    return [Unevaluated(**{**entry, "reason": Text.from_json(entry["reason"])}) for entry in stored]


def tally_for(sight: Sight, evaluation: Evaluation, rows: pl.DataFrame | None, design: Design) -> Tally:
    """What one sight sees of an evaluation. Its counts also hold the SIZES, which add up as outcomes do."""
    part, record_id = evaluation.parts[sight], design.record_id.name
    ids = [] if rows is None else sight.rows(rows.select(record_id, SITE, INSTRUMENT))[record_id].to_list()
    counts = {"subjects": len({*ids}), "rows": len(ids)} | {str(name): count for name, count in part.counts.items()}
    return Tally(counts, part.unevaluated)


def recount(study: Tally, *, earlier: Iterable[Evaluation | Tally], now: Evaluation | Tally) -> Tally | None:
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
