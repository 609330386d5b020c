from typing import Any

from core.consumers import WorkspaceSocket
from protocol_agent import streaming
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors


class ProtocolSocket(WorkspaceSocket):
    model = Protocol

    def opening_frames(self, workspace: Protocol) -> list[dict[str, Any]]:
        pending = selectors.turns(workspace).filter(state=Turn.State.PENDING)
        return [
            {"type": "board", "revision": selectors.board(workspace).revision},
            {"type": "turn", "number": selectors.last_turn_number(workspace)},
            *(streaming.frame(reply, reply.progress) for reply in pending if reply.progress),
        ]
