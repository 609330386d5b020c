"""A result in words and tables, for the command line, the board and the protocol. No model words a number."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from core.text import Text
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import number_text
from protocol_agent.domain.sample_size.result import Result

# A table's first row holds its headings.
Rows = list[list[str]]

_EFFECTS = {
    "weaker": Text("Weaker effect"),
    "expected": Text("Expected effect"),
    "stronger": Text("Stronger effect"),
    "narrower": Text("Narrower"),
    "wider": Text("Wider"),
}


def justification(result: Result | Mapping[str, Any], language: str) -> str:
    """The protocol's paragraph, from a result or from its stored JSON."""
    if not isinstance(result, Result):
        result = Result.from_json(result)
    design = DESIGNS[result.design]
    assumptions = (
        Text("%(label)s = %(value)s", label=item.label, value=item.show(result.inputs[item.name]))
        for item in design.inputs
        if item.name in result.inputs
    )
    return Text(
        "The sample size was computed with %(software)s. Method: %(method)s (%(reference)s). "
        "Assumptions: %(assumptions)s. The analysis needs %(evaluable)s. %(enrolment)s",
        software=result.software,
        method=result.method,
        reference=result.reference,
        assumptions=_listed(assumptions),
        evaluable=_subjects(result, result.groups_before_dropout),
        enrolment=_enrolment(result),
    ).render(language)


def headline(result: Result) -> Text:
    """The number to enrol, with its groups."""
    return _subjects(result, result.groups)


def inputs_table(result: Result, language: str) -> Rows:
    rows = [
        [item.label, item.show(result.inputs[item.name])]
        for item in DESIGNS[result.design].inputs
        if item.name in result.inputs
    ]
    return _rendered([[Text("Assumption"), Text("Assumed value")], *rows], language)


def sizes_table(result: Result, language: str) -> Rows:
    return _rendered(
        [
            [Text("Number of subjects"), *DESIGNS[result.design].group_labels, Text("In total")],
            [Text("Before dropout"), *result.groups_before_dropout, result.total_before_dropout],
            [Text("To enrol"), *result.groups, result.total],
        ],
        language,
    )


def sensitivity_table(result: Result, language: str) -> Rows:
    design = DESIGNS[result.design]
    headings = [Text("Scenario"), design.effect.label, *design.group_labels, Text("In total")]
    rows: list[list[Text | float]] = [
        [_EFFECTS[s.effect], s.value, *s.groups[: len(design.group_labels)], s.total] for s in result.sensitivity
    ]
    return _rendered([headings, *rows], language)


def _rendered(rows: Iterable[Iterable[Text | float]], language: str) -> Rows:
    return [[cell.render(language) if isinstance(cell, Text) else number_text(cell) for cell in row] for row in rows]


def _listed(items: Iterable[Text]) -> Text:
    return reduce(lambda earlier, item: Text("%(earlier)s; %(item)s", earlier=earlier, item=item), items)


def _subjects(result: Result, groups: tuple[int, ...]) -> Text:
    labelled = zip(DESIGNS[result.design].group_labels, groups, strict=False)
    sizes = _listed(Text("%(group)s: %(size)s", group=label, size=size) for label, size in labelled)
    return Text("%(total)s subjects (%(groups)s)", total=sum(groups), groups=sizes)


def _enrolment(result: Result) -> Text:
    if not result.inputs["dropout"]:
        return Text("No allowance is made for dropout.")
    return Text(
        "Allowing for %(percent)s%% dropout, the study will enrol %(subjects)s.",
        percent=f"{result.inputs['dropout'] * 100:.12g}",
        subjects=headline(result),
    )
