"""What a new design changes for a study, and which of its rules it breaks."""

from collections.abc import Sequence

from core.models import Study
from core.text import Text
from cra_agent.actions.data import NewDesign
from cra_agent.domain.design_diff import design_changes
from cra_agent.engine.design import Design
from cra_agent.engine.plan import Plan
from cra_agent.engine.rules import Rule
from cra_agent.engine.setup import Setup
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.setup import setup_of


def compare_designs(study: Study, old: Design | None, new: Design) -> NewDesign:
    """A rule is also broken when the change takes away a variable or an event that it needs from the set-up."""
    if old is None or old is new or not (changes := design_changes(old, new)):
        return NewDesign(new)
    rules, setup = [version.definition for version in current_rules(study)], setup_of(study)
    before, after = _problems(old, rules, setup), _problems(new, rules, setup)
    return NewDesign(new, changes, {code: reason for code, reason in after if (code, reason) not in before})


def _problems(design: Design, rules: Sequence[Rule], setup: Setup) -> list[tuple[str, Text]]:
    checks = Plan(design, rules, setup, builtin=False).checks
    return [(check.name, check.problems[0]) for check in checks if check.problems]
