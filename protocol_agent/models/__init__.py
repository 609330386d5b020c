from protocol_agent.models.protocols import Protocol, StageState, Turn

__all__ = ["Protocol", "StageState", "Turn"]
