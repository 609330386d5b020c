"""A study's state in one number. docs/studies.md gives the formula."""

from collections.abc import Mapping

from cra_agent.engine.outcomes import Outcome

CRITICAL_CAP = 59


def pass_rate(counts: Mapping[str, int]) -> float | None:
    """Percent of the decided checks that passed, rounded down so that only a faultless study shows 100."""
    passed, failed = counts.get(Outcome.PASS, 0), counts.get(Outcome.FAIL, 0)
    return 1000 * passed // (passed + failed) / 10 if passed + failed else None


def health(counts: Mapping[str, int], *, open_critical: int, open_unchecked: int) -> int | None:
    """Unlike the pass rate, this holds against the study each check and each open finding that had no answer."""
    if pass_rate(counts) is None and not open_unchecked:
        return None
    asked = sum(counts.get(outcome, 0) for outcome in (Outcome.PASS, Outcome.FAIL, Outcome.UNKNOWN, Outcome.ERROR))
    score = 100 * counts.get(Outcome.PASS, 0) // (asked + open_unchecked)
    return min(score, CRITICAL_CAP) if open_critical else score
