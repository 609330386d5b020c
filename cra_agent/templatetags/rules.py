"""Rules and their rehearsals on any page."""

import json
from typing import Any

from django import template

from core.language import say
from core.models import Study
from cra_agent import rule_parts
from cra_agent.domain.rehearsal import OUTCOMES, Rehearsal
from cra_agent.engine.design import Design
from cra_agent.engine.outcomes import Outcome
from cra_agent.engine.rules import Rule
from cra_agent.engine.templates.catalogue import TEMPLATES

register = template.Library()


@register.filter
def rule_title(rule: Rule) -> str:
    return say(rule_parts.title_of(rule))


@register.filter
def rule_facts(rule: Rule, design: Design | None) -> list[rule_parts.Fact]:
    """What it tests."""
    parts = rule_parts.testing_parts(TEMPLATES.get(rule.template))
    return list(rule_parts.facts(rule, design or None, parts).values())


@register.filter
def by_outcome(rehearsal: Rehearsal) -> list[tuple[Outcome, int, list[Any]]]:
    return [(outcome, rehearsal.counts[outcome], rehearsal.examples[outcome]) for outcome in OUTCOMES]


@register.inclusion_tag("cra_agent/rules/_rehearsal.html", takes_context=True)
def rehearsal_of(context: template.Context, study: Study, rule: Rule) -> dict[str, Any]:
    """A panel that rehearses the rule as soon as it is shown. Only those who may write rules may rehearse."""
    return {"workspace": study, "rule": json.dumps(rule.as_written()), "csrf_token": context["csrf_token"]}
