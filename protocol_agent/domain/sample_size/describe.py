"""A result in words and tables, for the command line, the board and the protocol. No model words a number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from core.text import Text
from protocol_agent.domain.sample_size import phrases
from protocol_agent.domain.sample_size.accounts import ACCOUNTS
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import number_text
from protocol_agent.domain.sample_size.result import Curve, Result, Size

# A table's first row holds its headings.
Rows = list[list[str]]
Cell = Text | str | float

_EFFECTS = {
    "weaker": Text("Weaker effect"),
    "expected": Text("As planned"),
    "stronger": Text("Stronger effect"),
    "narrower": Text("Narrower"),
    "wider": Text("Wider"),
}
_SENSITIVITY_CAPTIONS = {
    "margin": Text("The number to enrol with a narrower and a wider margin"),
    "precision": Text("The number to enrol for a narrower and a wider confidence interval"),
}


def justification(result: Result | Mapping[str, Any], language: str, *, outcome: str = "", source: str = "") -> str:
    """The protocol's paragraph, from a result or from its stored JSON.

    `outcome` names the primary outcome and `source` says where the assumptions come from, in the investigator's words.
    """
    if not isinstance(result, Result):
        result = Result.from_json(result)
    sentences = _sentences(result, _as_clause(outcome), _as_clause(source))
    paragraph = reduce(lambda before, after: Text("%(before)s %(after)s", before=before, after=after), sentences)
    return paragraph.render(language)


def with_justification(result: Result, language: str, *, outcome: str = "", source: str = "") -> dict[str, Any]:
    """The JSON that the command prints and the API returns."""
    return result.to_json(language) | {"justification": justification(result, language, outcome=outcome, source=source)}


def _as_clause(typed: str) -> str:
    return " ".join(typed.split()).rstrip(".。;；")


def _sentences(result: Result, outcome: str, source: str) -> Iterator[Text]:
    account, words = ACCOUNTS[result.design], phrases.words(result)
    if outcome:
        yield Text("The sample size is based on the primary outcome, “%(outcome)s”.", outcome=outcome)
    yield phrases.filled(account.aim, words)
    yield phrases.filled(account.calculation, words)
    yield _enrolment(result)
    if source:
        yield Text("The investigator gives this basis for the assumptions: “%(source)s”.", source=source)
    yield Text(
        "The calculation was made with %(software)s and follows %(reference)s.",
        software=result.software,
        reference=result.reference,
    )
    yield account.hand_check
    if len(set(result.groups)) > 1:
        yield Text("Each group is rounded up separately; other programs may round unequal groups differently.")


def _enrolment(result: Result) -> Text:
    enrolled = phrases.enrolled(result)
    if result.stages:
        enrolled = Text("up to %(subjects)s", subjects=enrolled)
    if dropout := result.inputs["dropout"]:
        return Text(
            "Allowing for %(dropout)s dropout, the study will enrol %(subjects)s.",
            dropout=phrases.percent(dropout),
            subjects=enrolled,
        )
    if result.clusters:
        return Text(
            "No allowance is made for dropout; in whole clusters, the study will enrol %(subjects)s.", subjects=enrolled
        )
    return Text("No allowance is made for dropout.")


def headline(result: Result) -> Text:
    """The number to enrol, with its groups and its events, clusters or first stage."""
    enrolled = phrases.enrolled(result)
    if result.events:
        return Text("%(subjects)s, to observe %(events)s events", subjects=enrolled, events=result.events)
    if result.stages:
        return Text(
            "up to %(subjects)s, with %(n1)s evaluable in the first stage", subjects=enrolled, n1=result.stages.n1
        )
    return enrolled


def group_sizes(result: Result, groups: Sequence[int]) -> list[tuple[Text, int]]:
    """What there is to show beside the total: nothing for one group, and one entry for many equal arms."""
    return list(zip(DESIGNS[result.design].group_labels, groups, strict=False)) if len(groups) > 1 else []


def particulars(size: Size) -> list[tuple[Text, int | str]]:
    if size.events:
        return [(Text("Events needed"), size.events)]
    if size.clusters:
        return [(Text("Clusters in each group"), size.clusters[0])]
    if stages := size.stages:
        return [
            (Text("Responses to go on"), f"≥{stages.r1 + 1}/{stages.n1}"),
            (Text("Responses to succeed"), f"≥{stages.r + 1}/{stages.n}"),
        ]
    return []


def inputs_table(result: Result, language: str) -> Rows:
    given = [item for item in DESIGNS[result.design].inputs if item.name in result.inputs]
    rows = [[item.label, item.show(result.inputs[item.name])] for item in given]
    return _rendered([[Text("Assumption"), Text("Assumed value")], *rows], language)


def sizes_table(result: Result, language: str) -> Rows:
    def row(label: Text, groups: Sequence[int]) -> list[Cell]:
        return [label, *(size for _, size in group_sizes(result, groups)), sum(groups)]

    counted = Text("Number of pairs") if phrases.counts_pairs(result) else Text("Number of subjects")
    rows: list[list[Cell]] = [
        [counted, *(label for label, _ in group_sizes(result, result.groups)), Text("In total")],
        row(Text("Before dropout"), result.groups_before_dropout),
        row(Text("To enrol"), result.groups),
    ]
    return _rendered(rows, language)


def sensitivity_caption(result: Result) -> Text:
    usual = Text("The number to enrol under a weaker and a stronger effect")
    return _SENSITIVITY_CAPTIONS.get(DESIGNS[result.design].effect.name, usual)


def sensitivity_table(result: Result, language: str) -> Rows:
    def columns(size: Size) -> list[tuple[Text, int | str]]:
        return [*particulars(size), *group_sizes(result, size.groups), (Text("In total"), size.total)]

    headings: list[Cell] = [Text("Scenario"), DESIGNS[result.design].effect.label, *dict(columns(result))]
    rows: list[list[Cell]] = [[_EFFECTS[s.effect], s.value, *dict(columns(s)).values()] for s in result.sensitivity]
    return _rendered([headings, *rows], language)


def curve_caption(result: Result, curve: Curve) -> Text:
    """The figure itself holds only numbers, so this names its axes."""
    x, y = planned_point(result, curve)
    if curve.x == "response_rate":
        sentence = Text(
            "The chance of judging the treatment promising (vertical) against its true response rate (horizontal). "
            "The dot marks %(y)s at a rate of %(x)s."
        )
    elif curve.y == "precision":
        sentence = Text(
            "Half the width of the confidence interval (vertical) against the total enrolled (horizontal), allowing "
            "for any dropout. The dot marks ±%(y)s with %(x)s enrolled."
        )
    else:
        sentence = Text(
            "Power (vertical) against the total enrolled (horizontal), allowing for any dropout. The dot marks %(y)s "
            "with %(x)s enrolled."
        )
    return phrases.filled(sentence, dict(zip("xy", _point(curve, x, y), strict=True)))


def planned_point(result: Result, curve: Curve) -> tuple[float, float]:
    planned = result.total if curve.x == "total" else result.inputs["p1"]
    return min(curve.points, key=lambda point: abs(point[0] - planned))


def curve_table(curve: Curve, language: str) -> Rows:
    headings = {
        ("total", "power"): [Text("Total enrolled"), Text("Power")],
        ("total", "precision"): [Text("Total enrolled"), Text("Precision")],
        ("response_rate", "power"): [Text("True response rate"), Text("Chance of a promising result")],
    }
    return _rendered([headings[curve.x, curve.y], *(_point(curve, x, y) for x, y in curve.points)], language)


def _point(curve: Curve, x: float, y: float) -> tuple[str, str]:
    shown = ">99.9%" if curve.y == "power" and y > 0.999 else phrases.rounded_percent(y)
    return number_text(x) if curve.x == "total" else phrases.percent(x), shown


def _rendered(rows: Iterable[Iterable[Cell]], language: str) -> Rows:
    def shown(cell: Cell) -> str:
        if isinstance(cell, Text):
            return cell.render(language)
        return cell if isinstance(cell, str) else number_text(cell)

    return [[shown(cell) for cell in row] for row in rows]
