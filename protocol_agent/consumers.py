from typing import Any

from core.consumers import WorkspaceSocket
from protocol_agent import streaming
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.turns import last_turn_number, turns


class ProtocolSocket(WorkspaceSocket):
    model = Protocol

    def opening_frames(self, workspace: Protocol) -> list[dict[str, Any]]:
        pending = turns(workspace).filter(state=Turn.State.PENDING)
        return [
            {"type": "board", "revision": selectors.board(workspace).revision},
            {"type": "turn", "number": last_turn_number(workspace)},
            *(streaming.frame(reply, reply.progress) for reply in pending if reply.progress),
        ]
