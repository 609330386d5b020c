"""Why the study is done, and what it measures."""

from collections.abc import Iterator

from core.documents.blocks import Block, Line, Paragraph, Strong, Table
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.measures import measure_of
from protocol_agent.document.pen import Pen, Writing
from protocol_agent.document.sections import terms
from protocol_agent.document.topics.board import MEASURE_NEEDS, label_of
from protocol_agent.domain.fields import Data
from protocol_agent.domain.stages import STAGES, listed

_QUESTION = ("scientific_question.content", "pico.population", "pico.intervention", "pico.comparison", "pico.outcome")
_MEASURE_COLUMNS = {column.name: column for column in STAGES["endpoints"].all_fields["measures"].columns}


def background(pen: Pen) -> Writing:
    yield pen.prose(
        Text(
            "In two or three paragraphs, introduce the clinical problem, the people it affects and what is still "
            "unknown, leading up to the research question. Report no study, figure or guideline that was not "
            "supplied."
        ),
        *_QUESTION,
    )
    yield from pen.field("topic_evaluation.significance")
    yield from pen.field("topic_evaluation.novelty")


def rationale(pen: Pen) -> Writing:
    yield pen.prose(
        Text("In one paragraph, explain why this type of study suits the research question."),
        *_QUESTION,
        "study_design.study_type",
    )
    yield from pen.field("topic_evaluation.feasibility")
    yield from pen.field("topic_evaluation.summary")


def objectives(pen: Pen) -> Writing:
    yield from pen.field("scientific_question.content")
    yield from pen.field("pico.outcome")
    aims = {
        "primary": _primary_objective(pen),
        "secondary": Text("To assess further outcomes in the same participants"),
        "safety": Text("To assess harms"),
    }
    names = {
        "primary": Text("Primary objective"),
        "secondary": Text("Secondary objective"),
        "safety": Text("Safety objective"),
    }
    rows: list[list[Line]] = [
        [(Strong(pen.say(names[role])), "\n", pen.say(aim)), endpoints]
        for role, aim in aims.items()
        if (endpoints := pen.text(f"endpoints.{role}"))
    ]
    headings = [pen.say(Text("Study objective")), pen.say(Text("Endpoint"))]
    yield Table(pen.say(Text("Objectives and their endpoints")), [headings, *rows])


def _primary_objective(pen: Pen) -> Text:
    names = {"studied": "pico.intervention", "compared": "pico.comparison", "outcome": "pico.outcome"}
    words = {name: pen.text(path).strip().rstrip(".。") for name, path in names.items()}
    return Text(_aim(pen).template, **words)


def _aim(pen: Pen) -> Text:
    if pen.holds(when.controlled):
        aims = {
            "superiority": Text("To test whether “%(studied)s” is superior to “%(compared)s”"),
            "non_inferiority": Text("To test whether “%(studied)s” is non-inferior to “%(compared)s”"),
            "equivalence": Text("To test whether “%(studied)s” is equivalent to “%(compared)s”"),
        }
        return aims.get(pen.get("study_design.framework"), Text("To compare “%(studied)s” with “%(compared)s”"))
    if pen.holds(when.interventional):
        return Text("To estimate “%(outcome)s” in participants given “%(studied)s”")
    if pen.holds(when.diagnostic):
        return Text("To estimate the diagnostic accuracy of “%(studied)s”")
    if pen.holds(when.analytic):
        return Text("To estimate the association between “%(studied)s” and “%(outcome)s”")
    return Text("To assess “%(outcome)s” in the study population")


def endpoints(pen: Pen) -> Writing:
    yield pen.prose(
        Text(
            "In one paragraph, explain why the primary endpoint answers the research question and matters to "
            "patients. Do not list the endpoints again."
        ),
        "scientific_question.content",
    )
    measures = pen.get("endpoints.measures") or []
    yield from pen.listed("endpoints.primary")
    yield from _undefined(pen, measures)
    yield from pen.listed("endpoints.secondary")
    yield from pen.listed("endpoints.safety")
    if measures:
        headings = [_MEASURE_COLUMNS[name].label for name in ("endpoint", "metric", "time_point")]
        rows = [[row["endpoint"], _definition(pen, row), row.get("time_point", "—")] for row in measures]
        yield Table(pen.say(label_of("endpoints.measures")), [[pen.say(label) for label in headings], *rows], (3, 5, 2))


def _definition(pen: Pen, measure: Data) -> str:
    traits = [
        pen.lead(column.label).text + pen.shown(column, measure[name])
        for name in ("type", "unit", "better")
        if name in measure and (column := _MEASURE_COLUMNS[name])
    ]
    return "\n".join(filter(None, (measure.get("metric"), terms.joined(pen, traits)))) or "—"


def _undefined(pen: Pen, measures: list[Data]) -> Iterator[Block]:
    for name in pen.get("endpoints.primary") or ():
        measure = measure_of(name, measures)
        if missing := [_MEASURE_COLUMNS[column].label for column in MEASURE_NEEDS if not measure.get(column)]:
            blank = pen.blank(Text("Details of the primary endpoint (%(details)s)", details=listed(missing)))
            yield Paragraph((pen.lead(Text.verbatim(name)), blank) if pen.holds(when.several_primaries) else blank)


def estimand(pen: Pen) -> Writing:
    rows = [
        (Text("Protocol item"), pen.say(Text("In this study"))),
        (label_of("pico.population"), pen.text("pico.population")),
        (terms.studied(pen), pen.text("pico.intervention")),
        *([(terms.compared(pen), pen.text("pico.comparison"))] if pen.holds(when.controlled) else []),
        (Text("Endpoint"), pen.text("endpoints.primary")),
        (Text("Summary measure"), pen.say(Text("As given for the primary analysis"))),
        (Text("Intercurrent events"), pen.answer("estimand")),
    ]
    yield Table(
        pen.say(Text("The effect that the primary analysis estimates")),
        [[pen.say(label), value] for label, value in rows],
        (2, 5),
    )
