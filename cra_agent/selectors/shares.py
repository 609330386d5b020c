"""Runs, counts and notes as one member may see them. Each function answers with a copy, which is never saved."""

from copy import copy
from typing import TypeVar

from core.models import Study
from core.text import Text
from cra_agent.domain.sight import Sight
from cra_agent.domain.tallies import Tally
from cra_agent.models import Connection, QcRun, Share, Source

Run = TypeVar("Run", QcRun, QcRun | None)

# The reason for a failure, like a note on an upload, can quote any subject's id or value.
UNTOLD = Text("A member who sees the whole study can read why.").to_json()


def share_of(study_id: int, sight: Sight) -> Share | None:
    return Share.objects.filter(study_id=study_id, key=sight.key).first()


def stored_tallies(study: Study, sights: list[Sight]) -> dict[Sight, Tally]:
    shares = {share.key: share for share in study.shares.filter(key__in=[sight.key for sight in sights])}
    return {sight: shares[sight.key].tally for sight in sights if sight.key in shares}


def seen_run(run: Run, sight: Sight) -> Run:
    """Only the last run that is done has counts for a limited member."""
    if run is None or not sight.is_limited:
        return run
    share = Share.objects.filter(study_id=run.study_id, key=sight.key, run=run).first()
    seen = copy(run)
    seen.counts, seen.stored_unevaluated = (share.outcomes, share.stored_unevaluated) if share else ({}, None)
    seen.changes, seen.stored_problem = {}, UNTOLD if run.stored_problem else None
    seen.job = copy(run.job)
    seen.job.progress = {"step": run.job.progress.get("step")}
    return seen


def seen_source(source: Source | None, sight: Sight) -> Source | None:
    if source is None or not sight.is_limited:
        return source
    share, seen = share_of(source.study_id, sight), copy(source)
    seen.counts = source.counts | (share.size if share else {"subjects": "–", "rows": "–"})
    seen.notes, seen.losses, seen.files = [], [], {}
    return seen


def seen_connection(connection: Connection | None, sight: Sight) -> Connection | None:
    if connection is None or not sight.is_limited:
        return connection
    seen = copy(connection)
    seen.notes, seen.stored_problem = [], UNTOLD if connection.stored_problem else None
    seen.sites = {name: label for name, label in connection.sites.items() if sight.sees_site(name)}
    return seen
