"""What a message is for, as far as rules can tell."""

import logging
from collections.abc import Iterable
from operator import attrgetter

from protocol_agent.domain.intent_rules import BUILT_IN_RULES, Intent, IntentRule
from protocol_agent.domain.vocabulary import compiled, expressions_in, tidy

PATTERN_SECONDS = 0.25

logger = logging.getLogger(__name__)


def intent_by_rules(text: str, *, focus: str, rules: Iterable[IntentRule] = BUILT_IN_RULES) -> Intent | None:
    """The intent of the first rule that holds, or None to leave the message open for a model."""
    rule = deciding_rule(text, focus=focus, rules=rules)
    return Intent(rule.intent) if rule else None


def deciding_rule(text: str, *, focus: str, rules: Iterable[IntentRule]) -> IntentRule | None:
    message = tidy(text)
    for rule in sorted(rules, key=attrgetter("priority")):
        if rule.only_in not in ("", focus):
            continue
        try:
            if _found(rule.pattern, message) and not _found(rule.unless, message):
                return rule
        except (TimeoutError, MemoryError):
            # This rule might have held, so no later one may decide in its place.
            logger.warning("The intent rule %r ran out of time", rule.name)
            return None
    return None


def compile_built_in_rules() -> None:
    for rule in BUILT_IN_RULES:
        for line in (*expressions_in(rule.pattern), *expressions_in(rule.unless)):
            compiled(line)


def _found(pattern: str, message: str) -> bool:
    """Line by line, which is quicker than one long alternation and keeps each line's groups its own."""
    return any(compiled(line).search(message, timeout=PATTERN_SECONDS) for line in expressions_in(pattern))
