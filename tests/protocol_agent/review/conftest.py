import pytest

from protocol_agent.actions.board import confirm_stage
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.domain.stages import STAGES
from protocol_agent.selectors import protocols as selectors
from tests.protocol_agent.review.examples import RANDOMISED, stages_and_answers


class Desk:
    """One protocol, and its review as the API gives it."""

    def __init__(self, protocol, pi, api, run_jobs):
        self.protocol, self.pi, self.api, self.run_jobs = protocol, pi, api, run_jobs
        self.page = f"/protocols/{protocol.pk}/review/"
        self.route = f"/api/v1{self.page}"

    def confirm(self, changes=None):
        """Puts the sound randomised trial on the board, with these changes."""
        stages, _ = stages_and_answers(RANDOMISED | (changes or {}), self.protocol.language)
        for code in STAGES:
            revision = selectors.board(self.protocol).revision
            confirm_stage(self.protocol, by=self.pi, stage=code, data=stages[code], revision=revision)

    def read(self):
        return self.api.get(self.route).json()

    def run(self):
        assert self.api.post(self.route).status_code == 202
        self.run_jobs()
        return self.read()

    def dismissal(self, point):
        return f"{self.route}points/{point}/dismissal/"

    @property
    def open_ids(self):
        return [point["id"] for point in self.read()["points"] if point["dismissal"] is None]


@pytest.fixture
def language():
    return "en"


@pytest.fixture
def desk(pi, api_as, run_jobs, language):
    return Desk(create_protocol(by=pi, name="Tablet X", language=language), pi, api_as(pi), run_jobs)
