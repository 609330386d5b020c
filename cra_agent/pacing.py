"""Keeps every worker and study together under a host's rate limit, since passing it gets the address banned."""

import time

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest

from cra_agent.models import HostPace

BURST_SECONDS = 4  # of requests that may go at once after a quiet spell: 20 at the usual rate


def wait_turn(host: str, per_minute: int) -> None:
    time.sleep(take_turn(host, per_minute, now=time.time()))


def take_turn(host: str, per_minute: int, *, now: float) -> float:
    """Books one request, and answers with the seconds until it may go."""
    pace = HostPace.objects.filter(host=host)
    with transaction.atomic():
        HostPace.objects.bulk_create([HostPace(host=host)], ignore_conflicts=True)
        pace.update(paid_until=Greatest(F("paid_until"), now) + 60 / per_minute)
        return max(0.0, pace.get().paid_until - BURST_SECONDS - now)
