"""What an administrator can change about the conversation: the stages, the prompts and the intent rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from protocol_agent.domain.intent_rules import BUILT_IN_RULES, IntentRule
from protocol_agent.domain.prompts import built_in_prompt
from protocol_agent.domain.stages import STAGES, Stage


@dataclass(frozen=True)
class Playbook:
    stages: Mapping[str, Stage] = field(default_factory=lambda: STAGES)
    prompts: Mapping[tuple[str, str], str] = field(default_factory=dict)  # (name, language), where it was edited
    intent_rules: tuple[IntentRule, ...] = BUILT_IN_RULES

    def prompt(self, name: str, language: str) -> str:
        return self.prompts.get((name, language)) or built_in_prompt(name, language)
