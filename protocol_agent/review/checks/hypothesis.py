"""Whether the question, the design, the sample size and the analysis test the same hypothesis."""

from itertools import combinations
from math import isclose

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.domain.sample_size.design import Framework
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.checks.method import fitting_method
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, is_undecided, stated
from protocol_agent.review.reading.endpoints import event_is_harm, more_is_better
from protocol_agent.review.reading.statistics import alphas_in, frameworks_in, sides_in
from protocol_agent.review.subject import Subject

# A single group against a fixed value: the same formula serves whatever that value is called.
_ANY_FRAMEWORK = {"one-mean", "one-proportion", "simon", "roc-auc", "correlation"}
_WITH_MARGIN = {"non_inferiority", "equivalence"}
_UNITS = r"mmhg|mmol/l|[μµu]mol/l|mg/dl|g/dl|g/l|ml/min|ml|kg|cm|mm|points?|分(?!钟)|days?|天|hours?|小时|minutes?|分钟"
_PERCENT = r"%|percentage points?|个百分点"
_SAME_UNIT = {"分": "point", "天": "day", "小时": "hour", "分钟": "minute"}
_AMOUNT = (
    rf"[-−±]?(?P<amount>\d{{1,6}}(?:\.\d{{1,6}})?)(?![\d.]\d|\d)~-?(?:(?P<percent>{_PERCENT})"
    rf"|(?P<unit>{_UNITS})(?![a-z/]))?"
)
_MARGIN_IS = pattern(rf"(?:<margin(?: is set at| of| is|:| =)|界值(?:[设定取为是:=]){{0,3}})~{_AMOUNT}")
_RELATIVE = pattern(r"~(?:of|times|的|倍)")
_UNIT = pattern(_UNITS)
_NO_MARGIN = Text("The study tests neither non-inferiority nor equivalence.")


def _claims(subject: Subject) -> list[tuple[set[str], Value]]:
    """Each field that names a framework, with those that it allows."""
    typed, design = subject.field("study_design.framework"), DESIGNS.get(subject.method.words)
    claims = [({typed.words}, typed)] if typed else []
    if design and design.name not in _ANY_FRAMEWORK:
        claims.append(({str(design.framework)}, subject.method))
    # The design's texts are read as one, since a later line may add superiority to non-inferiority.
    in_design = frameworks_in("\n".join(text.words for text in subject.design_texts))
    claims += [(in_design, text) for text in subject.design_texts if frameworks_in(text.words)][:1]
    texts = (subject.field("scientific_question.content"), subject.answer("analysis"))
    return claims + [(named, text) for text in texts if (named := frameworks_in(text.words))]


def _one_framework(subject: Subject) -> Found:
    if subject.method.words in DESIGNS:
        fitting_method(subject)
    claims = _claims(subject)
    clash = next(((a, b) for (one, a), (other, b) in combinations(claims, 2) if not one & other), None)
    if clash:
        yield Flaw(
            "differs",
            Text("The protocol names different frameworks, which need different sample sizes and analyses."),
            Text("Decide on one framework, and use it in the question, the design, the sample size and the analysis."),
            *clash,
        )
    elif study.shape(subject) in study.COMPARATIVE:
        if not any(value.place.key == "study_design" for _, value in claims):
            yield Gap(subject.field("study_design.framework"))
        study.method(subject)
        given(subject.answer("analysis"))
    elif len(claims) < 2:
        raise ExemptError(study.NOT_COMPARATIVE)


def _one_alpha(subject: Subject) -> Found:
    texts = [subject.answer("analysis"), *subject.design_texts]
    naming = [text for text in texts if alphas_in(text.words) or sides_in(text.words)]
    if not naming:
        raise ExemptError(study.NOT_COMPARATIVE)
    study.method(subject)
    if "alpha" not in subject.inputs:
        return
    alpha, sides = subject.inputs["alpha"], subject.inputs.get("sides")
    used = sides.raw if sides else 2 if subject.method.words == "anova" else 1
    for text in naming:
        alphas, said = alphas_in(text.words), sides_in(text.words)
        # One-sided 0.025 and two-sided 0.05 are the same test.
        tails = [level / count for level in alphas for count in said or {used, 2}]
        if any(isclose(tail, alpha.raw / used) for tail in tails) or (not alphas and (used in said or not sides)):
            continue
        if alphas and alpha.raw / used < min(tails) and subject.answer("multiplicity"):
            yield Gap(text, Text("The sample size uses a smaller alpha. Check that the multiplicity rule explains it."))
            continue
        yield Flaw(
            "alpha",
            Text("The significance level, or its sides, differs from that of the sample size."),
            Text("Use the same level and sides in both."),
            text,
            alpha,
            *([sides] if sides else []),
            about=text.place.key,
        )


