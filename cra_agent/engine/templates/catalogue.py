"""Every rule template, by name, in the order in which they are offered."""

from cra_agent.engine.templates import attendance, deviations, eligibility

TEMPLATES = {
    template.name: template for module in (eligibility, attendance, deviations) for template in module.TEMPLATES
}
