"""Every rule template, by name, in the order in which they are offered."""

from cra_agent.engine.templates import deviations, eligibility

TEMPLATES = {template.name: template for module in (eligibility, deviations) for template in module.TEMPLATES}
