"""What a confirmed stage may leave out, but a protocol needs. Each key is the `stage.field` to fill on the board."""

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.facts import Facts
from protocol_agent.document.measures import measure_of
from protocol_agent.document.topics.topic import Topic
from protocol_agent.domain.stages import EXTERNAL, STAGES

MEASURE_NEEDS = ("type", "time_point", "metric")  # of a primary endpoint


def label_of(path: str) -> Text:
    stage, _, name = path.partition(".")
    return STAGES[stage].all_fields[name].label


def is_filled(path: str, facts: Facts) -> bool:
    value = facts.settled(path)
    if path == "study_design.study_type":
        return not when.unknown(facts)
    if path == "endpoints.measures":
        rows = (measure_of(name, value or ()) for name in facts.get("endpoints.primary") or ())
        return all(row.get(column) for row in rows for column in MEASURE_NEEDS)
    if path == "endpoints.visits":
        return any(visit.get("assessments") for visit in value or ())
    return value is not None


def _needs_arms(facts: Facts) -> bool:
    """PICO names both arms of a trial that was sized for two."""
    return when.controlled(facts) and len(facts.get("sample_size.groups") or ()) != 2


def _gap(path: str, section: str, question: Text, applies: when.Condition = when.always) -> Topic:
    return Topic(path, "board", section, label_of(path), question, (), applies)


TOPICS = (
    _gap(
        "study_design.study_type",
        "design",
        Text(
            "Name the kind of study, so that the outline fits it: a randomised, non-randomised or single-arm trial, "
            "a cohort, case-control, cross-sectional or other observational study, a case series, or a diagnostic "
            "accuracy study."
        ),
        when.unknown,
    ),
    _gap("pico.inclusion", "inclusion", Text("List the inclusion criteria one by one.")),
    _gap("pico.exclusion", "exclusion", Text("List the exclusion criteria one by one.")),
    _gap(
        "study_design.framework",
        "design",
        Text("Is the aim to show superiority, non-inferiority or equivalence?"),
        when.controlled,
    ),
    _gap("study_design.arms", "intervention", Text("Name each arm and say what it receives."), _needs_arms),
    _gap(
        "study_design.allocation_ratio",
        "allocation",
        Text("In what ratio are participants allocated to the arms?"),
        when.randomised,
    ),
    _gap(
        "study_design.blinding",
        "blinding",
        Text("Is the study open-label, assessor-blind, single-blind or double-blind?"),
        when.controlled,
    ),
    _gap(
        "study_design.time_direction",
        "design",
        Text("Are the data collected from now on, or taken from existing records?"),
        when.either(when.both(when.observational, when.unless(when.cross_sectional)), when.diagnostic),
    ),
    _gap(
        "endpoints.measures",
        "endpoints",
        Text("Give each primary endpoint a type, a time point and a definition, naming it exactly as it is listed."),
    ),
    _gap("endpoints.safety", "endpoints", Text("Which harms are measured?"), when.interventional),
    _gap("endpoints.confounders", "confounding", Text("Which factors could distort the comparison?"), when.confounded),
    _gap(
        "endpoints.follow_up",
        "follow_up",
        Text("For how long is each participant followed?"),
        lambda facts: when.follows_participants(facts) and facts.get("study_design.follow_up_months") is None,
    ),
    _gap(
        "endpoints.visits",
        "schedule",
        Text("List the visits, each with its day, its window and its assessments."),
        when.has_visits,
    ),
    _gap(
        "sample_size.endpoint",
        "sample_size",
        Text("For which of the primary endpoints was the size worked out?"),
        when.several_primaries,
    ),
    _gap(
        "sample_size.rationale",
        "sample_size",
        Text("Which paper, pilot study or judgement is behind each assumption?"),
        lambda facts: when.size_method(facts) != EXTERNAL,
    ),
)
