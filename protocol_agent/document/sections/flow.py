"""The study flow figure. It shows the plan, so it holds no number but the confirmed sample size."""

from core.documents.blocks import Flow, Line, Strong
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.pen import Pen, Writing
from protocol_agent.document.sections import terms
from protocol_agent.document.topics.board import label_of

MOST_ABREAST = 4
Steps = list[list[Line]]


def flow(pen: Pen) -> Writing:
    if pen.holds(when.case_control):
        steps = _cases_and_controls(pen)
    else:
        endpoint = _box(pen, label_of("endpoints.primary"), pen.text("endpoints.primary"))
        steps = [*(_tests(pen) if pen.holds(when.diagnostic) else _groups(pen)), [endpoint]]
    population = _box(pen, label_of("pico.population"), pen.text("pico.population"))
    yield Flow(pen.say(Text("Planned course of the study")), [[population], *steps])


def _box(pen: Pen, title: Text, *details: str | None) -> Line:
    return (Strong(pen.say(title)), *(f"\n{detail}" for detail in details if detail))


def _count(size: int | None) -> str:
    return f"n = {size}" if size else ""


def _pair(pen: Pen) -> list[int | None]:
    """The sizes of the studied group and of its comparison."""
    groups = pen.get("sample_size.groups") or ()
    return list(groups) if len(groups) == 2 else [None, None]


def _entry(pen: Pen) -> Steps:
    title = Text("Eligible records selected") if pen.holds(when.retrospective) else Text("Screening and enrolment")
    count = _count(pen.get("sample_size.total"))
    return [[_box(pen, title, count.replace("=", "≤") if pen.holds(when.two_stage) else count)]]


def _tests(pen: Pen) -> Steps:
    """One below the other: side by side, they would read as two arms."""
    return [
        *_entry(pen),
        [_box(pen, terms.studied(pen), pen.text("pico.intervention"))],
        [_box(pen, terms.compared(pen), pen.text("pico.comparison"))],
    ]


def _cases_and_controls(pen: Pen) -> Steps:
    cases, controls = _pair(pen)
    groups = [
        _box(pen, Text("People with the outcome (cases)"), pen.text("pico.outcome"), _count(cases)),
        _box(pen, Text("People without it (controls)"), _count(controls)),
    ]
    return [*_entry(pen), groups, [_box(pen, Text("Earlier exposure ascertained"), pen.text("pico.intervention"))]]


def _groups(pen: Pen) -> Steps:
    steps = _entry(pen)
    if pen.holds(when.randomised):
        title = Text("Clusters randomised") if pen.holds(when.clustered) else Text("Random allocation")
        steps.append([_box(pen, title, pen.get("study_design.allocation_ratio"))])
    if pen.holds(when.has_exposure) or pen.get("study_design.arms"):
        steps.append(_arms(pen))
    if pen.holds(when.crossover):
        steps.append([_box(pen, Text("Crossover to the other treatment"))])
    if follow_up := pen.holds(when.unless(when.cross_sectional)) and terms.follow_up(pen):
        steps.append([_box(pen, label_of("endpoints.follow_up"), follow_up)])
    return steps


def _arms(pen: Pen) -> list[Line]:
    arms = pen.get("study_design.arms")
    if not arms:
        if pen.holds(when.single_arm) or not pen.holds(when.has_comparison):
            return [_box(pen, terms.studied(pen), pen.text("pico.intervention"))]
        studied, compared = map(_count, _pair(pen))
        return [
            _box(pen, terms.studied(pen), pen.text("pico.intervention"), studied),
            _box(pen, terms.compared(pen), pen.text("pico.comparison"), compared),
        ]
    if len(arms) > MOST_ABREAST:
        return [_box(pen, label_of("study_design.arms"), *(arm["name"] for arm in arms))]
    groups = pen.get("sample_size.groups") or ()
    # The board may list the control first, so unequal sizes are placed by role and never by position.
    if len(groups) == len(arms) and len(set(groups)) == 1:
        sizes = list(groups)
    elif len(groups) == 2 and sorted(arm.get("role", "") for arm in arms) == ["control", "experimental"]:
        sizes = [groups[arm["role"] == "control"] for arm in arms]
    else:
        sizes = [None] * len(arms)
    return [
        _box(pen, Text.verbatim(arm["name"]), arm.get("description"), _count(size))
        for arm, size in zip(arms, sizes, strict=True)
    ]
