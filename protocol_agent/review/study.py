"""What several checks must know of the study. Each reading is certain, or ends the part that asked for it."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.kinds import StudyKind
from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.review.check import ExemptError, UnreadError, given
from protocol_agent.review.points import Value
from protocol_agent.review.reading.claims import mentioned, stated
from protocol_agent.review.reading.endpoints import possible_types
from protocol_agent.review.reading.names import named_among
from protocol_agent.review.reading.statistics import types_analysed
from protocol_agent.review.subject import Subject


class Shape(Enum):
    PARALLEL = auto()  # a trial of concurrent arms, randomised or not
    CROSSOVER = auto()
    SINGLE_ARM = auto()
    COHORT = auto()
    CASE_CONTROL = auto()
    CROSS_SECTIONAL = auto()
    CASE_SERIES = auto()
    DIAGNOSTIC = auto()


COMPARATIVE = (Shape.PARALLEL, Shape.CROSSOVER)
TRIALS = (StudyKind.RANDOMISED, StudyKind.INTERVENTIONAL)
NOT_A_TRIAL = Text("The study assigns no intervention.")
NOT_COMPARATIVE = Text("The study is not a trial that compares arms.")
HISTORICAL = pattern(r"<(?:historical|external|target|performance goal|baseline)>|历史|外部|目标值|自身|治疗前")
NAME_EXACTLY = Text("Word it as the primary endpoint is worded, so that the two can be matched.")

_CROSSOVER = pattern(
    r"<cross-?over(?=[ ,]{1,2}(?:trial|study|design|rct|random)|$)|交叉(?:试验|设计|对照|研究|$|[、,，])"
)
_CONCURRENT = pattern(r"<(?:concurrent|parallel)>|同期|平行")
_WITHIN_PERSON = (
    r"<split[- ](?:mouth|face|body)|<within[- ](?:person|patient|subject)[ ,]{1,2}(?:design|trial|rct|random)"
    r"|自身(?:左右)?对照"
)
_PAIRED = pattern(
    rf"{_WITHIN_PERSON}|<(?:individually|pair)[- ]matched|<matched[- ](?:pairs?|case[-– ]control)|<matched \d:\d"
    r"|\d:\d[ -]matched"
    r"|配对(?:设计|病例|的?对照)|个体匹配|\d:\d~(?:匹配|配对|配比)"
)
_MATCHED = pattern(r"<match(?:ed|ing)>(?![- ](?:placebo|sham|dummy))|(?:匹配|配对)(?!的?安慰剂)")
_GROUP_MATCHED = pattern(r"<(?:frequency|group)[- ]match|<propensity|频数匹配|成组匹配|倾向性?评分")
_CLUSTERS = pattern(
    r"<cluster[- ]?(?:randomi[sz]|rct|trial)|<stepped[- ]wedge|整群随机(?!抽样)|群组随机"
    r"|^(?:wards|schools|clinics|hospitals|villages|practices) (?:are|will be) randomi[sz]ed"
    r"|以(?:病区|科室|学校|班级|医院|社区|村)为单位(?:进行)?随机(?![抽选])"
)
_RANDOMISED = pattern(r"<random|<rcts?>|随机")
_OF_THE_PRIMARY = pattern(r"<primary (?:endpoint|outcome|analysis)>|主要(?:研究)?(?:终点|结局|分析)")
_ARM_COUNT = pattern(
    r"<(two|three|four|five|[2-5])[- ](?:parallel[- ])?(?:arm|group)s?>"
    r"|(?:分[为成]|^)([两二三四五2-5])个?(?:平行)?组|([两双三四五])臂"
)
_COUNTS = {
    word: count
    for count, words in enumerate(("two 两 二 双", "three 三", "four 四", "five 五"), 2)
    for word in (*words.split(), str(count))
}


def saying(rule: re.Pattern[str], values: Iterable[Value]) -> Value | None:
    return next((value for value in values if stated(rule, value.words)), None)


def study_type(subject: Subject) -> Value:
    return subject.field("study_design.study_type")


def kind(subject: Subject) -> StudyKind:
    is_only_denied = when.randomised(subject.facts) and not any(
        mentioned(_RANDOMISED, text.words) for text in subject.design_texts
    )
    if subject.facts.kind is StudyKind.UNKNOWN or is_only_denied:
        ask = Text("Name the kind of study, such as a randomised trial or a cohort study.")
        raise UnreadError(study_type(subject), ask)
    return subject.facts.kind


def require_trial(subject: Subject) -> None:
    if kind(subject) not in TRIALS:
        raise ExemptError(NOT_A_TRIAL)


def shape(subject: Subject) -> Shape:
    if kind(subject) is StudyKind.OBSERVATIONAL:
        raise UnreadError(
            study_type(subject), Text("Say whether it is a cohort, case-control or cross-sectional study.")
        )
    if kind(subject) not in TRIALS:
        return Shape[subject.facts.kind.name]
    if saying(_CROSSOVER, subject.design_texts):
        return Shape.CROSSOVER
    if subject.facts.kind is StudyKind.RANDOMISED:
        return Shape.PARALLEL
    if design_kinds(affirmed(study_type(subject).words)) & {"single_arm"} or when.single_arm(subject.facts):
        return Shape.SINGLE_ARM
    if len(concurrent_arms(subject)) > 1 or saying(_CONCURRENT, subject.design_texts):
        return Shape.PARALLEL
    raise UnreadError(subject.field("study_design.arms"))


def concurrent_arms(subject: Subject) -> list[str]:
    names = (str(arm["name"]) for arm in subject.rows("study_design.arms"))
    return [name for name in names if not HISTORICAL.search(folded(name))]


def arm_count(subject: Subject) -> tuple[int, Value]:
    arms = subject.field("study_design.arms")
    if arms:
        return len(arms.raw), arms
    ratio = subject.field("study_design.allocation_ratio")
    if parts := ratio_parts(ratio.words):
        return len(parts), ratio
    counts = {
        _COUNTS[found[found.lastindex or 0]]: text
        for text in subject.design_texts
        for found in stated(_ARM_COUNT, text.words)
    }
    if len(counts) != 1:
        raise UnreadError(arms)
    return counts.popitem()


def ratio_parts(text: str) -> list[float]:
    found = re.findall(r"\d{1,3}(?:\.\d{1,3})?(?: ?(?:[:∶比]|to) ?\d{1,3}(?:\.\d{1,3})?){1,9}", folded(text))
    parts = [float(part) for part in re.findall(r"[\d.]+", found[0])] if len(found) == 1 else []
    return parts if all(parts) else []


def by_cluster(subject: Subject) -> Value | None:
    """What says that clusters are allocated."""
    unit = subject.field("study_design.allocation_unit")
    return unit if unit.raw == "cluster" else saying(_CLUSTERS, subject.design_texts)


def pairing(subject: Subject) -> Value | None:
    """What says that each observation has a partner: a crossover, or individual matching."""
    if shape(subject) is Shape.CROSSOVER:
        return saying(_CROSSOVER, subject.design_texts)
    texts = [*subject.design_texts, *([subject.answer("matching")] if when.case_control(subject.facts) else [])]
    if saying(_GROUP_MATCHED, texts) or by_cluster(subject):
        return None
    if paired := saying(_PAIRED, texts):
        return paired
    if not when.interventional(subject.facts) and (unclear := saying(_MATCHED, texts)):
        raise UnreadError(unclear, Text("Say whether matching is individual or by frequency."))
    return None


def method(subject: Subject) -> Design:
    if given(subject.method).words not in DESIGNS:
        ask = Text("The size was not computed here. Ask whoever worked it out to confirm this.")
        raise UnreadError(subject.field("sample_size.source"), ask)
    return DESIGNS[subject.method.words]


def analysis(subject: Subject) -> Value:
    """The to-do item's answer or, until there is one, what the design says of the primary analysis."""
    answer = subject.answer("analysis")
    texts = (text for text in subject.design_texts if types_analysed(text.words)[0])
    return answer or saying(_OF_THE_PRIMARY, texts) or given(answer)