def _margin(subject: Subject) -> Value:
    study.kind(subject)
    if "margin" in subject.inputs:
        return subject.inputs["margin"]
    if any(named <= _WITH_MARGIN for named, _ in _claims(subject)):
        study.method(subject)
        raise UnreadError(subject.method, Text("Choose a method that takes a margin."))
    given(subject.method)
    raise ExemptError(_NO_MARGIN)


def _margin_is_justified(subject: Subject) -> Found:
    margin, why = _margin(subject), subject.answer("margin_justification")
    if is_nothing(given(why).words) or is_undecided(why.words):
        yield Flaw(
            "unjustified",
            Text("The margin has no justification."),
            Text("Say why a difference within the margin is clinically acceptable, and on what evidence."),
            margin,
            why,
        )


def _margin_is_one_amount(subject: Subject) -> Found:
    margin = _margin(subject)
    is_of_means = subject.method.words.endswith("means")
    unit = subject.measure(study.sized_endpoint(subject), "unit")
    texts = [subject.answer("margin_justification"), subject.field("sample_size.rationale"), subject.answer("analysis")]
    for text in (*texts, *subject.design_texts):
        said = [m for m in stated(_MARGIN_IS, text.words) if not _RELATIVE.match(m.string, m.end())]
        amounts = {float(found["amount"]) / scale for found in said for scale in ((1,) if is_of_means else (1, 100))}
        units = {_unit_key(found["unit"]) for found in said if found["unit"]}
        if units and _UNIT.fullmatch(folded(unit.words).replace(" ", "")) and _unit_key(unit.words) not in units:
            problem = Text("The margin is given in a unit other than the endpoint's.")
            fix = Text("Give the margin, and the standard deviation, in the endpoint's unit.")
            yield Flaw("unit", problem, fix, text, unit)
        elif said and not any(isclose(amount, margin.raw) for amount in amounts):
            problem = Text("The margin in the text is not the one that the sample size uses.")
            yield Flaw("amount", problem, Text("Use the same margin in both."), text, margin)
    if is_of_means:
        given(unit)


def _unit_key(unit: str) -> str:
    plain = folded(unit).replace(" ", "").removesuffix("s").replace("μ", "u").replace("µ", "u")
    return _SAME_UNIT.get(plain, plain)


def _margin_is_on_the_worse_side(subject: Subject) -> Found:
    _margin(subject)
    if used := subject.inputs.get("better"):
        better = given(subject.measure(study.sized_endpoint(subject), "better"))
        if better.raw != used.raw:
            yield Flaw(
                "direction",
                Text("The sample size and the endpoint disagree on which direction is better."),
                Text("Correct one of them, so that the margin lies on the worse side."),
                better,
                used,
            )


def _effect_favours_treatment(subject: Subject) -> Found:
    study.require_trial(subject)
    design, inputs = fitting_method(subject), subject.inputs
    effect = [inputs[name] for name in ("difference", "p1", "p0", "hr", "rr") if name in inputs]
    if design.framework is not Framework.SUPERIORITY or not effect or when.needs_margin(subject.facts):
        raise ExemptError(Text("The sample size assumes no benefit of one arm over another."))
    endpoint = study.sized_endpoint(subject)
    if "hr" in inputs:  # "higher is better" may be said of the time or of the hazard, so the event itself decides
        is_harm = event_is_harm(endpoint.words)
        if is_harm is None:
            raise UnreadError(endpoint, Text("Check that the hazard ratio favours the treatment for this event."))
        direction, wants_rise, rises = endpoint, not is_harm, inputs["hr"].raw > 1
    else:
        direction = subject.measure(endpoint, "better")
        by_name = None if direction or "difference" in inputs else more_is_better(endpoint.words)
        direction, wants_rise = (
            (given(direction), direction.raw == "higher") if by_name is None else (endpoint, by_name)
        )
        no_effect = inputs["p0"].raw if "p1" in inputs else int("rr" in inputs)
        effect = [inputs["rr"]] if "rr" in inputs else effect
        rises = effect[0].raw > no_effect
    if rises != wants_rise:
        yield Flaw(
            "reversed",
            Text("As entered, the assumed effect is a worse result with the treatment."),
            Text("Check its sign and which group is which: effects are treatment against control."),
            *effect,
            direction,
        )


CHECKS = (
    Check(4, "framework", Level.ERROR, Text("Framework and significance level agree"), (_one_framework, _one_alpha)),
    Check(
        5,
        "margin",
        Level.ERROR,
        Text("The margin is justified and fits the endpoint"),
        (_margin_is_justified, _margin_is_one_amount, _margin_is_on_the_worse_side),
    ),
    Check(12, "effect", Level.WARNING, Text("The assumed effect favours the treatment"), (_effect_favours_treatment,)),
)
