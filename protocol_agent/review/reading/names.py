"""Whether two wordings name the same thing. Synonyms and abbreviations are not known, so "no" proves nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from protocol_agent.document.measures import name_key
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import durations_in, same_length

_LONGEST_NAME = 400
_FILLER = pattern(
    r"<(?:changes? )?from baseline|<(?:the|an?|of|in|at|to|by|on|for|from|with|after|and|changes?|mean|levels?|use"
    r"|status|exposure|incidence|incident|rates?)>|(?:相?较|与|自)基线(?:相比|时)?|变化[值量]?|发生率?|水平|情况"
    r"|使用|暴露|[的第时后率]"
)
_TERM = re.compile(r"[a-z0-9α-ω]+|[一-鿿]+")


def covers(whole: str, part: str) -> bool:
    """Every term of `part` is in `whole`, and they are not at different times."""
    return bool(_terms(part)) and _terms(part) <= _terms(whole) and not _at_other_times(whole, part)


def is_same(first: str, second: str) -> bool:
    return covers(first, second) and covers(second, first)


def named_among(text: str, names: Sequence[str]) -> list[str]:
    """Those that the text may mean, in the closest sense in which it means any."""
    return (
        [name for name in names if name_key(name) == name_key(text)]
        or [name for name in names if is_same(name, text)]
        or [name for name in names if covers(name, text) or covers(text, name)]
    )


def appears_in(text: str, name: str) -> bool:
    """For a passage, whose other words and times are about other things."""
    return bool(_terms(name)) and _terms(name) <= _split(_FILLER.sub(" ", folded(text)))


@lru_cache(maxsize=2048)
def _terms(name: str) -> frozenset[str]:
    name = name[:_LONGEST_NAME]
    for length in durations_in(name):
        name = name.replace(length.words, " ")
    return _split(_FILLER.sub(" ", folded(name)))


def _split(plain: str) -> frozenset[str]:
    """English words without a plural ending, and each pair of neighbouring Chinese characters."""
    terms = set()
    for run in _TERM.findall(plain):
        if run[0] < "一":
            terms.add(run.removesuffix("s") if len(run) > 3 else run)
        else:
            terms.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    return frozenset(terms)


def _at_other_times(first: str, second: str) -> bool:
    one, other = durations_in(first[:_LONGEST_NAME]), durations_in(second[:_LONGEST_NAME])
    return bool(one and other) and not any(same_length(a, b) for a in one for b in other)
