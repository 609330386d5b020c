from django.db.models import QuerySet

from core.models import Study
from cra_agent.domain.sight import Sight
from cra_agent.models import Suggestion


def suggestions(study: Study, sight: Sight, *, state: str = "") -> QuerySet[Suggestion]:
    """The newest round first, each in the model's order. A field may have been blinded since one was made."""
    rows = study.suggestions.select_related("reading", "version__rule", "decided_by").order_by("-reading_id", "pk")
    rows = rows.filter(state=state) if state else rows
    if not sight.withheld:
        return rows
    hidden = [each.pk for each in rows if not sight.sees_rule(each.definition)]
    return rows.exclude(pk__in=hidden).exclude(version__rule__code__in=sight.hidden_rules)
