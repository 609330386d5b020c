"""What a message is for, as far as rules can tell."""

import logging
import re
from collections.abc import Iterable
from operator import attrgetter

from protocol_agent.domain.intent_rules import BUILT_IN_RULES, Intent, IntentRule
from protocol_agent.domain.vocabulary import compiled, expressions_in, tidy

PATTERN_SECONDS = 0.25
_LAST_SENTENCE = re.compile(r"(?<=[.!;])(?!\d)[^.!;]{2,200}$")

logger = logging.getLogger(__name__)


def intent_by_rules(text: str, *, focus: str, rules: Iterable[IntentRule] = BUILT_IN_RULES) -> Intent | None:
    """The intent of the first rule that holds, or None to leave the message open for a model."""
    rule = deciding_rule(text, focus=focus, rules=rules)
    return Intent(rule.intent) if rule else None


def deciding_rule(text: str, *, focus: str, rules: Iterable[IntentRule]) -> IntentRule | None:
    """A change of mind that is followed by a question is still a change of mind."""
    in_order = sorted((rule for rule in rules if rule.only_in in ("", focus)), key=attrgetter("priority"))
    message = tidy(text)
    rule = _first_that_holds(in_order, message)
    if rule and rule.intent in (Intent.CHAT, Intent.ASK_GUIDANCE) and (last := _LAST_SENTENCE.search(message)):
        earlier = _first_that_holds(in_order, message[: last.start()])
        return earlier if earlier and earlier.intent == Intent.REVISE else rule
    return rule


def _first_that_holds(rules: Iterable[IntentRule], message: str) -> IntentRule | None:
    for rule in rules:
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
