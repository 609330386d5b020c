"""Runs a plan on rows: one subject's or a whole study's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import polars as pl

from core.text import Text
from cra_agent.engine.builtin import Duplicate, Hidden
from cra_agent.engine.layout import Layout, with_main_rows
from cra_agent.engine.misplaced import misplaced_values
from cra_agent.engine.outcomes import Evaluation, Failure, Outcome, Target, Unevaluated
from cra_agent.engine.plan import Plan
from cra_agent.engine.rowsets import RowSet, members
from cra_agent.engine.table import Table
from cra_agent.engine.verdicts import Check, Verdict

SLICE_CELLS = 6_000_000
_SLICES_AT_ONCE = 2
_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.UNKNOWN, Outcome.PASS, Outcome.NOT_APPLICABLE)


def evaluate(plan: Plan, rows: pl.DataFrame | None, *, now: datetime, watch: Iterable[Target] = ()) -> Evaluation:
    """`now` is the study's local time, with no zone. `watch` names the targets whose outcome is wanted in any case."""
    tally = _Tally(plan, watch)
    if rows is not None and rows.height:
        rows = with_main_rows(rows, plan.design.record_id.name)
        layout = Layout(plan.schema.names, rows)

        def read(numbers: Sequence[int]) -> Table:
            together = numbers[-1] - numbers[0] + 1 == len(numbers)
            part = rows.slice(numbers[0], len(numbers)) if together else rows[list(numbers)]
            return Table(plan.schema, layout, part, now)

        size = max(SLICE_CELLS // rows.width, 1)
        if rows.height <= size:
            tally.add(Table(plan.schema, layout, rows, now), range(rows.height))
        else:
            slices = _slices(rows[plan.design.record_id.name], size)
            with ThreadPoolExecutor(_SLICES_AT_ONCE) as pool:
                for numbers, table in zip(slices, pool.map(read, slices), strict=True):
                    tally.add(table, numbers)
    return tally.evaluation()


def _slices(subjects: pl.Series, size: int) -> list[list[int]]:
    """The numbers of about `size` rows at a time, never splitting a subject. This bounds the memory in use."""
    part = (pl.col("row").min().over("subject") // size).alias("part")
    numbered = subjects.to_frame("subject").with_row_index("row")
    return numbered.group_by(part, maintain_order=True).agg("row")["row"].to_list()


class _Tally:
    def __init__(self, plan: Plan, watch: Iterable[Target]) -> None:
        self._checks = plan.checks
        self._watch: dict[tuple[str, str], list[Target]] = defaultdict(list)
        for target in watch:
            self._watch[target.check, target.field].append(target)
        self._failures: list[tuple[int, Failure]] = []
        self._reasons: dict[Check, dict[Text, int]] = defaultdict(dict)
        self._misplaced: Counter[tuple[str, Text]] = Counter()
        self._counts: Counter[Outcome] = Counter()
        self._watched: dict[Target, Outcome] = {}

    def add(self, table: Table, numbers: Sequence[int]) -> None:
        passed = failed = unknown = errors = 0
        for check in self._checks:
            verdict = check.judge(table)
            passed += verdict.passed.bit_count()
            if verdict.failed:
                failed += verdict.failed.bit_count()
                self._add_failures(table, check, verdict.failed, numbers)
            for reason, rows in verdict.unknown:
                unknown += self._note(check, reason, rows)
            for reason, rows in verdict.errors:
                errors += self._note(check, reason, rows)
            if self._watch:
                self._answer_watch(table, check, verdict)
        for name, why, rows in misplaced_values(table):
            self._misplaced[name, why] += rows.bit_count()
            unknown += rows.bit_count()
        self._counts += {Outcome.PASS: passed, Outcome.FAIL: failed, Outcome.UNKNOWN: unknown, Outcome.ERROR: errors}

    def _note(self, check: Check, reason: Text | None, rows: RowSet) -> int:
        count = rows.bit_count()
        if reason and count:
            reasons = self._reasons[check]
            reasons[reason] = reasons.get(reason, 0) + count
        return count

    def _add_failures(self, table: Table, check: Check, failed: RowSet, numbers: Sequence[int]) -> None:
        field, places, rows = check.field, table.places, list(members(failed))
        values = [check.value(table, row) for row in rows]
        for row, value, message in zip(rows, values, check.messages(table, rows, values), strict=True):
            event, instrument, instance = check.place(table, row)
            target = Target(check.name, places.subjects[row], event, instrument or field.form, instance, field.name)
            failure = Failure(target, check.rule_class, check.severity, value, message, places.sites[row])
            self._failures.append((numbers[row], failure))

    def _answer_watch(self, table: Table, check: Check, verdict: Verdict) -> None:
        for target in self._watch.get((check.name, check.field.name), ()):
            if target.form != check.field.form and check.field.form and not isinstance(check, Duplicate):
                continue
            row = check.row_of(table, target)
            if row is not None:
                outcomes = [_outcome(verdict, 1 << each) for each in (row, *table.places.copies.get(row, ()))]
                self._watched[target] = min(outcomes, key=_WORST_FIRST.index)

    def evaluation(self) -> Evaluation:
        failures: dict[Target, Failure] = {}
        for _, failure in sorted(self._failures, key=lambda numbered: numbered[0]):
            failures.setdefault(failure.target, failure)
        unevaluated = [
            Unevaluated(check.field.name, check.name, reason, rows)
            for check in self._checks
            if check.problems or check in self._reasons
            for reason, rows in (dict.fromkeys(check.problems, 0) | self._reasons[check]).items()
        ]
        unevaluated += [Unevaluated(name, Hidden.name, why, rows) for (name, why), rows in self._misplaced.items()]
        return Evaluation(list(failures.values()), unevaluated, self._counts, self._watched)


def _outcome(verdict: Verdict, row: RowSet) -> Outcome:
    if verdict.failed & row:
        return Outcome.FAIL
    if any(rows & row for _, rows in verdict.errors):
        return Outcome.ERROR
    if (verdict.passed | verdict.cleared) & row:
        return Outcome.PASS
    if verdict.undecided & row or any(rows & row for _, rows in verdict.unknown):
        return Outcome.UNKNOWN
    return Outcome.NOT_APPLICABLE
