"""Sample-size inputs, where each is said with its name."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from protocol_agent.domain.wording.corrections import BECOMES
from protocol_agent.domain.wording.letters import Span, pattern
from protocol_agent.domain.wording.numbers import NUMBER, fractions_in, numbers_in

_AMOUNT = (
    rf"(?P<amount>(?:百分之)?(?:[-−](?=[\d.]))?{NUMBER}"
    rf"(?:~(?:%|per ?cent>)|成[一二三四五六七八九半]?)?)"
    r"(?![\d.]\d|\d|~%|~(?:[-–到至或]|\x7e|to|or)~\d)"
)
_LINK = (
    r"(?:[ :=≈]|<(?:is|of|be|to|at|will|should|about|around|roughly|approximately|set|assumed|expected|now)>"
    rf"|{BECOMES}|大[约概]|预计|估计|假设|[设定]为|[提降][高低]?到|[双单]侧|[是为取按约用在值]){{0,10}}+"
)
_RATE = "(?:(?:event|response|success|failure) )?(?:rate|risk|proportion|incidence)"
_CONTROL = "(?:control|placebo|usual[- ]care)(?: group| arm|s)?"
_TREATED = "(?:treatment|intervention|experimental)(?: group| arm)?"
_HAN_RATE = "的?(?:(?!脱落|失访|退出)[一-鿿]){0,6}?(?:率|比例)"
_LOSS = r"drop[- ]?outs?|attrition|loss to follow[- ]?up|lost to follow[- ]?up"
# The name before the number, and the name after it.
_NAMES = {
    "sd": (r"<(?:sd|standard deviation)>|标准差|σ", r" (?:sd|standard deviation)>(?!~[\d:=])"),
    "difference": (
        r"<(?:difference(?: in means)?|delta|mcid)>|差值|均[数值]差|组间差异?|两组相差|δ",
        r"[ -](?:[a-z/]{1,7} )?difference>",
    ),
    "alpha": (r"<(?:alpha|significance level|type i error)>|α|显著性水平|检验水准", r" (?:significance|alpha)>"),
    "power": (r"<power>|把握度|检验效能|统计效能|1-β", r" power>|~的?(?:把握度|检验效能)"),
    "dropout": (rf"<(?:{_LOSS})(?: rate)?>|(?:脱落|失访)率?", rf" (?:for )?(?:{_LOSS})>|~的?(?:脱落|失访)"),
    "p0": (
        rf"<p0|<{_CONTROL} {_RATE}|<{_RATE} in (?:the )?{_CONTROL}|对照组{_HAN_RATE}",
        rf" (?:in|with|on) (?:the )?{_CONTROL}>",
    ),
    "p1": (
        rf"<p1|<{_TREATED} {_RATE}|<{_RATE} in (?:the )?{_TREATED}|(?:试验|实验|治疗|干预)组{_HAN_RATE}",
        rf" (?:in|with|on) (?:the )?{_TREATED}>",
    ),
}
_NAME_FIRST = {name: pattern(f"(?:{before}){_LINK}{_AMOUNT}") for name, (before, _) in _NAMES.items()}
_NAME_LAST = {name: pattern(f"(?<![a-z\\d.–-]){_AMOUNT}(?:{after})") for name, (_, after) in _NAMES.items()}
_RANGE_BEFORE = pattern(r"\d%?~(?:[到至或]|\x7e|to|or)~$")
# A number outside these is about something else, such as "alpha 1 antitrypsin" or "power 20 W".
_FRACTIONS = {"alpha": (0, 0.5), "power": (0.5, 1), "dropout": (0, 1), "p0": (0, 1), "p1": (0, 1)}


class Assumption(NamedTuple):
    name: str
    value: float
    amount: Span
    quote: Span


def assumed(plain: str, start: int, end: int) -> Iterator[Assumption]:
    """Within one statement. A number serves one name only: in "alpha 0.05 power 0.8", 0.05 is not the power."""
    taken = set()
    for rules in (_NAME_FIRST, _NAME_LAST):
        for name, rule in rules.items():
            for match in rule.finditer(plain, start, end):
                first, last = match.span("amount")
                value = _value(name, match["amount"])
                in_range = _RANGE_BEFORE.search(plain, max(first - 12, start), first)
                if value is not None and last not in taken and not in_range:
                    taken.add(last)
                    yield Assumption(name, value, (first, last), match.span())


def _value(name: str, words: str) -> float | None:
    fractions = fractions_in(words)
    numbers = fractions or numbers_in(f"为{words}")  # as a lone 八 needs
    if len(numbers) != 1:
        return None
    number = float(min(numbers) * Decimal(-1 if words[0] in "-−" else 1))
    if name not in _FRACTIONS:  # "a difference of 10%" may be of means or of proportions
        return None if fractions or (name == "sd" and number <= 0) else number
    low, high = _FRACTIONS[name]
    return number if low <= number < high and (number or name == "dropout") else None
