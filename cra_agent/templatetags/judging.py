"""Soft rules, suggestions and the coverage map on pages."""

from typing import Any

from django import template

from core.language import say
from core.models import Study
from cra_agent.domain.coverage import TITLES
from cra_agent.domain.gaps import Gap
from cra_agent.engine.rules import Rule
from cra_agent.engine.templates.catalogue import TEMPLATES
from cra_agent.models import Finding
from cra_agent.selectors.verdicts import present_pass
from llm.knowledge.links import passage_url

register = template.Library()
register.simple_tag(passage_url)


@register.filter
def cover_title(cover: str) -> str:
    return say(TITLES[cover])


@register.filter
def template_description(rule: Rule) -> str:
    return say(TEMPLATES[rule.template].description)


@register.inclusion_tag("cra_agent/judge/_models_view.html")
def models_view(study: Study, finding: Finding) -> dict[str, Any]:
    awaits = finding.is_open and finding.gap == Gap.MODEL_PASS
    return {"passed": present_pass(study, finding) if awaits else None}
