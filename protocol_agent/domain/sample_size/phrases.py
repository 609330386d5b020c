"""A result's numbers as the words of a sentence."""

from collections.abc import Sequence
from fractions import Fraction

from core.text import Text
from protocol_agent.domain.sample_size.design import Framework, Stages
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Values, number_text
from protocol_agent.domain.sample_size.margins import boundaries
from protocol_agent.domain.sample_size.means import PAIRED_MEANS
from protocol_agent.domain.sample_size.result import Result

Words = dict[str, str | Text]

_PERCENTAGES = ("p1", "p0", "power", "p-event", "prevalence", "sensitivity", "specificity", "confidence")
_CASES = Text("%(total)s subjects (%(first)s cases and %(second)s controls)")
_UNEQUAL = Text("%(total)s subjects (%(first)s in the treatment group and %(second)s in the control group)")
_NAMED_GROUPS = {
    "case-control": _CASES,
    "roc-auc": _CASES,
    "cohort": Text("%(total)s subjects (%(first)s exposed and %(second)s unexposed)"),
}
_CHOICES = {
    "none": Text("without continuity correction"),
    "fleiss": Text("with Fleiss's continuity correction"),
    "higher": Text("Higher values are better"),
    "lower": Text("Lower values are better"),
    "optimal": Text("Simon's optimal two-stage design, which has the least expected size under the null hypothesis"),
    "minimax": Text("Simon's minimax two-stage design, which has the least total size"),
}


def filled(sentence: Text, words: Words) -> Text:
    return Text(sentence.template, **words)


def percent(fraction: float) -> str:
    return f"{fraction * 100:.12g}%"


def rounded_percent(fraction: float) -> str:
    return percent(float(f"{fraction:.3g}"))


def counts_pairs(result: Result) -> bool:
    return result.design == PAIRED_MEANS.name


def subjects(result: Result, groups: Sequence[int]) -> Text:
    total = sum(groups)
    if counts_pairs(result):
        return Text("%(total)s pairs", total=total)
    if len(groups) == 1:
        return Text("%(total)s subjects", total=total)
    if result.design not in _NAMED_GROUPS and len(set(groups)) == 1:
        return Text("%(total)s subjects (%(size)s in each group)", total=total, size=groups[0])
    sizes: Words = {"total": str(total), "first": str(groups[0]), "second": str(groups[1])}
    return filled(_NAMED_GROUPS.get(result.design, _UNEQUAL), sizes)


def enrolled(result: Result) -> Text:
    if not result.clusters:
        return subjects(result, result.groups)
    return Text(
        "%(total)s subjects in %(clusters)s clusters of %(members)s (%(size)s subjects in each group)",
        total=result.total,
        size=result.groups[0],
        members=result.inputs["cluster-size"],
        clusters=sum(result.clusters),
    )


def stopping_rule(stages: Stages) -> Text:
    return Text(
        "The trial stops for futility unless the first %(n1)s evaluable patients include %(first)s or more "
        "responders. If it goes on, the treatment is judged promising when all %(n)s evaluable patients include "
        "%(overall)s or more responders.",
        first=stages.r1 + 1,
        n1=stages.n1,
        overall=stages.r + 1,
        n=stages.n,
    )


def words(result: Result) -> Words:
    """All that an account of this design can mention, by names with `_` for `-`."""
    values = result.inputs
    found: Words = {name.replace("-", "_"): _input(result, name, value) for name, value in values.items()}
    found |= {name: _derived(name, value) for name, value in result.derived.items()}
    found |= {"needed": subjects(result, result.groups_before_dropout), "events": str(result.events)}
    if result.stages:
        found["rule"] = stopping_rule(result.stages)
    if DESIGNS[result.design].framework is Framework.ESTIMATION:
        is_diagnostic = "sensitivity" in values or "specificity" in values
        return found | ({"accuracy": _accuracy(found)} if is_diagnostic else {"population": _population(values)})
    if "better" in values:
        boundary = _input(result, "margin", *boundaries(values))
        is_higher = values["better"] == "higher"
        found["boundary"] = Text("%(x)s or less", x=boundary) if is_higher else Text("%(x)s or more", x=boundary)
    return found | {"level": _level(values), "allocation": _ratio(values), "interval": percent(1 - 2 * values["alpha"])}


def _input(result: Result, name: str, value: float | str) -> str | Text:
    if isinstance(value, str):
        return _CHOICES[value]
    if name == "precision" or (name == "margin" and "p0" in result.inputs):
        points = f"{value * 100:.12g}"
        if points.lstrip("-") == "1":
            return Text("%(points)s percentage point", points=points)
        return Text("%(points)s percentage points", points=points)
    return percent(value) if name in _PERCENTAGES else number_text(value)


def _derived(name: str, value: float) -> str:
    formats = {"design_effect": ".6g", "expected_size": ".1f", "exact_alpha": ".3g"}
    return format(value, formats[name]) if name in formats else rounded_percent(value)


def _level(values: Values) -> Text:
    if values.get("sides") == 2:
        return Text("a two-sided significance level of %(alpha)s", alpha=number_text(values["alpha"]))
    return Text("a one-sided significance level of %(alpha)s", alpha=number_text(values["alpha"]))


def _ratio(values: Values) -> str:
    if "controls-per-case" in values:
        return f"1:{number_text(values['controls-per-case'])}"
    ratio = values.get("ratio", 1)
    whole = Fraction(ratio).limit_denominator(5)
    return f"{whole.numerator}:{whole.denominator}" if float(whole) == ratio else f"{number_text(ratio)}:1"


def _accuracy(found: Words) -> Text:
    if "sensitivity" not in found:
        return filled(Text("a specificity of %(specificity)s"), found)
    if "specificity" not in found:
        return filled(Text("a sensitivity of %(sensitivity)s"), found)
    return filled(Text("a sensitivity of %(sensitivity)s and a specificity of %(specificity)s"), found)


def _population(values: Values) -> Text:
    if "population" in values:
        return Text("with the correction for a finite population of %(size)s", size=values["population"])
    return Text("with no correction for a finite population")
