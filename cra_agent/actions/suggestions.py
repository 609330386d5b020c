from collections.abc import Sequence
from typing import Any

from django.db import transaction

from core.audit import Access, Actor, Change, action, require
from core.errors import ConflictError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.readings import finish_reading
from cra_agent.actions.requirements import store_requirements
from cra_agent.actions.rules import approve_and_check, propose_rule
from cra_agent.domain.proposals import Dropped, Passed, free_name
from cra_agent.domain.rehearsal import OUTCOMES, Rehearsal
from cra_agent.engine.rules import Rule
from cra_agent.models import ProtocolReading, Requirement, RuleVersion, Suggestion

State = Suggestion.State
DECIDED = Text("Someone has already decided on this suggestion.")


@action("suggestions.store", Text("Finished reading the protocol"), needs=Access.SYSTEM_ONLY)
def store_suggestions(
    study: Study,
    *,
    by: Actor,
    reading: ProtocolReading,
    rehearsed: Sequence[tuple[Passed, Rehearsal]],
    dropped: Sequence[Dropped],
    model: str,
    **columns: Any,
) -> Change[None]:
    """Their passages join the coverage map, so that one whose rule is rejected shows there as uncovered."""
    for passed, rehearsal in rehearsed:
        study.suggestions.create(
            reading=reading,
            stored_definition=passed.rule.as_written(),
            passage_number=passed.excerpt.number,
            why=passed.why,
            model=model,
            rehearsal={
                "counts": {outcome: rehearsal.counts[outcome] for outcome in OUTCOMES},
                "warnings": {code: warning.to_json() for code, warning in rehearsal.warnings.items()},
            },
        )
    excerpts = [passed.excerpt for passed, _ in rehearsed]
    store_requirements(study, by=by, reading=reading, found=excerpts, origin=Requirement.Origin.MODEL)
    refused = [(each.name, each.reason.to_json()) for each in dropped]
    finish_reading(study, by=by, reading=reading, added=len(rehearsed), stored_dropped=refused, **columns)
    return Change(None)


@action("suggestion.accept", Text("Accepted a suggested rule"), needs=Permission.WRITE_RULES)
def accept_suggestion(
    study: Study, *, by: Actor, suggestion: Suggestion, edited: Rule | None = None
) -> Change[RuleVersion]:
    """Makes a draft of it. One that was rejected can still be accepted."""
    suggestion.refresh_from_db()
    if (before := suggestion.state) == State.ACCEPTED:
        raise ConflictError(DECIDED, code="state")
    proposed = suggestion.definition
    name = free_name(proposed.id, set(study.rules.values_list("code", flat=True)))  # it may have been taken since
    version = propose_rule(study, by=by, rule=edited or proposed.model_copy(update={"id": name}), after=0)
    suggestion.state, suggestion.version, suggestion.decided_by, suggestion.reason = State.ACCEPTED, version, by, ""
    suggestion.save()
    after = {"rule": str(version), "state": State.ACCEPTED, "model": suggestion.model}
    return Change(version, suggestion, {"state": before}, after | {"edited": edited not in (None, proposed)})


@transaction.atomic
def approve_suggestion(study: Study, *, by: Actor, suggestion: Suggestion, edited: Rule | None = None) -> RuleVersion:
    require(by, Permission.APPROVE_RULES, study)
    version = accept_suggestion(study, by=by, suggestion=suggestion, edited=edited)
    return approve_and_check(study, by=by, version=version)


@action("suggestion.reject", Text("Rejected a suggested rule"), needs=Permission.WRITE_RULES)
def reject_suggestion(study: Study, *, by: Actor, suggestion: Suggestion, reason: str = "") -> Change[None]:
    suggestion.refresh_from_db()
    if suggestion.state != State.OPEN:
        raise ConflictError(DECIDED, code="state")
    suggestion.state, suggestion.decided_by, suggestion.reason = State.REJECTED, by, reason
    suggestion.save()
    after = {"rule": suggestion.definition.id, "state": State.REJECTED}
    return Change(None, suggestion, {"state": State.OPEN}, after, reason)
