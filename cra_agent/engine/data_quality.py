"""REDCap's Data Quality rules, whose logic is true for a bad row and which name no field.

Where such a rule is asked, and where its findings go, never depends on the order in which its logic is written.
"""

from collections.abc import Iterator

from cra_agent.engine.design import Design
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.rules import Rule, parse_rule
from cra_agent.engine.syntax import (
    Constant,
    LogicError,
    Node,
    Operation,
    Reference,
    SmartVariable,
    parse,
    references,
    ungrouped,
)


def rule_from_data_quality(id: str, name: str, logic: str, design: Design) -> Rule:
    """Logic that cannot be read still gives a rule, which an evaluation then lists with the reason."""
    try:
        field = _field_of(parse(logic), design)
    except LogicError:
        field, require = design.record_id.name, logic  # unwrapped, so that the error's position is the one in REDCap
    else:
        require = f"not({logic.strip()}\n)" if "#" in logic or "//" in logic else f"not({logic.strip()})"
    keys = {"id": id, "class": RuleClass.VARIABLE, "severity": Severity.WARNING, "field": field, "require": require}
    return parse_rule(keys | {"message": name.strip() or logic, "data_quality": True})


def home_event(rule: Rule, design: Design) -> str:
    """For logic that gives one answer for a whole subject, the event at which its finding is shown. Otherwise ""."""
    try:
        logic = parse(rule.require)
    except LogicError:
        return ""
    if not rule.data_quality or not _names_every_event(logic, design):
        return ""
    missed = set(_tested_for_blank(logic))
    own = [each for each in references(logic) if each.field == rule.field and each.event]
    return min(own, key=lambda each: (each not in missed, each.event)).event if own else ""


def _field_of(logic: Node, design: Design) -> str:
    """The missed value, but on a form that must hold something for the rule to fire: another may have no row."""
    order = {name: number for number, name in enumerate(design.by_name)}
    read = sorted((each for each in references(logic) if each.field in order), key=lambda each: order[each.field])
    statuses = (each.field.removesuffix("_complete") for each in references(logic) if not each.event)
    if not read:
        return next((f"{form}_complete" for form in sorted(statuses) if form in design.forms), design.record_id.name)
    missed, repeating = set(_tested_for_blank(logic)), {form for _, form in design.known_repeats}
    for_subject = _names_every_event(logic, design)

    def rank(each: Reference) -> tuple[bool, ...]:
        elsewhere = each.event not in ("", "event-name") or each.instance not in ("", "current-instance")
        is_record_id = each.field == design.record_id.name and not each.event
        return is_record_id, elsewhere, design.by_name[each.field].form not in repeating

    anchor = min(read, key=lambda each: (rank(each), (each in missed) != for_subject))
    form = design.by_name[anchor.field].form
    beside = [each for each in read if design.by_name[each.field].form == form and rank(each) == rank(anchor)]
    return min(beside, key=lambda each: each not in missed).field


def _tested_for_blank(node: Node) -> Iterator[Reference]:
    if not isinstance(node, Operation):
        return
    operands = [ungrouped(operand) for operand in node.operands]
    if node.name.startswith("isblank") or (node.name == "=" and Constant("") in operands):
        yield from (operand for operand in operands if isinstance(operand, Reference))
    for operand in operands:
        yield from _tested_for_blank(operand)


def _names_every_event(node: Node, design: Design) -> bool:
    if isinstance(node, Reference):
        return "-" not in node.event if node.event else node.field == design.record_id.name
    if isinstance(node, SmartVariable):
        return node.name.startswith("record-")
    return not isinstance(node, Operation) or all(_names_every_event(operand, design) for operand in node.operands)
