from protocol_agent.models.protocols import Protocol, StageState, Turn
from protocol_agent.models.review import Dismissal, Review

__all__ = ["Dismissal", "Protocol", "Review", "StageState", "Turn"]
