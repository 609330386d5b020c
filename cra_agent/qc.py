"""One run: load the stored data, evaluate it, apply the result."""

from zoneinfo import ZoneInfo

from django.utils import timezone

from core import jobs
from core.audit import SYSTEM
from cra_agent.actions.runs import announce, apply_run
from cra_agent.domain.gaps import find_gaps
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.plan import Plan
from cra_agent.models import QcRun, Source
from cra_agent.selectors.data import rows_of
from cra_agent.selectors.findings import open_values
from cra_agent.selectors.rules import approved_rules


def perform(run: QcRun) -> None:
    study = run.study
    applied = run.finished_at is not None  # a job can be delivered again after its result was stored
    while not applied:
        _step(run, "loading")
        source, versions, as_of = Source.objects.get(study=study), list(approved_rules(study)), timezone.now()
        rows, found = rows_of(source), open_values(study)
        _step(run, "checking")
        evaluation = evaluate(
            Plan(source.design, [version.definition for version in versions]),
            rows,
            now=timezone.make_naive(as_of, ZoneInfo(study.time_zone)),
            watch=found,
        )
        gaps = find_gaps(found, evaluation, source.design, rows)
        _step(run, "saving")
        applied = apply_run(
            study, by=SYSTEM, run=run, evaluation=evaluation, gaps=gaps, source=source, versions=versions, as_of=as_of
        )


def _step(run: QcRun, step: str) -> None:
    jobs.report_progress(run.job, step=step)
    announce(run)
