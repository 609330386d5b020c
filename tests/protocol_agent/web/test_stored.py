from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from core.errors import ConflictError
from protocol_agent.actions.board import confirm_stage, save_draft
from protocol_agent.actions.turns import post_turn
from protocol_agent.demo import load_demo_protocol
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.document import latest
from tests.protocol_agent.boards import COMPLETE, confirm

TURN = {"number": 1, "role": "assistant", "stage": "pico", "state": "done"}


@pytest.mark.direct_writes
@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("stages", {"stage": "pico"}),
        ("stages", {"stage": "endpoints", "confirmed": {}}),
        ("stages", {"stage": "endpoints", "confirmed_at": timezone.now()}),
        ("turns", TURN),
        ("turns", {**TURN, "number": 2, "role": "user", "state": "pending"}),
        ("turns", {**TURN, "number": 2, "state": "failed"}),
        ("turns", {**TURN, "number": 2, "failure": {}}),
    ],
)
def test_the_database_refuses(protocol, table, values):
    protocol.stages.create(stage="pico")
    protocol.turns.create(**TURN)
    with pytest.raises(IntegrityError):
        getattr(protocol, table).create(**values)


def test_a_confirmation_is_audited_with_before_and_after(protocol, pi):
    confirm(protocol, pi, "pico", "study_design")
    confirm(protocol, pi, "pico", population="Children")
    entry = protocol.audit_events.latest("pk")
    assert (entry.action, entry.actor) == ("stage.confirm", pi)
    assert (entry.before["pico.population"], entry.after["pico.population"]) == ("Adults", "Children")
    assert entry.after["sent_for_review"] == ["study_design"]


def test_a_draft_remembers_when_each_value_was_written(protocol, pi):
    confirm(protocol, pi, "pico")
    post_turn(protocol, by=pi, text="Hello")
    save_draft(protocol, by=pi, stage="pico", data={**COMPLETE["pico"], "outcome": "Stroke"}, revision=1)
    sources = protocol.stages.get().sources
    assert sources["population"] == {"origin": "hand", "turn": 0, "quotes": []}
    assert sources["outcome"] == {"origin": "hand", "turn": 2, "quotes": []}


def test_the_demo_loads_once_and_is_whole(pi):
    load_demo_protocol()
    load_demo_protocol()
    demo = Protocol.visible_to(pi).get()
    assert demo.is_demo
    assert selectors.board(demo).open_stages == []
    assert (latest(demo).number, latest(demo).protocol.is_draft, latest(demo).content.review.open) == (2, True, [])


@pytest.mark.django_db(transaction=True)
def test_of_several_confirmations_at_once_one_wins(protocol, pi):
    def attempt(outcome):
        try:
            confirm_stage(protocol, by=pi, stage="pico", data={**COMPLETE["pico"], "outcome": outcome}, revision=0)
        except ConflictError:
            return None
        finally:
            connection.close()
        return outcome

    with ThreadPoolExecutor(6) as pool:
        winners = list(filter(None, pool.map(attempt, "abcdef")))
    assert winners == [selectors.board(protocol).confirmed["pico"]["outcome"]]
