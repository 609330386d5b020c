"""What a rule would do to today's data, added up as the rows are judged."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from core.text import Text
from cra_agent.engine.outcomes import Judged, Outcome, Target

EXAMPLES = 5
MANY, NEARLY_ALL = 0.2, 0.8  # shares of the rows that could be judged
OUTCOMES = (Outcome.FAIL, Outcome.PASS, Outcome.NOT_APPLICABLE, Outcome.UNKNOWN)


@dataclass
class Difference:
    """From the version in force."""

    version: int
    failing: int = 0  # under that version
    added: int = 0
    dropped: int = 0
    added_examples: list[Judged] = field(default_factory=list)
    dropped_examples: list[Judged] = field(default_factory=list)

    def add(self, before: dict[Target, Judged], after: dict[Target, Judged]) -> None:
        added = [row for target, row in after.items() if target not in before]
        dropped = [row for target, row in before.items() if target not in after]
        self.failing += len(before)
        self.added += len(added)
        self.dropped += len(dropped)
        self.added_examples = [*self.added_examples, *added][:EXAMPLES]
        self.dropped_examples = [*self.dropped_examples, *dropped][:EXAMPLES]


@dataclass
class Rehearsal:
    """A rule that broke on a row counts as `unknown` there."""

    subjects: int
    subjects_done: int = 0
    problems: list[Text] = field(default_factory=list)  # what stops the rule whatever the data
    can_fire: bool = True  # False where its logic alone shows that it cannot
    by_model: bool = False  # a soft rule, whose rows outside the sample are unknown
    counts: Counter[Outcome] = field(default_factory=Counter)
    examples: dict[Outcome, list[Judged]] = field(default_factory=lambda: {outcome: [] for outcome in OUTCOMES})
    reasons: Counter[Text] = field(default_factory=Counter)  # why rows could not be evaluated
    failing_subjects: int = 0
    difference: Difference | None = None

    def add(self, rows: Iterable[Judged], in_force: Iterable[Judged] = ()) -> None:
        """Takes whole subjects: their rows under this rule, and under the version in force."""
        failing = {}
        for row in rows:
            outcome = Outcome.UNKNOWN if row.outcome is Outcome.ERROR else row.outcome
            self.counts[outcome] += 1
            if len(self.examples[outcome]) < EXAMPLES:
                self.examples[outcome].append(row)
            if outcome is Outcome.FAIL:
                failing[row.target] = row
            elif outcome is Outcome.UNKNOWN and row.message:
                self.reasons[row.message] += 1
        self.failing_subjects += len({target.subject for target in failing})
        if self.difference:
            self.difference.add({row.target: row for row in in_force if row.outcome is Outcome.FAIL}, failing)

    @property
    def commonest_reasons(self) -> list[tuple[Text, int]]:
        return self.reasons.most_common(10)

    @property
    def warnings(self) -> dict[str, Text]:
        """By a code that scripts can rely on."""
        failed, unknown = self.counts[Outcome.FAIL], self.counts[Outcome.UNKNOWN]
        judged = failed + self.counts[Outcome.PASS]
        share = {"failed": failed, "judged": judged}
        found = {}
        if self.problems:
            return {"cannot_run": Text("This rule cannot be evaluated: %(reason)s", reason=self.problems[0])}
        if not self.can_fire:
            found["never_fires"] = Text(
                "This rule can never fire, whatever is entered. Check the limits, and “and” against “or”."
            )
        if not self.subjects:
            found["no_data"] = Text("There are no records to try the rule on yet.")
        elif not judged:
            found["judges_nothing"] = Text("No row passes or fails, so on today's data this rule checks nothing.")
        elif failed >= NEARLY_ALL * judged:
            found["nearly_all"] = Text(
                "It fires on nearly every row that it can judge (%(failed)s of %(judged)s). Check that it is not "
                "written the wrong way round.",
                **share,
            )
        elif failed > MANY * judged:
            found["many"] = Text(
                "It fires on over a fifth of the rows that it can judge (%(failed)s of %(judged)s). Read the examples "
                "before approving it.",
                **share,
            )
        if 0 < judged < unknown and not self.by_model:
            found["mostly_unknown"] = Text("It cannot be evaluated on most of the rows to which it may apply.")
        return found
