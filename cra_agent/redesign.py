"""What a new design changes for a study, and which of its rules it breaks."""

from core.errors import InputError
from core.models import Study
from core.text import Text
from cra_agent.actions.data import NewDesign
from cra_agent.actions.rules import check_rules
from cra_agent.domain.design_diff import design_changes
from cra_agent.engine.design import Design
from cra_agent.engine.rules import Rule
from cra_agent.selectors.rules import current_rules


def compare_designs(study: Study, old: Design | None, new: Design) -> NewDesign:
    if old is None or old is new or not (changes := design_changes(old, new)):
        return NewDesign(new)
    rules = [version.definition for version in current_rules(study)]
    broken = {rule.id: fault for rule in rules if (fault := _fault(rule, new)) and fault != _fault(rule, old)}
    return NewDesign(new, changes, broken)


def _fault(rule: Rule, design: Design) -> Text | None:
    try:
        check_rules([rule], design)
    except InputError as error:
        return error.reason
    return None
