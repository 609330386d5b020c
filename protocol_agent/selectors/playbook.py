import logging
from datetime import datetime
from functools import lru_cache

from django.db.models import Max, QuerySet

from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.playbook_entries import Edition, Entry, edition_of
from protocol_agent.models import PlaybookVersion

logger = logging.getLogger(__name__)


def current_playbook() -> Playbook:
    """One query by primary key, and a second only after a save in any process."""
    return current_edition().playbook


def current_edition() -> Edition:
    # With its time, because a restored backup can reach the same revision by other edits.
    return _edition_at(PlaybookVersion.objects.order_by("-pk").values_list("pk", "created_at").first())


def latest_revision() -> int:
    return PlaybookVersion.objects.aggregate(latest=Max("pk"))["latest"] or 0


def versions_of(entry: Entry) -> QuerySet[PlaybookVersion]:
    return PlaybookVersion.objects.filter(part=entry.part, key=entry.key).select_related("author").order_by("-number")


def latest_versions() -> QuerySet[PlaybookVersion]:
    latest = PlaybookVersion.objects.values("part", "key").annotate(latest=Max("pk")).values("latest")
    return PlaybookVersion.objects.filter(pk__in=latest).order_by("key")


@lru_cache(maxsize=1)
def _edition_at(last_save: tuple[int, datetime] | None) -> Edition:
    edition = edition_of(latest_versions().values_list("part", "key", "number", "edits") if last_save else ())
    for entry in edition.unusable:
        logger.warning("The edits to the %s %s are not in use: %s", entry.part, entry.key, entry.problem)
    return edition
