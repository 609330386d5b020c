from typing import Any

from core.consumers import WorkspaceSocket
from core.models import Study
from cra_agent.selectors.findings import runs

SIGNAL = ("type", "id", "state")


class StudySocket(WorkspaceSocket):
    model = Study

    async def frame(self, message: dict[str, Any]) -> None:
        """Members differ in what they may see, so a frame says only that something happened. Pages then ask."""
        await self.send_json({key: value for key, value in message["frame"].items() if key in SIGNAL})

    def opening_frames(self, workspace: Study) -> list[dict[str, Any]]:
        return [{"type": "run", "id": run.pk, "state": run.state} for run in runs(workspace)[:1]]
