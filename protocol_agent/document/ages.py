"""The age limits, in years, that a description of participants sets."""

from dataclasses import dataclass

from protocol_agent.domain.wording.letters import folded, pattern

_ADULT = 18
_N = r"(?<![\d.])(\d{1,3})(?![\d.]\d|\d)"
_YEARS = r"(?:years?|yrs?|周?岁)"
_NOT_YEARS = r"(?!~-?(?:months?|weeks?|days?|hours?|个?月|周(?!岁)|天|日|小时))"
_TO = r"~(?:[-–—∼至到]|\x7e|to|and)~"
_AGE = r"(?:(?<!gestational )(?<!bone )<age[ds]?|年龄)(?:[ :在为]|<(?:of|between|from|is)>|介于){0,4}"
_OLD = r"~(?:years? (?:old|of age)|周?岁)"
_FROM = r"(?:≥|\x3e=|≧|<at least|大于等于|不[小低]于|年?满)"
_ABOVE = r"(?:\x3e|<over|<above|<older than|(?<!不)大于|(?<!不)超过)"
_UP_TO = r"(?:≤|\x3c=|≦|<up to|<at most|小于等于|不[大高]于|不超过)"
_BELOW = r"(?:\x3c|<under|<below|<younger than|(?<!不)小于|[未不]满)"
_RANGES = [
    pattern(rf"{_AGE}{_N}(?:~{_YEARS})?{_TO}{_N}{_NOT_YEARS}"),
    pattern(rf"{_N}(?:周?岁)?{_TO}{_N}{_OLD}"),
]
# Which limit each sets, and whether that age itself is left out.
_LIMITS = [
    (pattern(source), is_lower, is_strict)
    for sign, is_lower, is_strict in (
        (_UP_TO, False, False),
        (_BELOW, False, True),
        (rf"(?<![未不]){_FROM}", True, False),
        (_ABOVE, True, True),
    )
    for source in (rf"{_AGE}{sign}~{_N}{_NOT_YEARS}", rf"{sign}~{_N}{_OLD}")
] + [
    (pattern(rf"{_AGE}{_N}(?:~{_YEARS})?~(?:(?:or|and) (?:over|older|above)|\+)"), True, False),
    (pattern(rf"{_N}~(?:years? (?:or|and) older|周?岁[及或]?以上)"), True, False),
    (pattern(rf"{_AGE}{_N}(?:~{_YEARS})?~(?:or|and) (?:under|younger|below)"), False, False),
    (pattern(rf"{_N}~周?岁[及或]?以下"), False, True),
]
_OTHER_AGE = pattern(r"<(?:exclud|except|onset|diagnosed (?:at|before|after)|not|if)|排除|除外|发病|起病|若|如果")
_EITHER = pattern(r"<or>|或")  # "under 40 or over 65" is no range
_CHILDREN = pattern(
    r"<(?:children|infants|neonates|newborns|adolescents|teenagers|p(?:a)?ediatric patients)>|儿童|患儿|新生儿"
    r"|婴幼?儿|早产儿|青少年"
)
_ABOUT_CHILDREN = pattern(
    r"<(?:adults?|parents?|mothers?|fathers?|carers?|caregivers?|nurses|women|survivors|exclud[a-z]{1,3}|except)>"
    r"|成年?人|家长|父母|母亲|产妇|孕妇|照[护顾]者|家属|护士|排除|除外|医院"
)


@dataclass(frozen=True)
class Limit:
    years: int
    included: int  # the nearest whole age that is surely let in

    def agrees_with(self, other: "Limit") -> bool:
        """People write "over 18" both for 18 and for 19."""
        return self.years == other.years or self.included == other.included


@dataclass(frozen=True)
class Ages:
    lower: Limit | None = None
    upper: Limit | None = None

    def __bool__(self) -> bool:
        return bool(self.lower or self.upper)

    @property
    def are_reversed(self) -> bool:
        return self.lower is not None and self.upper is not None and self.lower.years > self.upper.years

    @property
    def admit_minors(self) -> bool:
        return not self.are_reversed and any(limit and limit.included < _ADULT for limit in (self.lower, self.upper))


def age_limits(text: str) -> Ages:
    """None at all where a text sets several, or may be speaking of who is left out."""
    plain = folded(text)
    if _CHILDREN.search(plain) and _ABOUT_CHILDREN.search(plain):  # the ages may not be the participants'
        return Ages()
    lower, upper, first = set(), set(), len(plain)
    for rule in _RANGES:
        for found in rule.finditer(plain):
            lower.add(Limit(int(found[1]), int(found[1])))
            upper.add(Limit(int(found[2]), int(found[2])))
            first = min(first, found.start())
    for rule, is_lower, is_strict in _LIMITS:
        for found in rule.finditer(plain):
            years = int(found[1])
            (lower if is_lower else upper).add(Limit(years, years + (1 if is_lower else -1) * is_strict))
            first = min(first, found.start())
    if len(lower) > 1 or len(upper) > 1 or _OTHER_AGE.search(plain, 0, first + 4):
        return Ages()
    ages = Ages(next(iter(lower), None), next(iter(upper), None))
    return Ages() if ages.are_reversed and _EITHER.search(plain) else ages


def names_children(text: str) -> bool:
    plain = folded(text)
    return bool(_CHILDREN.search(plain)) and not _ABOUT_CHILDREN.search(plain)
