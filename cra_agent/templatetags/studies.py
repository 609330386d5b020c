"""REDCap's names, in the words that the study team sees on its own forms."""

from django import template

from core.language import say
from cra_agent import wording
from cra_agent.domain import gaps
from cra_agent.domain.lifecycle import TITLES
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.engine.design import Design, Field
from cra_agent.models import Finding

register = template.Library()
register.filter(wording.plain)
register.filter(wording.value_label)
register.filter(wording.form_title)
register.filter(wording.event_title)
register.filter(wording.field_type)


@register.filter
def field_in(name: str, design: Design) -> Field | None:
    return design.by_name.get(name)


@register.filter
def check_title(name: str) -> str:
    return say(BUILTIN_CHECKS[name]) if name in BUILTIN_CHECKS else name


@register.filter
def headline(finding: Finding) -> str:
    return class_title(finding.rule_class) if finding.rule_version_id else check_title(finding.check_name)


@register.filter
def state_title(finding: Finding) -> str:
    return say(TITLES[finding.resolution or finding.state])


@register.filter
def gap_note(finding: Finding) -> str:
    return say(gaps.WORDING[finding.gap])


@register.filter
def severity_title(severity: str) -> str:
    return say(wording.SEVERITIES[severity])


@register.filter
def class_title(rule_class: str) -> str:
    return say(wording.RULE_CLASSES[rule_class])
