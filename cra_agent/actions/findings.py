from typing import Any

from django.utils import timezone

from core.audit import Actor, Change, action
from core.errors import ConflictError, InputError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.domain.lifecycle import FindingState, Resolution
from cra_agent.models import Finding


@action("finding.confirm", Text("Confirmed a finding"), needs=Permission.CONFIRM_FINDING)
def confirm_finding(study: Study, *, by: Actor, finding: Finding) -> Change[Finding]:
    finding.refresh_from_db()
    if finding.state != FindingState.NEW:
        raise ConflictError(Text("Only a new finding can be confirmed."), code="state")
    return _move(finding, state=FindingState.CONFIRMED)


@action("finding.waive", Text("Waived a finding"), needs=Permission.WAIVE_FINDING)
def waive_finding(study: Study, *, by: Actor, finding: Finding, reason: str) -> Change[Finding]:
    if not reason.strip():
        raise InputError(Text("Give the reason for accepting the data as it is."), field="reason")
    finding.refresh_from_db()
    if not finding.is_open:
        raise ConflictError(Text("This finding is already resolved."), code="state")
    finding.resolved_by, finding.resolved_at, finding.reason = by, timezone.now(), reason
    return _move(finding, state=FindingState.RESOLVED, resolution=Resolution.WAIVED)


def _move(finding: Finding, **values: Any) -> Change[Finding]:
    before = {name: getattr(finding, name) for name in values}
    for name, value in values.items():
        setattr(finding, name, value)
    finding.save()
    return Change(finding, finding, before, {**values, "value": finding.value}, finding.reason)
