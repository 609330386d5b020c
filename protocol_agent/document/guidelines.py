"""The reporting guidelines as planning lists. The topics are in our words, and items about results are left out."""

from dataclasses import dataclass

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.facts import Facts


@dataclass(frozen=True)
class Requirement:
    """`needs` are keys of the to-do list. `section` is the code of the section that meets it."""

    number: str
    topic: Text
    section: str
    needs: tuple[str, ...]


@dataclass(frozen=True)
class Guideline:
    name: str
    requirements: tuple[Requirement, ...]


def _item(number: int | str, topic: Text, section: str, needs: str) -> Requirement:
    return Requirement(str(number), topic, section, tuple(needs.split()))


_SUMMARY = Text("Title and summary")
_STAGES = "stage.scientific_question stage.pico stage.study_design stage.endpoints stage.sample_size"
_BACKGROUND = "stage.topic_evaluation evidence references"
_SIZE = "stage.sample_size sample_size.rationale sample_size.endpoint margin_justification target_source"
_ELIGIBILITY = Text("Who is eligible")

SPIRIT = Guideline(
    "SPIRIT 2025",
    (
        _item(1, _SUMMARY, "synopsis", _STAGES),
        _item(2, Text("Version and identifier"), "cover", "protocol_number"),
        _item(3, Text("Investigators and their roles"), "team", "investigator institution team sponsor"),
        _item(4, Text("Study registration"), "registration", "registration"),
        _item(5, Text("Access to the protocol and analysis plan"), "dissemination", "protocol_access"),
        _item(6, Text("Data sharing"), "dissemination", "data_sharing"),
        _item(7, Text("Funding and conflicts of interest"), "funding", "funding conflicts"),
        _item(8, Text("Publication of results"), "dissemination", "dissemination"),
        _item(9, Text("Background and rationale"), "introduction", f"{_BACKGROUND} risks benefits comparator_choice"),
        _item(10, Text("Study objectives"), "objectives", "stage.scientific_question stage.pico"),
        _item(11, Text("Patient and public involvement"), "setting", "involvement"),
        _item(
            12,
            Text("Overall design"),
            "design",
            "stage.study_design study_design.framework study_design.allocation_ratio washout",
        ),
        _item(13, Text("Setting and sites"), "setting", "sites period"),
        _item(14, _ELIGIBILITY, "participants", "stage.pico pico.inclusion pico.exclusion"),
        _item(
            15,
            Text("Intervention and concomitant care"),
            "treatment",
            "stage.pico study_design.arms intervention_detail modification adherence concomitant",
        ),
        _item(16, Text("Endpoints"), "endpoints", "stage.endpoints endpoints.measures"),
        _item(17, Text("Adverse events"), "safety", "endpoints.safety adverse_events sae_reporting"),
        _item(18, Text("Schedule of activities"), "schedule", "endpoints.visits endpoints.follow_up"),
        _item(19, Text("Sample size"), "sample_size", _SIZE),
        _item(20, Text("Recruitment"), "recruitment", "recruitment"),
        _item(21, Text("Sequence generation"), "allocation", "sequence"),
        _item(22, Text("Allocation concealment"), "allocation", "concealment"),
        _item(23, Text("Access to the sequence"), "allocation", "sequence_access cluster_recruitment"),
        _item(24, Text("Blinding"), "blinding", "study_design.blinding blinding_method unblinding open_label_bias"),
        _item(25, Text("Data collection"), "data_collection", "data_collection retention withdrawal"),
        _item(26, Text("Data management"), "data_management", "data_management"),
        _item(
            27,
            Text("Statistical analysis"),
            "statistics",
            "analysis analysis_sets margin_rule secondary_analysis further_analyses missing_data multiplicity",
        ),
        _item(28, Text("Data monitoring committee"), "monitoring", "dmc interim"),
        _item(29, Text("Monitoring of conduct"), "monitoring", "monitoring"),
        _item(30, Text("Ethics review"), "ethics", "ethics_approval ethics_conduct"),
        _item(31, Text("Protocol amendments"), "ethics", "amendments"),
        _item(32, Text("Informed consent"), "consent", "consent guardian_consent future_use"),
        _item(33, Text("Confidentiality"), "confidentiality", "confidentiality"),
        _item(34, Text("Care after the study"), "compensation", "aftercare compensation"),
    ),
)

STROBE = Guideline(
    "STROBE",
    (
        _item(1, _SUMMARY, "synopsis", _STAGES),
        _item(2, Text("Background and rationale"), "introduction", _BACKGROUND),
        _item(3, Text("Study objectives"), "objectives", "stage.scientific_question stage.pico"),
        _item(
            4,
            Text("Overall design"),
            "design",
            "stage.study_design study_design.study_type study_design.time_direction",
        ),
        _item(5, Text("Setting and dates"), "setting", "sites period endpoints.follow_up"),
        _item(
            6,
            _ELIGIBILITY,
            "participants",
            "stage.pico pico.inclusion pico.exclusion sampling case_definition control_source matching time_zero",
        ),
        _item(
            7,
            Text("Outcomes, exposures and confounders"),
            "endpoints",
            "stage.endpoints endpoints.measures exposure_definition endpoints.confounders",
        ),
        _item(8, Text("Source of the data"), "data_collection", "data_source data_collection"),
        _item(9, Text("Control of bias"), "bias", "bias non_response"),
        _item(10, Text("Sample size"), "sample_size", _SIZE),
        _item(
            "11, 12",
            Text("Statistical analysis"),
            "statistics",
            "analysis analysis_sets confounder_handling further_analyses missing_data retention",
        ),
        _item(22, Text("Source of funding"), "funding", "funding"),
    ),
)

STARD = Guideline(
    "STARD 2015",
    (
        _item("1, 2", _SUMMARY, "synopsis", _STAGES),
        _item(3, Text("Background and rationale"), "introduction", f"{_BACKGROUND} intended_use"),
        _item(4, Text("Study objectives"), "objectives", "stage.scientific_question stage.pico"),
        _item(5, Text("Time direction"), "design", "study_design.time_direction"),
        _item("6, 7", _ELIGIBILITY, "participants", "stage.pico pico.inclusion pico.exclusion"),
        _item(8, Text("Setting and dates"), "setting", "sites period"),
        _item(9, Text("Sampling"), "recruitment", "sampling"),
        _item("10a", Text("Index test"), "index_test", "index_test"),
        _item("10b, 11", Text("Reference standard"), "reference_standard", "reference_standard"),
        _item(12, Text("Threshold for a positive result"), "index_test", "threshold"),
        _item(13, Text("Independent reading"), "reading", "reader_blinding"),
        _item(14, Text("Statistical analysis"), "analysis", "analysis"),
        _item(15, Text("Indeterminate results"), "reading", "indeterminate"),
        _item(16, Text("Missing data"), "missing_data", "missing_data"),
        _item(17, Text("Subgroup and sensitivity analyses"), "analysis", "further_analyses"),
        _item(18, Text("Sample size"), "sample_size", _SIZE),
        _item(22, Text("Interval between the tests"), "reading", "test_interval"),
        _item(28, Text("Study registration"), "registration", "registration"),
        _item(29, Text("Access to the protocol and analysis plan"), "dissemination", "protocol_access"),
        _item(30, Text("Source of funding"), "funding", "funding"),
    ),
)


def for_study(facts: Facts) -> Guideline:
    if when.interventional(facts):
        return SPIRIT
    return STARD if when.diagnostic(facts) else STROBE
