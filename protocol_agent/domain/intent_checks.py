"""What an edited intent rule must pass before it meets a message."""

import math

import regex

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.intent import PATTERN_SECONDS
from protocol_agent.domain.intent_rules import Intent, IntentRule
from protocol_agent.domain.stages import STAGES
from protocol_agent.domain.vocabulary import WORD_LISTS, compiled, expressions_in, spelt_out

MAX_NAME_LENGTH = 100
MAX_PRIORITY = 1000
MAX_PATTERN_LENGTH = 8000
MAX_PATTERN_LINES = 50
_MAX_SPELT_OUT = 200_000  # characters, with word lists and required repeats written out
_LEAST_REPEATS = regex.compile(r"\{([\d\s]+)[,}]")
_AWKWARD_MESSAGES = ("a" * 2000 + "!", "a " * 1000 + "!", "1" * 2000 + "!", "的" * 2000 + "!")


def check_rule(rule: IntentRule, *, timed: bool = True) -> None:
    """When `timed`, the patterns are also run on awkward messages."""
    if not rule.name.strip() or len(rule.name) > MAX_NAME_LENGTH:
        raise InputError(
            Text("Give the rule a name of at most %(count)s characters.", count=MAX_NAME_LENGTH), field="name"
        )
    if rule.intent not in list(Intent):
        raise InputError(Text("“%(intent)s” is not an intent.", intent=rule.intent), field="intent")
    if not 0 <= rule.priority <= MAX_PRIORITY:
        raise InputError(Text("Give a whole number from 0 to %(most)s.", most=MAX_PRIORITY), field="priority")
    if rule.only_in and rule.only_in not in STAGES:
        raise InputError(Text("“%(stage)s” is not a stage.", stage=rule.only_in), field="only_in")
    if not expressions_in(rule.pattern):
        raise InputError(Text("Give the rule a pattern."), field="pattern")
    for field, pattern in (("pattern", rule.pattern), ("unless", rule.unless)):
        try:
            _check_pattern(pattern, timed)
        except InputError as error:
            raise InputError(error.reason, field=field) from error


def _check_pattern(pattern: str, timed: bool) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(Text("A pattern can have at most %(count)s characters.", count=MAX_PATTERN_LENGTH))
    lines = expressions_in(pattern)
    if len(lines) > MAX_PATTERN_LINES:
        raise InputError(Text("A pattern can have at most %(count)s lines.", count=MAX_PATTERN_LINES))
    for line in lines:
        _check_line(line, _AWKWARD_MESSAGES if timed else ())


def _check_line(line: str, messages: tuple[str, ...]) -> None:
    try:
        _check_size(line)
        expression = compiled(line)
        for message in messages:
            expression.search(message, timeout=PATTERN_SECONDS)
    except KeyError as error:
        names = ", ".join(WORD_LISTS)
        raise InputError(
            Text("There is no word list “%(name)s”. The lists are: %(names)s.", name=error.args[0], names=names)
        ) from error
    except (regex.error, ValueError, RecursionError) as error:
        raise InputError(
            Text("“%(pattern)s” is not a regular expression: %(cause)s", pattern=line, cause=str(error))
        ) from error
    except (TimeoutError, MemoryError) as error:
        raise InputError(Text("The pattern “%(pattern)s” is too slow on a long message.", pattern=line)) from error
    if expression.search(""):
        raise InputError(Text("The pattern “%(pattern)s” matches even an empty message.", pattern=line))


def _check_size(line: str) -> None:
    """Compiling writes out each required repeat, and has no time-out."""
    counts = (int("".join(count.split()) or 1) for count in _LEAST_REPEATS.findall(line))
    if len(spelt_out(line)) * math.prod(max(count, 1) for count in counts) > _MAX_SPELT_OUT:
        raise InputError(Text("The pattern “%(pattern)s” has too many repeats or word lists.", pattern=line))
