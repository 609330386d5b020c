"""Time points and lengths of follow-up, as spans of days: protocols count a month as anything from 28 to 31."""

import re
from dataclasses import dataclass

from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import Duration, durations_in

_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
_MONTHS = {"month": 1, "year": 12}
_NOT_STUDY_TIME = pattern(
    r"<gestation|<post-?menstrual|<corrected age|(?<!quality )<of (?:age|life)>|孕|妊娠|胎龄|[月日]龄"
)
_OTHER_ORIGIN = pattern(
    r"<(?:after|post|following|from)[- ](?:the )?(?:end|last|final|complet|stop|treatment|therapy|discharge|delivery)"
    r"|(?:结束|完成|停药|末次[^,，]{0,4}|出院|分娩|产)后"
)
_OPEN_ENDED = pattern(
    r"<(?:until|at least|minimum|median|then|further|another|additional|plus|thereafter|followed by|lifelong|annually"
    r"|run-in|washout|periods?)>|\+|至少|不少于|中位|直[至到]|至(?:死亡|疾病|研究)|[之此其]后|再|终[身生]|以上|洗脱"
    r"|每个?周期"
)
ACCRUAL = pattern(r"<(?:accrual|recruitment|enrol{1,2}ment)>|入组|招募")
FOLLOW_UP = pattern(r"<follow(?:ed|[- ]up)>|随访")
_FROM_ENTRY = pattern(r"<(?:after|from|since|at)>|[后起自时]")
_CLAUSE = pattern(r"[,，;。]|<and>|<then>")
_TREATED = pattern(r"<(?:treat|therapy)|治疗|给药|用药|干预")
_REPEATS = pattern(r"(?:<every|<each|<per|每隔?)~$")
_AT = pattern(r"(?:<(?:at|to|by|within|after|through|until)|第|术后|治疗|随访|后)~$")
_COUNTED_FROM = pattern(r"(?:week|day|month|year)s? \d")
_THEN = pattern(
    r"[时后内末]| ?(?:(?:all-cause|overall|[a-z]{1,15}-free) )?(?:mortality|survival|recurrence|readmission)"
    r"| (?:cumulative )?incidence|累[积计]"
    r"|的?(?:全因|总|无[一-鿿]{1,2})?(?:死亡|病死|生存|复发|再入院)"
)


@dataclass(frozen=True)
class Days:
    least: float
    most: float
    months: float | None = None  # where it was given in months or years

    @classmethod
    def of_months(cls, months: float) -> "Days":
        return cls(28 * months, 31 * months, months)

    def is_after(self, other: "Days") -> bool:
        if self.months is not None and other.months is not None:
            return self.months > other.months
        return self.least > other.most + 1  # the first day is day 0 to some and day 1 to others

    def meets(self, first: float, last: float) -> bool:
        return self.least <= last + 1 and first - 1 <= self.most


def time_points(text: str) -> list[Days]:
    """Of a field that holds nothing but times. Empty unless all are counted from the start."""
    plain = folded(text)
    if _NOT_STUDY_TIME.search(plain) or _OTHER_ORIGIN.search(plain):
        return []
    return [_days(length) for length, before, _ in _placed(text) if not _REPEATS.search(before)]


def time_points_in_name(name: str) -> list[Days]:
    """Leaves out lengths that are part of a measure, as in a six-minute walk or a ten-year risk score."""
    if not time_points(name):
        return []
    return [
        _days(length)
        for length, before, after in _placed(name)
        if _AT.search(before) or _COUNTED_FROM.match(folded(length.words)) or _THEN.match(after)
    ]


def follow_up_length(text: str) -> Days | None:
    """The longest length named, unless follow-up is open-ended or may be the sum of several."""
    plain, lengths = folded(text), time_points(text)
    if not lengths or _OPEN_ENDED.search(plain) or (len(lengths) > 1 and _TREATED.search(plain)):
        return None
    return None if period_of(ACCRUAL, text) else max(lengths, key=lambda days: days.most)


def period_of(name: re.Pattern[str], text: str) -> float | None:
    """In months, from a text such as "18 months of accrual and 12 months of follow-up"."""
    clauses = [clause for clause in _CLAUSE.split(folded(text)) if name.search(clause)]
    if len(clauses) != 1 or _FROM_ENTRY.search(clauses[0]):
        return None
    lengths = time_points(clauses[0])
    return lengths[0].months if len(lengths) == 1 else None


def _days(length: Duration) -> Days:
    if length.unit in _MONTHS:
        return Days.of_months(float(length.amount) * _MONTHS[length.unit])
    days = float(length.amount) * _DAYS[length.unit]
    return Days(days, days)


def _placed(text: str) -> list[tuple[Duration, str, str]]:
    plain, placed, start = folded(text), [], 0
    for length in durations_in(text):
        at = text.find(length.words, start)
        placed.append((length, plain[max(at - 12, 0) : at], plain[at + len(length.words) :][:40]))
        start = at + 1
    return placed
