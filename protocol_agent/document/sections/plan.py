"""Which sections a protocol has, in the order of ICH M11. A section with no writer holds its to-do items alone."""

from collections.abc import Callable
from dataclasses import dataclass

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.facts import Facts
from protocol_agent.document.pen import Pen, Writing
from protocol_agent.document.sections import aims, closing, flow, methods, sample_size, summary


@dataclass(frozen=True)
class Part:
    code: str
    title: Text
    write: Callable[[Pen], Writing] | None = None
    applies: when.Condition = when.always
    parts: tuple["Part", ...] = ()


def _chapter(code: str, title: Text, *parts: Part, applies: when.Condition = when.always) -> Part:
    return Part(code, title, None, applies, parts)


def _lists_confounders(facts: Facts) -> bool:
    return bool(facts.get("endpoints.confounders"))


def _has_follow_up(facts: Facts) -> bool:
    is_given = facts.get("endpoints.follow_up") or facts.get("study_design.follow_up_months") is not None
    return bool(is_given) or when.follows_participants(facts)


_watches = when.either(when.observational, when.unknown)
_confounding = Part(
    "confounding", Text("Confounding"), methods.confounding, when.either(when.confounded, _lists_confounders)
)

ABBREVIATIONS = Part("abbreviations", Text("Abbreviations"))
PLAN = (
    _chapter(
        "summary",
        Text("Protocol summary"),
        Part("synopsis", Text("Synopsis"), summary.synopsis),
        Part("flow", Text("Study flow"), flow.flow),
        Part("schedule", Text("Schedule of activities"), summary.schedule, when.has_visits),
    ),
    _chapter(
        "introduction",
        Text("Background and rationale"),
        Part("background", Text("What is known"), aims.background),
        Part("rationale", Text("Why this study"), aims.rationale),
        Part("risks_benefits", Text("Risks and benefits")),
    ),
    _chapter(
        "aims",
        Text("Objectives and endpoints"),
        Part("objectives", Text("Study objectives"), aims.objectives),
        Part("endpoints", Text("Endpoints"), aims.endpoints),
        Part("estimand", Text("Estimand"), aims.estimand, when.interventional),
    ),
    _chapter(
        "study_design",
        Text("Study design"),
        Part("design", Text("Overall design"), methods.design),
        Part("setting", Text("Setting and dates")),
    ),
    _chapter(
        "participants",
        Text("Study participants"),
        Part("population", Text("Population"), methods.population),
        Part("inclusion", Text("Inclusion criteria"), methods.inclusion),
        Part("exclusion", Text("Exclusion criteria"), methods.exclusion),
        Part("cases_controls", Text("Cases and controls"), applies=when.case_control),
        Part("recruitment", Text("How participants are found"), methods.recruitment),
    ),
    _chapter(
        "treatment",
        Text("Intervention and concomitant care"),
        Part("intervention", Text("What participants receive"), methods.studied),
        Part("treatment_rules", Text("Changes, adherence and other care")),
        Part("allocation", Text("Allocation to groups"), methods.allocation, when.controlled),
        Part("blinding", Text("Blinding"), methods.blinding),
        applies=when.interventional,
    ),
    _chapter(
        "observation",
        Text("What is studied, and sources of error"),
        Part("exposure", Text("Factor under study"), methods.studied),
        _confounding,
        Part("bias", Text("Control of bias")),
        applies=_watches,
    ),
    _chapter(
        "tests",
        Text("Test methods"),
        Part("index_test", Text("Index test"), methods.index_test),
        Part("reference_standard", Text("Reference standard"), methods.reference_standard),
        Part("reading", Text("Timing and reading of the tests")),
        applies=when.diagnostic,
    ),
    Part("withdrawal", Text("Withdrawal and discontinuation")),
    _chapter(
        "assessments",
        Text("Assessments and data"),
        Part("data_collection", Text("Data collection")),
        Part("follow_up", Text("Follow-up"), methods.follow_up, _has_follow_up),
    ),
    Part("safety", Text("Safety reporting")),
    _chapter(
        "statistics",
        Text("Statistical considerations"),
        Part("analysis", Text("Statistical analysis")),
        Part(
            "confounding",
            Text("Covariates"),
            methods.confounding,
            when.both(when.unless(_watches), _confounding.applies),
        ),
        Part("missing_data", Text("Missing data")),
        Part("multiplicity", Text("Multiple comparisons and early looks")),
        Part("sample_size", Text("Sample size"), sample_size.sample_size),
    ),
    _chapter(
        "oversight",
        Text("Ethics and oversight"),
        Part("ethics", Text("Ethics review")),
        Part("consent", Text("Informed consent")),
        Part("compensation", Text("Costs and compensation")),
        Part("confidentiality", Text("Confidentiality")),
        Part("data_management", Text("Data management")),
        Part("monitoring", Text("Monitoring and quality control")),
    ),
    _chapter(
        "administration",
        Text("Team, funding and publication"),
        Part("team", Text("Organisation of the study")),
        Part("registration", Text("Study registration")),
        Part("funding", Text("Funding and conflicts of interest")),
        Part("dissemination", Text("Publication and data sharing")),
    ),
    ABBREVIATIONS,
    Part("references", Text("References"), closing.references),
)
