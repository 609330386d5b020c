"""Every rule template, by name, in the order in which they are offered."""

from cra_agent.engine.templates import (
    adverse_events,
    attendance,
    deviations,
    eligibility,
    series,
    signs,
    soft,
    variables,
)

_MODULES = (variables, series, eligibility, attendance, deviations, adverse_events, signs, soft)
TEMPLATES = {template.name: template for module in _MODULES for template in module.TEMPLATES}
