"""Judges a study's own rules."""

from core.text import Text
from cra_agent.engine.data_quality import home_event
from cra_agent.engine.design import Field
from cra_agent.engine.layout import Place
from cra_agent.engine.logic import Compiler
from cra_agent.engine.outcomes import Target
from cra_agent.engine.reasons import BROKEN, explain
from cra_agent.engine.rowsets import RowSet, row_set
from cra_agent.engine.rules import Rule
from cra_agent.engine.syntax import LogicError, is_empty
from cra_agent.engine.table import FormRows, Table
from cra_agent.engine.values import Mode
from cra_agent.engine.verdicts import Check, Verdict

_WHICH_ROWS = Text("It is not known whether the form is used here. Supply the instrument designations or project XML.")
_MAY_REPEAT = Text("The form is empty for every subject here, so it may be a repeating form. Supply the project XML.")


def rule_check(rule: Rule, compiler: Compiler) -> "RuleCheck":
    event = home_event(rule, compiler.design) if rule.data_quality else ""
    return SubjectRuleCheck(rule, compiler, event) if event else RuleCheck(rule, compiler)


class RuleCheck(Check):
    def __init__(self, rule: Rule, compiler: Compiler) -> None:
        self.name, self.rule_class, self.severity = rule.id, rule.rule_class.value, rule.severity.value
        self._message = Text.verbatim(rule.message)
        self.mistakes: dict[str, Text] = {}  # by the key of the rule that holds it
        try:
            field = compiler.names.field(rule.field)
        except LogicError as error:
            field, self.mistakes["field"] = Field(name=rule.field, form="", type="text"), error.reason
        super().__init__(field)
        self._when = None if is_empty(rule.when) else compiler.condition(rule.when, field.form, Mode.WHEN)
        mode = Mode.DATA_QUALITY if rule.data_quality else Mode.REQUIRE
        self._require = compiler.condition(rule.require, field.form, mode)
        self._faults = list(self.mistakes.values())
        for key, logic in (("when", self._when), ("require", self._require)):
            if logic and logic.problems:
                self.mistakes[key] = (logic.faults or logic.problems)[0]
                self._faults += logic.faults
        self.problems = (self._faults or list(self.mistakes.values()))[:1]

    def rows(self, table: Table) -> FormRows:
        return table.forms[self.field.form]

    def judge(self, table: Table) -> Verdict:
        if not self.field.form:
            return Verdict(errors=[(self._faults[0], table.everything)])
        form = self.rows(table)
        if self._faults or self._require.output in table.broken or (self._when and self._when.output in table.broken):
            return Verdict(errors=[(self._faults[0] if self._faults else BROKEN, form.possible)])
        rows = form.certain
        unknown: list[tuple[Text | None, RowSet]] = []
        does_not = 0
        if self._when:
            applies, does_not = table.answers[self._when.output]
            if undecided := rows & ~(applies | does_not):
                unknown += explain(table, self._when, undecided, list_blanks=True)
            rows &= applies
        holds, fails = table.answers[self._require.output]
        if undecided := rows & ~(holds | fails):
            unknown += explain(table, self._require, undecided, list_blanks=True)
        if form.possible != form.certain:
            unknown += [
                (_WHICH_ROWS, form.if_designated & ~does_not),
                (_MAY_REPEAT, form.unless_it_repeats & ~does_not),
            ]
        return Verdict(rows & holds, rows & fails, unknown)

    def messages(self, table: Table, rows: list[int], values: list[str]) -> list[Text]:
        return [self._message] * len(rows)


class SubjectRuleCheck(RuleCheck):
    """Logic that names the event of every field is asked once for each subject, even one with no row at that event."""

    def __init__(self, rule: Rule, compiler: Compiler, event: str) -> None:
        super().__init__(rule, compiler)
        self._home = Place(event, "", 0)

    def _repeats(self, table: Table) -> bool:
        return table.places.layout.repeats(self._home.event, self.field.form)

    def rows(self, table: Table) -> FormRows:
        if self._repeats(table):
            rows = table.forms[self.field.form].certain & table.places.of_event(self._home.event)
        else:
            rows = row_set(list(table.places.stand_ins(self._home).values()))
        return FormRows(rows, rows, 0, 0, 0, 0)

    def value(self, table: Table, row: int) -> str:
        return super().value(table, row) if table.places.place(row).event == self._home.event else ""

    def place(self, table: Table, row: int) -> Place:
        return super().place(table, row) if self._repeats(table) else self._home

    def row_of(self, table: Table, target: Target) -> int | None:
        if self._repeats(table) or target.event != self._home.event:
            return super().row_of(table, target)
        return table.places.stand_ins(self._home).get(target.subject)
