"""The kind of study, which decides the outline, the to-do list and the reporting guideline."""

from enum import StrEnum

from protocol_agent.domain.fields import Data
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import folded, pattern


class StudyKind(StrEnum):
    RANDOMISED = "randomised"
    INTERVENTIONAL = "interventional"  # non-randomised or single-arm
    COHORT = "cohort"
    CASE_CONTROL = "case_control"
    CROSS_SECTIONAL = "cross_sectional"
    CASE_SERIES = "case_series"
    OBSERVATIONAL = "observational"  # with no design named beyond that
    DIAGNOSTIC = "diagnostic"
    UNKNOWN = "unknown"


# In order of precedence: a diagnostic cohort is a diagnostic study, and a nested case-control study is no cohort.
_WATCHING = (StudyKind.DIAGNOSTIC, StudyKind.CASE_CONTROL, StudyKind.COHORT, StudyKind.CROSS_SECTIONAL)
_ASSIGNING = {"non_randomised", "single_arm", "before_after", "crossover"}
_NO_OUTLINE = {"systematic_review", "qualitative"}
_NO_TRIAL = {*_NO_OUTLINE, "case_series"}
_ONLY_OBSERVES = pattern(
    r"<observational|<non-?interventional|<nested|<emulat|<(?:secondary|post[- ]hoc) analysis|<case[- ]crossover"
    r"|观察性|非干预|巢式|二次分析|事后分析|模拟|病例交叉"
)
_USES_RECORDS = pattern(
    r"<retrospective|<real[- ]world|<(?:chart|records?) review|<registry|<ecological|回顾性|真实世界|登记研究|生态学"
)
_SELF_CONTROLLED = pattern(r"<self[- ]controlled|自身对照")
_A_TRIAL = pattern(r"<trial>|<interventional>|<phase (?:[1-4]|i{1,3}|iv)[ab]?>|临床试验|对照试验|干预性")


def study_kind(design: Data) -> StudyKind:
    """The study type decides. The features and details are read only for what it leaves open."""
    study_type = affirmed(design.get("study_type") or "")
    rest = affirmed("\n".join([*(design.get("design_features") or ()), design.get("details") or ""]))
    kind = _named(study_type)
    if kind is StudyKind.INTERVENTIONAL and not design_kinds(study_type) - {"crossover"}:
        return StudyKind.RANDOMISED if _named(rest) is StudyKind.RANDOMISED else kind
    if kind is StudyKind.UNKNOWN and not design_kinds(study_type) & _NO_TRIAL:
        kind = _named(f"{study_type}\n{rest}")
    if kind is StudyKind.UNKNOWN:
        kind = _loosely_named(affirmed("\n".join([study_type, *(design.get("design_features") or ())])))
    return kind


def _loosely_named(text: str) -> StudyKind:
    named, plain = design_kinds(text), folded(text)
    if named & _NO_OUTLINE or "qualitative" in plain:
        return StudyKind.UNKNOWN
    only_observes = bool(_ONLY_OBSERVES.search(plain))
    if "case_series" not in named:
        return StudyKind.OBSERVATIONAL if only_observes or _USES_RECORDS.search(plain) else StudyKind.UNKNOWN
    if _A_TRIAL.search(plain) and not only_observes and not _USES_RECORDS.search(plain):
        return StudyKind.INTERVENTIONAL
    return StudyKind.OBSERVATIONAL if _SELF_CONTROLLED.search(plain) else StudyKind.CASE_SERIES


def _named(text: str) -> StudyKind:
    named, plain = design_kinds(text), folded(text)
    watching = next((kind for kind in _WATCHING if kind.value in named), StudyKind.UNKNOWN)
    if named & _NO_TRIAL or _ONLY_OBSERVES.search(plain):
        return StudyKind.UNKNOWN if "systematic_review" in named else watching
    if "randomised" in named and not named & {"non_randomised", "single_arm"}:
        return StudyKind.RANDOMISED
    is_trial = bool(_A_TRIAL.search(plain))
    if watching is StudyKind.DIAGNOSTIC or (watching is not StudyKind.UNKNOWN and not is_trial):
        return watching
    return StudyKind.INTERVENTIONAL if is_trial or named & _ASSIGNING else StudyKind.UNKNOWN
