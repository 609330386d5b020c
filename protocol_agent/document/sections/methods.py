"""The design, the people, and what is given, observed or tested."""

from collections.abc import Iterator

from core.documents.blocks import Block, Paragraph, Table
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.pen import Pen, Writing
from protocol_agent.document.sections import terms
from protocol_agent.document.topics.board import label_of
from protocol_agent.domain.stages import STAGES


def design(pen: Pen) -> Writing:
    yield pen.prose(
        Text(
            "In one paragraph, describe how the study runs from a participant's entry to the last measurement, using "
            "only the confirmed design."
        ),
        "pico.population",
        "pico.intervention",
        "pico.comparison",
        "endpoints.primary",
        "endpoints.follow_up",
    )
    yield from pen.field("study_design.study_type")
    if pen.get("study_design.study_type") and pen.holds(when.unknown):
        yield Paragraph(pen.blank(Text("The kind of study, on which this outline depends")))
    yield from pen.labelled(Text("Design features"), terms.joined(pen, pen.get("study_design.design_features") or []))
    yield from pen.field("study_design.framework")
    yield from pen.field("study_design.time_direction")
    if pen.holds(when.unless(when.interventional)):
        yield from blinding(pen)
    if pen.holds(when.unless(when.controlled)):
        yield from allocation(pen)
    if pen.holds(when.diagnostic):
        yield from _arms(pen)
    yield from pen.field("study_design.details")


def population(pen: Pen) -> Writing:
    yield from pen.labelled(None, pen.text("pico.population"))
    yield pen.prose(
        Text(
            "In a short paragraph, say why this population suits the research question and to whom the results will "
            "apply. Add no criterion."
        ),
        "scientific_question.content",
        "pico.inclusion",
        "pico.exclusion",
    )


def inclusion(pen: Pen) -> Writing:
    return pen.listed("pico.inclusion", Text("A person is eligible only if all of the following apply:"))


def exclusion(pen: Pen) -> Writing:
    return pen.listed("pico.exclusion", Text("A person is excluded if any of the following applies:"))


def recruitment(pen: Pen) -> Writing:
    yield from pen.field("study_design.accrual_months")
    yield from pen.field("study_design.monthly_recruitment")


def studied(pen: Pen) -> Writing:
    """The intervention of a trial, or the exposure of any other study."""
    yield from pen.labelled(terms.studied(pen), _value(pen, "pico.intervention", terms.studied(pen)))
    yield from pen.labelled(terms.compared(pen), _value(pen, "pico.comparison", terms.compared(pen)))
    yield from _arms(pen)


def _value(pen: Pen, path: str, label: Text) -> str:
    return str(pen.get(path) or pen.blank(label))


def _arms(pen: Pen) -> Iterator[Block]:
    arms = pen.get("study_design.arms")
    if not arms:
        yield from pen.field("study_design.arms")
        return
    field, is_trial = STAGES["study_design"].all_fields["arms"], pen.holds(when.interventional)
    columns = [column for column in field.columns if any(column.name in arm for arm in arms)]
    headings = {
        "name": Text("Study group"),
        "role": Text("Role in the comparison"),
        "description": Text("What it receives") if is_trial else Text("Who belongs to it"),
    }
    roles = {
        "experimental": Text("Experimental group") if is_trial else Text("Exposed group"),
        "control": Text("Control"),
    }
    if pen.holds(when.case_control):
        roles["experimental"] = Text("People with the outcome (cases)")
    rows = [
        [
            pen.say(roles[arm["role"]]) if column.name == "role" and "role" in arm else arm.get(column.name, "—")
            for column in columns
        ]
        for arm in arms
    ]
    widths = [5 if column.name == "description" else 3 for column in columns]
    yield Table(
        pen.say(Text("Groups of the study")), [[pen.say(headings[column.name]) for column in columns], *rows], widths
    )


def allocation(pen: Pen) -> Writing:
    yield from pen.labelled(label_of("study_design.allocation_ratio"), terms.ratio(pen))
    yield from pen.field("study_design.allocation_unit")


def blinding(pen: Pen) -> Writing:
    yield from pen.field("study_design.blinding")
    yield from pen.answers("open_label_bias")


def confounding(pen: Pen) -> Writing:
    yield from pen.listed("endpoints.confounders", Text("The following factors are taken into account:"))
    yield pen.prose(
        Text(
            "In a short paragraph, explain how the listed factors bear on the outcome. Allocation is random, so do not "
            "call them confounders. Add no factor and no method."
        )
        if pen.holds(when.randomised)
        else Text(
            "In one paragraph, explain how the listed factors could be related both to what is studied and to the "
            "outcome. Add no factor and no method."
        ),
        "pico.intervention",
        "pico.outcome",
    )


def index_test(pen: Pen) -> Writing:
    return pen.labelled(terms.studied(pen), _value(pen, "pico.intervention", terms.studied(pen)))


def reference_standard(pen: Pen) -> Writing:
    return pen.labelled(terms.compared(pen), _value(pen, "pico.comparison", terms.compared(pen)))


def follow_up(pen: Pen) -> Writing:
    yield from pen.field("endpoints.follow_up")
    yield from pen.field("study_design.follow_up_months")