def primaries(subject: Subject) -> list[Value]:
    given(subject.field("endpoints.primary"))
    return subject.each("endpoints.primary")


def other_endpoints(subject: Subject) -> list[Value]:
    return [*subject.each("endpoints.secondary"), *subject.each("endpoints.safety")]


def endpoints_named(subject: Subject, name: Value) -> list[Value]:
    endpoints = [*primaries(subject), *other_endpoints(subject)]
    meant = named_among(name.words, [endpoint.words for endpoint in endpoints])
    return [endpoint for endpoint in endpoints if endpoint.words in meant]


def sized_endpoint(subject: Subject) -> Value:
    """The primary endpoint that the sample size is for."""
    named, candidates = subject.field("sample_size.endpoint"), primaries(subject)
    if named:
        candidates = [endpoint for endpoint in endpoints_named(subject, named) if endpoint in candidates]
    if len(candidates) != 1:
        raise UnreadError(named, NAME_EXACTLY if named else None)
    return candidates[0]


def types_of(subject: Subject, endpoint: Value) -> tuple[tuple[str, ...], Value]:
    """The types that an endpoint may have, the likeliest first, and the value that says so."""
    typed = subject.measure(endpoint, "type")
    if typed:
        return (typed.words,), typed
    if possible := possible_types(endpoint.words):
        return possible, endpoint
    raise UnreadError(typed)
