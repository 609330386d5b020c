from core import jobs
from core.audit import SYSTEM
from core.models import Job
from cra_agent import qc
from cra_agent.actions.runs import fail_run
from cra_agent.models import QcRun


def _give_up(job: Job) -> None:
    run = QcRun.objects.get(job=job)
    fail_run(run.study, by=SYSTEM, run=run)


@jobs.handler("study.run", give_up=_give_up)
def run_checks(job: Job) -> None:
    run = QcRun.objects.get(job=job)
    run.job = job  # this attempt's, so that a worker that lost its lease cannot report progress
    qc.perform(run)
