import pytest

from protocol_agent.actions.protocols import create_protocol


@pytest.fixture
def protocol(pi):
    return create_protocol(by=pi, name="Drug X", language="en")


@pytest.fixture
def api(api_as, pi):
    return api_as(pi)


@pytest.fixture
def route(protocol):
    return f"/api/v1/protocols/{protocol.pk}/"
