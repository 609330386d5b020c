"""Whether the analysis suits the endpoints and the design, and keeps false positives down."""

from collections.abc import Iterator

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.domain.wording.letters import pattern
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, mentioned, stated
from protocol_agent.review.reading.statistics import types_analysed
from protocol_agent.review.study import Shape
from protocol_agent.review.subject import Subject

_USUAL_TAIL = 0.025
_INTERIM = pattern(r"<interim (?:analys[ie]s|looks?)>|[期中][中期]分析")
_NO_INTERIM = pattern(r"<(?:no|none|not)>|[不无未没]")
_SPENDS_NOTHING = pattern(r"<(?:futility|safety|blinded|re-?estimat[a-z]{1,4})>|无效性?|安全性|盲态")
_FOR_BENEFIT = pattern(r"<(?:efficacy|benefit|superiority|success)>|有效性|疗效|优效|获益")
_SPLITS_ALPHA = pattern(
    r"<(?:bonferroni|holm|[sš]id[aá]k|dunnett|tukey|pocock)>|<alpha (?:is |will be )?(?:divided|split)|邦费?弗?罗尼"
    r"|(?:α|检验水准|显著性水平).{0,12}(?:平分|均分|分配)"
)
_KEEPS_ALPHA = pattern(
    r"<(?:fixed[- ]sequence|hierarchical(?:ly)?|gate-?keeping|closed test[a-z]{0,3}|hochberg|o'brien|haybittle"
    r"|lan-demets|spending)>"
    r"|<(?:both|all)>.{0,50}<must>|固定顺序|序贯检验|分层检验|层级检验|消耗函数"
    r"|(?:均|都|同时)[须需]?(?:达到|显著|有统计学)"
)
_ADJUSTMENT = pattern(r"<(?:adjust|correct)[a-z]{0,4}>|校正|调整")
_FROM_COHORTS = pattern(
    r"<(?:risk ratios?|relative risks?|risk differences?|incidence(?![- ]density| (?:rate )?ratio))>|相对危险度"
    r"|风险差|发病率"
)
_AS_ESTIMATE = pattern(r"<(?:approximat|estimat)[a-z]{1,4} (?:of )?the>|近似|估计值")
_FOR_PAIRS = pattern(
    r"<(?:conditional|paired|mcnemar|signed[- ]rank|mixed|stratified|mantel|within|matched|gees?|random effects?"
    r"|robust)>"
    r"|条件|配对|符号秩|混合|分层|自身|匹配|交叉|广义估计"
)
_ONE_COMPARISON = Text("There is one primary test.")


def _multiple_tests(subject: Subject) -> Iterator[Value | Gap]:
    """What makes for more than one test, and what leaves that unknown."""
    if len(study.primaries(subject)) > 1:
        yield subject.field("endpoints.primary")
    if study.kind(subject) not in study.TRIALS:
        return
    try:
        if study.shape(subject) in study.COMPARATIVE:
            count, source = study.arm_count(subject)
            yield from [source] if count > 2 else []
    except UnreadError as unread:
        yield unread.gap
    interim = subject.answer("interim")
    look = study.saying(_INTERIM, [interim, *subject.design_texts])
    if subject.method.words == "simon":  # its first stage is part of the method
        return
    if look and (mentioned(_FOR_BENEFIT, look.words) or not mentioned(_SPENDS_NOTHING, look.words)):
        yield look
    elif not look and not (is_nothing(interim.words) or _NO_INTERIM.search(interim.words.lower())):
        yield Gap(interim)


