from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from django.utils import timezone

from core.models import Study


def local_time(study: Study, moment: datetime | None = None) -> datetime:
    """Now, unless a moment is given, as the engine takes it: on the study's clock and with no zone."""
    return timezone.make_naive(moment or timezone.now(), ZoneInfo(study.time_zone))


def zone_names() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})  # files that some systems keep among the zones
