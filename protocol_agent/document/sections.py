"""The protocol's numbered sections, in the order of ICH M11, worded to suit trials and observational studies alike."""

from core.documents.blocks import Block, Heading, Items, Line, Paragraph, Table, spans
from core.text import Text
from protocol_agent.document import sample_size
from protocol_agent.document.facts import Facts
from protocol_agent.domain.stages import STAGES

SYNOPSIS_FIELDS = (
    ("scientific_question", "content"),
    ("study_design", "study_type"),
    ("pico", "population"),
    ("pico", "intervention"),
    ("pico", "comparison"),
    ("endpoints", "primary"),
    ("endpoints", "secondary"),
    ("endpoints", "safety"),
    ("endpoints", "follow_up"),
)


def synopsis(facts: Facts) -> list[Block]:
    def row(stage: str, label: Text, value: Line) -> list[Line]:
        flag = ("\n", facts.review_flag(stage)) if facts.is_in_review(stage) else ()
        return [facts.say(label), (*spans(value), *flag)]

    rows: list[list[Line]] = [
        [facts.say(Text("Protocol item")), facts.say(Text("In this study"))],
        *(row(stage, facts.label(stage, name), facts.value(stage, name)) for stage, name in SYNOPSIS_FIELDS),
        row("sample_size", STAGES["sample_size"].title, sample_size.summary(facts)),
    ]
    return [
        Heading(facts.say(Text("Synopsis")), new_page=True),
        Table(facts.say(Text("The study at a glance")), rows, widths=(2, 5)),
    ]


def introduction(facts: Facts) -> list[Block]:
    supplied = [name for name in ("significance", "novelty", "feasibility") if facts.texts("topic_evaluation", name)]
    return [
        facts.heading(Text("Background and rationale")),
        *facts.to_complete(Text("Existing evidence, with references"), Text("Expected benefits and risks")),
        *facts.review_notice("topic_evaluation"),
        *(facts.labelled("topic_evaluation", name) for name in (*supplied, "summary")),
    ]


def objectives(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Objectives and endpoints")),
        facts.heading(facts.label("scientific_question", "content"), 2),
        *facts.review_notice("scientific_question"),
        facts.paragraph("scientific_question", "content"),
        *facts.review_notice("pico"),
        facts.labelled("pico", "outcome"),
        *(
            block
            for name in ("primary", "secondary", "safety")
            for block in (
                facts.heading(facts.label("endpoints", name), 2),
                *facts.review_notice("endpoints"),
                facts.items("endpoints", name),
            )
        ),
    ]


def design(facts: Facts) -> list[Block]:
    blocks = [
        facts.heading(STAGES["study_design"].title),
        *facts.review_notice("study_design"),
        facts.labelled("study_design", "study_type"),
    ]
    if features := facts.texts("study_design", "design_features"):
        blocks += [
            Paragraph(facts.lead(facts.label("study_design", "design_features")), leads_in=True),
            Items(features),
        ]
    return [
        *blocks,
        facts.labelled("study_design", "details"),
        *facts.to_complete(
            Text("Setting, sites and study period"),
            Text("Measures against bias, with allocation and blinding where they apply"),
        ),
    ]


def population(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Subjects of the study")),
        *facts.review_notice("pico"),
        facts.labelled("pico", "population"),
        *facts.to_complete(
            Text("Inclusion criteria"),
            Text("Exclusion criteria"),
            Text("Recruitment"),
            Text("Withdrawal and loss to follow-up"),
        ),
    ]


def intervention(facts: Facts) -> list[Block]:
    return [
        facts.heading(facts.label("pico", "intervention")),
        *facts.review_notice("pico"),
        facts.labelled("pico", "intervention"),
        facts.labelled("pico", "comparison"),
        *facts.to_complete(Text("How the intervention is given and stopped, or how the exposure is measured")),
    ]


def assessments(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Assessments and follow-up")),
        *facts.review_notice("endpoints"),
        facts.labelled("endpoints", "follow_up"),
        *facts.to_complete(Text("Schedule of visits and assessments")),
    ]


def safety(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Safety reporting")),
        *facts.to_complete(
            Text("How adverse events are defined and recorded"),
            Text("To whom serious adverse events are reported, and how soon"),
        ),
    ]


def statistics(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Statistical considerations")),
        facts.heading(Text("Statistical analysis"), 2),
        *facts.to_complete(Text("Analysis sets, methods for each endpoint, and missing data")),
        facts.heading(facts.label("endpoints", "confounders"), 2),
        *facts.review_notice("endpoints"),
        facts.items("endpoints", "confounders"),
        facts.heading(STAGES["sample_size"].title, 2),
        *facts.review_notice("sample_size"),
        *sample_size.section(facts),
    ]


def oversight(facts: Facts) -> list[Block]:
    return [
        facts.heading(Text("Ethics and oversight")),
        facts.heading(Text("Ethics review and consent"), 2),
        *facts.to_complete(
            Text("Ethics committee and approval number"),
            Text("Informed consent, or the request for a waiver"),
            Text("Costs to subjects, insurance and compensation"),
        ),
        facts.heading(Text("Data management and quality control"), 2),
        *facts.to_complete(Text("Data collection, storage and confidentiality"), Text("Monitoring and amendments")),
        facts.heading(Text("Team, funding and publication"), 2),
        *facts.to_complete(
            Text("Investigators and their roles"),
            Text("Funding and conflicts of interest"),
            Text("Publication and data sharing"),
        ),
    ]


def references(facts: Facts) -> list[Block]:
    return [facts.heading(Text("References")), *facts.to_complete(Text("References"))]


SECTIONS = (
    synopsis,
    introduction,
    objectives,
    design,
    population,
    intervention,
    assessments,
    safety,
    statistics,
    oversight,
    references,
)
