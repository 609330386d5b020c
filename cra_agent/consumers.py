from typing import Any

from core.consumers import WorkspaceSocket
from core.models import Study
from cra_agent.selectors.findings import runs


class StudySocket(WorkspaceSocket):
    model = Study

    def opening_frames(self, workspace: Study) -> list[dict[str, Any]]:
        return [{"type": "run", "id": run.pk, "state": run.state} for run in runs(workspace)[:1]]
