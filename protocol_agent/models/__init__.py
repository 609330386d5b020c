from protocol_agent.models.playbook import IntentRuleVersion, PlaybookVersion, PromptVersion, StageVersion
from protocol_agent.models.protocols import Protocol, StageState, Turn
from protocol_agent.models.review import Dismissal, Review

__all__ = [
    "Dismissal",
    "IntentRuleVersion",
    "PlaybookVersion",
    "PromptVersion",
    "Protocol",
    "Review",
    "StageState",
    "StageVersion",
    "Turn",
]
