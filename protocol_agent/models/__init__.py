from protocol_agent.models.playbook import IntentRuleVersion, PlaybookVersion, PromptVersion, StageVersion
from protocol_agent.models.protocols import Confirmation, Protocol, StageState, Turn
from protocol_agent.models.review import Dismissal, Review

__all__ = [
    "Confirmation",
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
