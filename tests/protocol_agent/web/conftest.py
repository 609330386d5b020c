from collections import deque

import pytest

from protocol_agent.actions.protocols import create_protocol
from tests.protocol_agent.boards import COMPLETE, confirm
from tests.protocol_agent.web.drafts import Desk, well_behaved


@pytest.fixture
def protocol(pi):
    return create_protocol(by=pi, name="Drug X", language="en")


@pytest.fixture
def api(api_as, pi):
    return api_as(pi)


@pytest.fixture
def route(protocol):
    return f"/api/v1/protocols/{protocol.pk}/"


class Talk:
    """A conversation through the API. With a model, each message comes with what the model will say and file."""

    def __init__(self, api, route, run_jobs):
        self.api, self.route, self.run_jobs = api, route, run_jobs
        self.replies, self.filings, self.intents = deque(), deque(), deque()

    def respond(self, request):
        if not request.wants_json:
            return self.replies.popleft() if self.replies else "Noted."
        if "form_now" in request.text:
            return self.filings.popleft() if self.filings else {"entries": []}
        return self.intents.popleft() if self.intents else {"intent": "provide_info"}

    def say(self, text, reply=None, files=None):
        self.replies.extend(reply if isinstance(reply, list) else [reply] * (reply is not None))
        self.filings.extend([{"entries": files}] if files is not None else [])
        assert self.api.post(f"{self.route}messages/", {"text": text}).status_code == 202
        self.run_jobs()
        return self.turns[-1]

    def focus(self, stage):
        assert self.api.patch(self.route, {"focus": stage}).status_code == 200

    @property
    def turns(self):
        return self.api.get(f"{self.route}messages/?page_size=500").json()["results"]

    @property
    def board(self):
        return self.api.get(self.route).json()

    def draft(self, stage):
        return self.board["stages"][stage]["draft"]

    @property
    def asked_for_replies(self):
        return [request for request in self.model.requests if not request.wants_json]

    @property
    def prompt(self):
        return self.asked_for_replies[-1].messages[0]["content"]


@pytest.fixture
def interview(api, route, run_jobs):
    return Talk(api, route, run_jobs)


@pytest.fixture
def talk(interview, model):
    model.respond, interview.model = interview.respond, model
    return interview


@pytest.fixture
def desk(api, route, run_jobs, protocol, pi):
    confirm(protocol, pi, *COMPLETE)
    return Desk(api, route, run_jobs)


@pytest.fixture
def writer(model):
    model.respond = well_behaved
    return model
