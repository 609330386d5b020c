"""What decides whether a section, a to-do item or a proposed wording belongs in a study."""

from collections.abc import Callable

from protocol_agent.document.ages import age_limits, names_children
from protocol_agent.document.facts import Facts
from protocol_agent.document.kinds import StudyKind
from protocol_agent.document.stated import design_words
from protocol_agent.domain.stages import NOT_APPLICABLE
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import folded, pattern

Condition = Callable[[Facts], bool]

_CLUSTERED = pattern(r"<cluster[- ]?(?:random|rct|trial)|<stepped[- ]wedge|整群随机|群组随机|阶梯")
_MATCHED = pattern(r"(?<!non-|not )<(?:matched|matching)>|(?<![非不未])(?:匹配|配对)")
_PILOT = pattern(r"<pilot>|<feasibility (?:study|trial)|预试验|可行性(?:研究|试验)")
_NOTHING = {
    *("not applicable", "none", "n/a", "na", "无", NOT_APPLICABLE.render("en").lower(), "不适用"),
    *("no follow-up", "no comparison", "no control group", "无随访", "不随访", "无对照", "无对照组"),
}


def kind_is(*kinds: StudyKind) -> Condition:
    return lambda facts: facts.kind in kinds


def both(first: Condition, second: Condition) -> Condition:
    return lambda facts: first(facts) and second(facts)


def either(*conditions: Condition) -> Condition:
    return lambda facts: any(condition(facts) for condition in conditions)


def unless(condition: Condition) -> Condition:
    return lambda facts: not condition(facts)


def always(facts: Facts) -> bool:
    return True


randomised = kind_is(StudyKind.RANDOMISED)
interventional = kind_is(StudyKind.RANDOMISED, StudyKind.INTERVENTIONAL)
cohort = kind_is(StudyKind.COHORT)
case_control = kind_is(StudyKind.CASE_CONTROL)
cross_sectional = kind_is(StudyKind.CROSS_SECTIONAL)
case_series = kind_is(StudyKind.CASE_SERIES)
loosely_observational = kind_is(StudyKind.OBSERVATIONAL)
loosely_designed = either(case_series, loosely_observational)  # the name does not say whether anyone is followed
observational = either(cohort, case_control, cross_sectional, loosely_designed)
diagnostic = kind_is(StudyKind.DIAGNOSTIC)
unknown = kind_is(StudyKind.UNKNOWN)


def _design_words(facts: Facts) -> str:
    return design_words(facts.stages.get("study_design", {}))


def size_method(facts: Facts) -> str:
    return str(facts.get("sample_size.design") or "")


def two_stage(facts: Facts) -> bool:
    return size_method(facts) == "simon"


def retrospective(facts: Facts) -> bool:
    """Wholly so: the study uses records that exist already."""
    return not interventional(facts) and facts.settled("study_design.time_direction") == "retrospective"


meets_participants = unless(retrospective)


def may_use_records_alone(facts: Facts) -> bool:
    """Also while nobody has given the time direction."""
    return not interventional(facts) and facts.settled("study_design.time_direction") in (None, "retrospective")


def follows_participants(facts: Facts) -> bool:
    if loosely_designed(facts):
        is_given = facts.get("study_design.follow_up_months") or facts.get("endpoints.follow_up")
        return bool(is_given) and has_follow_up(facts)
    return interventional(facts) or cohort(facts)


def includes_children(facts: Facts) -> bool:
    population = facts.get("pico.population") or ""
    limits = [age_limits(text) for text in (population, *(facts.get("pico.inclusion") or ()))]
    if any(ages.admit_minors for ages in limits):
        return True
    return names_children(population) and not any(ages.lower for ages in limits)


def has_visits(facts: Facts) -> bool:
    return bool(facts.get("endpoints.visits")) or (follows_participants(facts) and meets_participants(facts))


def _names_something(path: str) -> Condition:
    return lambda facts: folded(facts.get(path) or "").strip(" .。") not in _NOTHING


has_exposure = _names_something("pico.intervention")
has_comparison = _names_something("pico.comparison")
has_follow_up = _names_something("endpoints.follow_up")


def single_arm(facts: Facts) -> bool:
    if facts.kind is not StudyKind.INTERVENTIONAL:
        return False
    if arms := facts.get("study_design.arms"):
        return len(arms) == 1
    return bool(design_kinds(_design_words(facts)) & {"single_arm", "before_after"}) or not has_comparison(facts)


controlled = both(interventional, unless(single_arm))


def analytic(facts: Facts) -> bool:
    """An observational study that compares groups, and so has to deal with confounding."""
    is_survey = size_method(facts) == "prevalence" or not has_comparison(facts)
    may_compare = cross_sectional(facts) or loosely_observational(facts)
    return cohort(facts) or case_control(facts) or (may_compare and not is_survey)


confounded = either(analytic, both(controlled, unless(randomised)))


def blinded(facts: Facts) -> bool:
    """Also while nobody has said, so that the questions about blinding are asked."""
    return controlled(facts) and facts.settled("study_design.blinding") != "open"


def treatment_hidden(facts: Facts) -> bool:
    return blinded(facts) and facts.settled("study_design.blinding") != "assessor"


def clustered(facts: Facts) -> bool:
    by_cluster = facts.get("study_design.allocation_unit") == "cluster" or size_method(facts).startswith("cluster")
    return interventional(facts) and (by_cluster or bool(_CLUSTERED.search(_design_words(facts))))


def crossover(facts: Facts) -> bool:
    words = _design_words(facts)
    return interventional(facts) and any(word in words for word in ("crossover", "cross-over", "交叉"))


def matched(facts: Facts) -> bool:
    return bool(_MATCHED.search(_design_words(facts)))


def pilot(facts: Facts) -> bool:
    return bool(_PILOT.search(_design_words(facts)))


def needs_margin(facts: Facts) -> bool:
    named = facts.settled("study_design.framework") in ("non_inferiority", "equivalence")
    return named or size_method(facts).startswith(("noninferiority", "equivalence"))


def several_primaries(facts: Facts) -> bool:
    return len(facts.get("endpoints.primary") or ()) > 1
