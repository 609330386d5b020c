"""A study's checks and rules, compiled once and then run on any rows."""

from collections.abc import Iterable

from core.errors import InputError
from core.text import Text
from cra_agent.engine.builtin import builtin_checks
from cra_agent.engine.design import Design, Field
from cra_agent.engine.logic import Compiler
from cra_agent.engine.rowsets import RowSet
from cra_agent.engine.rules import Rule
from cra_agent.engine.syntax import LogicError, is_empty, parse
from cra_agent.engine.table import Schema, Table
from cra_agent.engine.values import Mode
from cra_agent.engine.verdicts import BROKEN, Check, Verdict, explain

_WHICH_ROWS = Text("It is not known whether the form is used here. Supply the instrument designations or project XML.")


class RuleCheck(Check):
    def __init__(self, rule: Rule, compiler: Compiler) -> None:
        self.name, self.rule_class, self.severity = rule.id, rule.rule_class.value, rule.severity.value
        self._message = Text.verbatim(rule.message)
        self.faults: dict[str, Text] = {}  # by the key of the rule that is at fault
        try:
            field = compiler.names.field(rule.field)
        except LogicError as error:
            field, self.faults["field"] = Field(name=rule.field, form="", type="text"), error.reason
        super().__init__(field)
        self._when = None if is_empty(rule.when) else compiler.condition(rule.when, field.form, Mode.WHEN)
        self._require = compiler.condition(rule.require, field.form, Mode.REQUIRE)
        for key, logic in (("when", self._when), ("require", self._require)):
            if logic and logic.problems:
                self.faults[key] = logic.problems[0]
        self.problems = list(self.faults.values())[:1]

    def judge(self, table: Table) -> Verdict:
        form = table.forms.get(self.field.form)
        if form is None:
            return Verdict(errors=[(self.problems[0], table.everything)])
        if self.problems or self._require.output in table.broken or (self._when and self._when.output in table.broken):
            reason = self.problems[0] if self.problems else BROKEN
            return Verdict(errors=[(reason, form.certain | form.cannot_tell)], undecided=form.possible)
        rows = form.certain
        unknown: list[tuple[Text | None, RowSet]] = []
        applies, does_not = table.answers[self._when.output] if self._when else (rows, 0)
        if self._when:
            unknown += explain(table, self._when, rows & ~(applies | does_not), list_blanks=True)
            rows &= applies
        holds, fails = table.answers[self._require.output]
        unknown += explain(table, self._require, rows & ~(holds | fails), list_blanks=True)
        if form.cannot_tell:
            unknown.append((_WHICH_ROWS, form.cannot_tell & ~does_not))
        return Verdict(rows & holds, rows & fails, unknown, (), 0, form.possible & ~form.certain)

    def messages(self, table: Table, rows: list[int], values: list[str]) -> list[Text]:
        return [self._message] * len(rows)


class Plan:
    """Threads can share a plan."""

    def __init__(self, design: Design, rules: Iterable[Rule] = ()) -> None:
        self.design = design
        compiler = Compiler(design)
        self.checks: list[Check] = [*builtin_checks(compiler), *(RuleCheck(rule, compiler) for rule in rules)]
        self.schema = Schema(compiler.names, compiler.program)


def check_rule(design: Design, rule: Rule) -> None:
    """Refuses a rule that cannot work in this study."""
    for key, reason in RuleCheck(rule, Compiler(design)).faults.items():
        raise _refusal(rule, key, reason)


def check_syntax(rule: Rule) -> None:
    """As much of `check_rule` as can be done before the study has a dictionary."""
    for key, logic in (("when", rule.when), ("require", rule.require)):
        try:
            parse(logic or "true")
        except LogicError as error:
            raise _refusal(rule, key, error.reason) from None


def _refusal(rule: Rule, key: str, reason: Text) -> InputError:
    return InputError(Text("Rule %(id)s, “%(key)s”: %(reason)s", id=rule.id, key=key, reason=reason), field=key)
