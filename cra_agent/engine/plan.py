"""A study's checks and rules, compiled once and then run on any rows."""

from collections.abc import Iterable

from core.errors import InputError
from core.text import Text
from cra_agent.engine.builtin import builtin_checks
from cra_agent.engine.design import Coverage, Design
from cra_agent.engine.logic import Compiler
from cra_agent.engine.rule_checks import RuleCheck, rule_check
from cra_agent.engine.rules import Rule
from cra_agent.engine.syntax import LogicError, parse
from cra_agent.engine.table import Schema
from cra_agent.engine.verdicts import Check


class Plan:
    """Threads can share a plan."""

    def __init__(self, design: Design, rules: Iterable[Rule] = ()) -> None:
        self.design = design
        compiler = Compiler(design)
        self.checks: list[Check] = [*builtin_checks(compiler), *(rule_check(rule, compiler) for rule in rules)]
        self.schema = Schema(compiler.names, compiler.program)


def check_rule(design: Design, rule: Rule) -> None:
    """Refuses a rule that cannot work in this study, whichever records it is given."""
    any_records = design.changed(coverage=Coverage(unlisted_options=design.coverage.unlisted_options))
    for key, reason in RuleCheck(rule, Compiler(any_records)).mistakes.items():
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
