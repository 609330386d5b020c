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
    DIAGNOSTIC = "diagnostic"
    UNKNOWN = "unknown"


# In order of precedence: a diagnostic cohort is a diagnostic study, and a nested case-control study is no cohort.
_WATCHING = (StudyKind.DIAGNOSTIC, StudyKind.CASE_CONTROL, StudyKind.COHORT, StudyKind.CROSS_SECTIONAL)
_ASSIGNING = {"non_randomised", "single_arm", "before_after", "crossover"}
_NO_OUTLINE = {"systematic_review", "qualitative", "case_series"}
_ONLY_OBSERVES = pattern(
    r"<observational|<non-?interventional|<nested|<emulat|<(?:secondary|post[- ]hoc) analysis|<case[- ]crossover"
    r"|观察性|非干预|巢式|二次分析|事后分析|模拟|病例交叉"
)
_A_TRIAL = pattern(r"<trial>|<interventional>|<phase (?:[1-4]|i{1,3}|iv)[ab]?>|临床试验|对照试验|干预性")


def study_kind(design: Data) -> StudyKind:
    """The study type decides. The features and details are read only for what it leaves open."""
    study_type = affirmed(design.get("study_type") or "")
    rest = affirmed("\n".join([*(design.get("design_features") or ()), design.get("details") or ""]))
    kind = _named(study_type)
    if kind is StudyKind.INTERVENTIONAL and not design_kinds(study_type) - {"crossover"}:
        return StudyKind.RANDOMISED if _named(rest) is StudyKind.RANDOMISED else kind
    if kind is StudyKind.UNKNOWN and not design_kinds(study_type) & _NO_OUTLINE:
        kind = _named(f"{study_type}\n{rest}")
    return kind


def _named(text: str) -> StudyKind:
    named, plain = design_kinds(text), folded(text)
    watching = next((kind for kind in _WATCHING if kind.value in named), StudyKind.UNKNOWN)
    if named & _NO_OUTLINE or _ONLY_OBSERVES.search(plain):
        return StudyKind.UNKNOWN if "systematic_review" in named else watching
    if "randomised" in named and not named & {"non_randomised", "single_arm"}:
        return StudyKind.RANDOMISED
    is_trial = bool(_A_TRIAL.search(plain))
    if watching is StudyKind.DIAGNOSTIC or (watching is not StudyKind.UNKNOWN and not is_trial):
        return watching
    return StudyKind.INTERVENTIONAL if is_trial or named & _ASSIGNING else StudyKind.UNKNOWN
