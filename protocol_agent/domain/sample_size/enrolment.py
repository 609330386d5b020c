"""From unrounded group sizes to the whole subjects, clusters and events that a study needs."""

from collections.abc import Sequence

from protocol_agent.domain.sample_size.design import LARGEST_TOTAL, Solution, round_up
from protocol_agent.domain.sample_size.inputs import Values
from protocol_agent.domain.sample_size.result import Size


def to_enrol(solution: Solution, values: Values) -> Size | None:
    """Each group is rounded up on its own, inflated for dropout and rounded up again. None when past the limit."""
    if not _within_limit(solution.sizes):
        return None
    inflated = [round_up(size) / (1 - values["dropout"]) for size in solution.sizes]
    groups = in_whole_clusters(inflated, values)
    if not _within_limit(groups):
        return None
    return Size(
        groups=groups,
        events=None if solution.events is None else max(round_up(solution.events), 1),
        clusters=tuple(size // values["cluster-size"] for size in groups) if "cluster-size" in values else None,
        stages=solution.stages,
    )


def in_whole_clusters(sizes: Sequence[float], values: Values) -> tuple[int, ...]:
    """Without clusters, that is whole subjects."""
    unit = int(values.get("cluster-size", 1))
    return tuple(-(-round_up(size) // unit) * unit for size in sizes)


def _within_limit(sizes: Sequence[float]) -> bool:
    return all(size <= LARGEST_TOTAL for size in sizes) and sum(map(round_up, sizes)) <= LARGEST_TOTAL
