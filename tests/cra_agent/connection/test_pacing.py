from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from cra_agent import pacing
from cra_agent.actions.connection import set_limits
from cra_agent.actions.studies import create_study
from cra_agent.pulling import pull
from tests.cra_agent.connection.conftest import small_project


@pytest.mark.django_db(transaction=True)
def test_workers_with_their_own_connections_share_one_limit():
    def worker(_):
        try:
            return [pacing.take_turn("redcap", 300, now=1000) for _ in range(10)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        waits = sorted(wait for some in workers.map(worker, range(4)) for wait in some)
    assert waits == pytest.approx([0] * 20 + [number / 5 for number in range(1, 21)], abs=1e-6)
    assert pacing.take_turn("other", 300, now=1000) == 0


def test_a_quiet_spell_saves_up_no_more_than_one_burst(db):
    pacing.take_turn("redcap", 300, now=0)
    waits = [pacing.take_turn("redcap", 300, now=86_400) for _ in range(400)]
    assert sum(wait < 59.9 for wait in waits) == 319


def test_every_request_of_every_study_on_a_host_waits_its_turn(redcap, pi, monkeypatch):
    waits, sandboxes = [], {create_study(by=pi, name=name): redcap(small_project()) for name in "AB"}
    monkeypatch.setattr(pacing, "wait_turn", lambda *turn: waits.append(pacing.take_turn(*turn, now=0)))
    for study, sandbox in sandboxes.items():
        sandbox.connect(study)
        sandbox.inject("server_error", times=1)
        set_limits(by=None, allowed_hosts="", requests_per_minute=15)
        pull(study)
    assert waits == [4 * number for number in range(sum(len(sandbox.requests) for sandbox in sandboxes.values()))]
