"""Whether a text says a thing. Raising a point takes `stated`; sparing one takes only `mentioned`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from protocol_agent.domain.wording.letters import folded, pattern, sentences
from protocol_agent.domain.wording.statements import is_of_others, is_unsettled

_REACH = 200  # characters either side, which keeps a long sentence cheap
_NO = r"(?:<(?:no|not|without|never|nor|neither|cannot|ignoring|ignores?)>|n't)"
_HAN_VERB = (
    r"(?:采用|使用|应用|进行|实施|设置|涉及|给予|施加|计算|估计|考虑|报告|申请|安排|增加|包括|包含|纳入|计划|属于"
    r"|[设予做作用是含加])"
)
_HAN_NO = "(?:[不无未没][有再需会能宜法应]?|并?非|难以|忽略)"
_DENIED_HERE = pattern(rf"(?:{_NO}(?: [a-z]{{1,15}}){{0,3}} |<(?:non|un)-?|{_HAN_NO}{_HAN_VERB}{{0,2}}(?:任何)?~)$")
_DENIED_EARLIER = pattern(
    rf"{_NO}|<(?:rather than|instead of|unlike|impossible|lack of|absence of)>|{_HAN_NO}{_HAN_VERB}|[而并]非|无法"
    r"|无需|没有"
    r"|不[对由与按]|无[^,，]{1,12}[、或和及]$"
)
_DENIED_AFTER = pattern(
    r"[a-z -]{0,25}<(?:(?:is|are|was|were|will|would|be) (?:not|unethical|impossible|inappropriate|rejected"
    r"|ruled out)|cannot)>"
    r"|[a-z ]{0,15}:~(?:no|none|not|n/a)>|[^,，]{0,6}(?:不(?:可行|适用|适合|合适|现实|符合)|:~[无否不])"
)
_NOTHING = pattern(
    r"\W{0,3}(?:none|no|nil|n/?a|not (?:applicable|needed|required|planned|done|used)|无|没有|暂无|不适用|不需要"
    r"|无需|不涉及)\W{0,3}"
)
_UNDECIDED = pattern(r"<(?:tb[dc]|to be (?:decided|determined|confirmed|defined))>|待定|待确[定认]|未确?定(?!期|义)")


@lru_cache(maxsize=1024)
def mentioned(rule: re.Pattern[str], text: str) -> Sequence[re.Match[str]]:
    """Unless it is plainly denied. The matches are in the folded text."""
    return [found for found, before, after in _in_context(rule, text) if not _is_denied(before, after)]


@lru_cache(maxsize=1024)
def stated(rule: re.Pattern[str], text: str) -> Sequence[re.Match[str]]:
    """Only in a sentence that is about this study, and that neither doubts nor denies anything ahead of it."""
    return [
        found
        for found, before, after in _in_context(rule, text)
        if not (_is_denied(before, after) or _DENIED_EARLIER.search(before))
        and not (is_unsettled(before + found[0] + after) or is_of_others(before + found[0] + after))
    ]


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(folded(text).strip()))


def is_undecided(text: str) -> bool:
    return bool(_UNDECIDED.search(folded(text)))


def _is_denied(before: str, after: str) -> bool:
    return bool(_DENIED_HERE.search(before[-70:]) or _DENIED_AFTER.match(after))


def _in_context(rule: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str, str]]:
    plain = folded(text)
    for start, end in sentences(plain):
        for found in rule.finditer(plain, start, end):
            before = plain[max(start, found.start() - _REACH) : found.start()]
            yield found, before, plain[found.end() : min(end, found.end() + _REACH)]
