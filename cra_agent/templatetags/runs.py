"""What every page of a study shows about its runs, whichever app's view drew it."""

from typing import Any

from django import template
from django.template.context import Context

from core.models import Study
from cra_agent.actions.runs import can_run
from cra_agent.selectors.runs import data_time, standing_failure
from cra_agent.selectors.schedule import missed_at, schedule_of
from cra_agent.selectors.trigger import trigger_url

register = template.Library()
register.filter(can_run)


@register.inclusion_tag("cra_agent/_data_age.html")
def data_age(study: Study) -> dict[str, Any]:
    schedule = schedule_of(study)
    return {
        "workspace": study,
        "data_at": data_time(study),
        "schedule": schedule,
        "missed_at": missed_at(schedule),
        "failure": standing_failure(study),
    }


@register.inclusion_tag("cra_agent/_trigger.html", takes_context=True)
def trigger_card(context: Context, study: Study) -> dict[str, Any]:
    request = context["request"]
    return {"workspace": study, "url": trigger_url(study, request.user, request)}
