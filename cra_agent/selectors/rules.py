from django.db.models import QuerySet

from core.models import Study
from cra_agent.models import RuleVersion


def current_rules(study: Study) -> QuerySet[RuleVersion]:
    """Approved versions and drafts."""
    versions = RuleVersion.objects.filter(rule__study=study).exclude(state=RuleVersion.State.RETIRED)
    return versions.select_related("rule").order_by("rule_id", "number")


def approved_rules(study: Study) -> QuerySet[RuleVersion]:
    return current_rules(study).filter(state=RuleVersion.State.APPROVED)
