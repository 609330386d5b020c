import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac

from core import jobs, live
from core.audit import Access, Actor, Change, action
from core.errors import ConflictError
from core.models import Job, Study
from core.roles import Permission
from core.text import Text
from cra_agent.domain.gaps import Gap
from cra_agent.domain.lifecycle import FindingState, Resolution
from cra_agent.domain.reconcile import reconcile
from cra_agent.domain.sight import EVERYTHING
from cra_agent.engine.outcomes import Evaluation, Failure, Target
from cra_agent.listing import masked
from cra_agent.models import Finding, QcRun, RuleVersion, Source
from cra_agent.selectors.findings import is_current, stored_findings, totals

BATCH = 500
DESCRIPTION = ["site", "rule_class", "severity", "value", "message", "rule_version", "evidence", "gap"]
LIFE = ["state", "opened_at", "resolution", "resolved_at", "resolved_by", "reason"]


@action("run.start", Text("Started a check"), needs=Permission.RUN_CHECKS)
def start_run(study: Study, *, by: Actor) -> Change[QcRun]:
    """A run that has not begun will see everything stored so far, so a second request shares it."""
    if not Source.objects.filter(study=study).exists():
        raise ConflictError(Text("There is nothing to check yet. Upload a REDCap export first."), code="no_data")
    if waiting := study.runs.filter(job__state=Job.State.QUEUED, job__attempts=0).first():
        return Change(waiting)
    job = jobs.enqueue("study.run", {}, lock_key=f"study:{study.pk}")
    run = study.runs.create(job=job, started_by=by)
    announce(run)
    return Change(run, run, after={"state": run.state})


@action("run.apply", Text("Stored the results of a check"), needs=Access.SYSTEM_ONLY)
def apply_run(
    study: Study,
    *,
    by: Actor,
    run: QcRun,
    evaluation: Evaluation,
    gaps: Mapping[Target, Gap],
    source: Source,
    versions: Sequence[RuleVersion],
    as_of: datetime,
) -> Change[bool]:
    """Stores nothing, and answers False, if the data or the rules changed while they were being evaluated."""
    if not is_current(study, source.revision, [version.pk for version in versions]):
        return Change(False)
    before, now = totals(study, EVERYTHING), timezone.now()
    version_of = {version.rule.code: version.pk for version in versions}
    evidence_of = cache(lambda failure: _evidence(failure, version_of))
    changes = reconcile(evaluation, gaps, stored_findings(study), evidence_of)

    def store(failures: list[Failure], columns: list[str]) -> list[int]:
        findings = [
            _finding(masked(failure, source.design), study_id=study.pk, opened_at=now, evidence=evidence_of(failure))
            for failure in failures
        ]
        for finding in findings:
            finding.rule_version_id = version_of.get(finding.check_name)
        key = ["study", *Finding.KEY]
        Finding.objects.bulk_create(findings, BATCH, update_conflicts=True, unique_fields=key, update_fields=columns)
        return [finding.pk for finding in findings]

    opened, refreshed = store(changes.opened, DESCRIPTION + LIFE), store(changes.refreshed, DESCRIPTION)
    _update(changes.cleared, state=FindingState.RESOLVED, resolution=Resolution.CLEARED, resolved_at=now, gap="")
    for gap in set(changes.unchecked.values()):
        _update([pk for pk, its_gap in changes.unchecked.items() if its_gap == gap], gap=gap)

    run.finished_at, run.as_of, run.source_revision = now, as_of, source.revision
    run.rule_versions, run.counts = list(version_of.values()), dict(evaluation.counts)
    run.changes = {"opened": len(opened), "cleared": len(changes.cleared)}
    run.stored_unevaluated = [{**entry._asdict(), "reason": entry.reason.to_json()} for entry in evaluation.unevaluated]
    run.save()
    announce(run)
    ids = {"opened": opened, "updated": refreshed, "cleared": changes.cleared, "not_rechecked": [*changes.unchecked]}
    after = totals(study, EVERYTHING) | {f"findings_{name}": ids[name] for name in ids if ids[name]}
    return Change(True, run, before, after)


@action("run.fail", Text("A check failed"), needs=Access.SYSTEM_ONLY)
def fail_run(study: Study, *, by: Actor, run: QcRun) -> Change[None]:
    if not study.runs.filter(pk=run.pk, finished_at=None).update(finished_at=timezone.now(), failed=True):
        return Change(None)
    run.refresh_from_db()
    announce(run)
    return Change(None, run, {"state": "running"}, {"state": "failed", "error": run.job.error})


def announce(run: QcRun) -> None:
    live.publish(run.study_id, {"type": "run", "id": run.pk, "state": run.state})


def _evidence(failure: Failure, version_of: Mapping[str, int]) -> str:
    facts = [failure.value, version_of.get(failure.target.check)]
    return salted_hmac("cra_agent.evidence", json.dumps(facts), algorithm="sha256").hexdigest()


def _finding(failure: Failure, **columns: Any) -> Finding:
    return Finding(
        **dict(zip(Finding.KEY, failure.target, strict=True)),
        site=failure.site,
        rule_class=failure.rule_class,
        severity=failure.severity,
        value=failure.value,
        message=failure.message.to_json(),
        **columns,
    )


def _update(ids: list[int], **values: Any) -> None:
    for start in range(0, len(ids), BATCH):
        Finding.objects.filter(pk__in=ids[start : start + BATCH]).update(**values)