def _has_multiplicity_rule(subject: Subject) -> Found:
    if when.diagnostic(subject.facts) or subject.method.words == "prevalence":
        raise ExemptError(Text("The study estimates, and tests no hypothesis."))
    found = list(_multiple_tests(subject))
    reasons, gaps = [item for item in found if isinstance(item, Value)], [g for g in found if isinstance(g, Gap)]
    if not found:
        raise ExemptError(_ONE_COMPARISON)
    yield from gaps
    if not reasons:
        return
    rule = subject.answer("multiplicity")
    texts = [rule, subject.answer("interim"), subject.answer("analysis"), subject.field("sample_size.rationale")]
    texts += subject.design_texts
    if any(mentioned(_KEEPS_ALPHA, text.words) for text in texts):
        return
    if splitting := next((text for text in texts if mentioned(_SPLITS_ALPHA, text.words)), None):
        yield from _size_uses_split_alpha(subject, splitting, reasons)
    elif rule and not is_nothing(rule.words) and not _denies_adjustment(rule.words):
        yield Gap(rule)
    else:
        yield Flaw(
            "rule",
            Text("Several primary tests are planned, with no rule that holds down the chance of a false positive."),
            Text("State a rule, such as a fixed order of testing or a divided alpha, or keep one primary test."),
            *reasons,
            rule,
        )


def _denies_adjustment(text: str) -> bool:
    return bool(_ADJUSTMENT.search(text.lower())) and not stated(_ADJUSTMENT, text)


def _size_uses_split_alpha(subject: Subject, rule: Value, reasons: list[Value]) -> Found:
    design = study.method(subject)
    if design.name == "anova" and all(reason.place.key == "study_design" for reason in reasons):
        return  # the overall test comes first, at the whole alpha
    if alpha := subject.inputs.get("alpha"):
        whole = _USUAL_TAIL * (subject.inputs["sides"].raw if "sides" in subject.inputs else 1)
        if alpha.raw >= (2 * _USUAL_TAIL if design.name.startswith(("equivalence", "anova")) else whole):
            yield Flaw(
                "alpha",
                Text("Alpha is divided among the tests, but the sample size uses all of it."),
                Text("Compute the sample size with the alpha that one test is given."),
                rule,
                alpha,
            )


def _suits_endpoints(subject: Subject) -> Found:
    analysis = study.analysis(subject)
    made_for, also_used_on = types_analysed(analysis.words)
    if study.shape(subject) is Shape.CASE_CONTROL:  # what is analysed is the exposure, whose type is not on the board
        return
    if not made_for:
        if not (study.by_cluster(subject) or study.pairing(subject)) or not mentioned(_FOR_PAIRS, analysis.words):
            raise UnreadError(analysis)
        made_for = {"continuous", "binary", "ordinal", "count"}  # a mixed model, of whichever family
    for endpoint in study.primaries(subject):
        types, source = study.types_of(subject, endpoint)
        if types[0] in made_for:
            continue
        if set(types) & (made_for | also_used_on) or when.several_primaries(subject.facts):
            yield Gap(analysis if source is not endpoint else subject.measure(endpoint, "type"))
            continue
        yield Flaw(
            "type",
            Text("The analysis is for another type of endpoint."),
            Text("Choose an analysis for this type. The to-do item proposes one."),
            source,
            analysis,
        )


def _suits_design(subject: Subject) -> Found:
    analysis = study.analysis(subject)
    is_case_control = study.shape(subject) is Shape.CASE_CONTROL
    if is_case_control and stated(_FROM_COHORTS, analysis.words) and not mentioned(_AS_ESTIMATE, analysis.words):
        yield Flaw(
            "measure",
            Text("Case-control data give no incidence, risk ratio or risk difference."),
            Text("Report the odds ratio."),
            study.study_type(subject),
            analysis,
        )
    paired = study.pairing(subject)
    if (is_case_control or paired) and not mentioned(_FOR_PAIRS, analysis.words):
        if not types_analysed(analysis.words)[0]:
            raise UnreadError(analysis)
        if paired:
            yield Flaw(
                "paired",
                Text("The design is matched or a crossover, but the analysis treats the groups as independent."),
                Text("Use a paired test, conditional logistic regression or a mixed model."),
                paired,
                analysis,
            )


CHECKS = (
    Check(13, "multiplicity", Level.WARNING, Text("Several tests have a multiplicity rule"), (_has_multiplicity_rule,)),
    Check(
        17,
        "analysis",
        Level.WARNING,
        Text("The analysis fits the endpoint and the design"),
        (_suits_endpoints, _suits_design),
    ),
)
