"""The analysis plan. A method is proposed only where it fits the design and the primary endpoint's type."""

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.facts import Facts
from protocol_agent.document.measures import measure_of
from protocol_agent.document.topics.topic import Option, ask, fact

_TYPE_BY_METHOD = {
    "mean": "continuous",
    "anova": "continuous",
    "proportion": "binary",
    "simon": "binary",
    "prevalence": "binary",
    "cohort": "binary",
    "logrank": "time_to_event",
}


def _primary_is(outcome_type: str, design: when.Condition) -> when.Condition:
    """By the type on the board or, where none is given, the one that the sample size's method implies."""

    def holds(facts: Facts) -> bool:
        measures = facts.get("endpoints.measures") or ()
        types = {measure_of(name, measures).get("type") for name in facts.get("endpoints.primary") or ()} - {None}
        implied = {kind for word, kind in _TYPE_BY_METHOD.items() if word in when.size_method(facts)}
        return design(facts) and outcome_type in (types or implied)

    return holds


def _parallel(facts: Facts) -> bool:
    return when.controlled(facts) and not when.clustered(facts) and not when.crossover(facts)


def _seeks_equivalence(facts: Facts) -> bool:
    return (facts.settled("study_design.framework") or when.size_method(facts)).startswith("equivalence")


_compares = when.either(_parallel, when.both(when.cohort, when.unless(when.matched)))
_surveys = when.both(when.observational, when.unless(when.analytic))
_associates = when.both(when.either(when.cross_sectional, when.loosely_observational), when.analytic)
_one_group = when.either(when.single_arm, _surveys)

_METHODS = (
    Option(
        Text(
            "The primary endpoint is compared between groups by linear regression, adjusted for its baseline value "
            "and the prespecified covariates. The mean difference is reported with its confidence interval."
        ),
        _primary_is("continuous", _compares),
    ),
    Option(
        Text(
            "The proportions with the primary endpoint are compared between groups by regression for a binary "
            "outcome, adjusted for the prespecified covariates. The risk difference and the risk ratio are reported "
            "with confidence intervals."
        ),
        _primary_is("binary", _compares),
    ),
    Option(
        Text(
            "Time to the primary endpoint is shown by Kaplan-Meier curves and compared by the log-rank test. A Cox "
            "model gives the hazard ratio with its confidence interval, and proportional hazards are checked."
        ),
        _primary_is("time_to_event", _compares),
    ),
    Option(
        Text(
            "The primary endpoint is compared between groups by ordinal logistic regression. The common odds ratio is "
            "reported with its confidence interval, and proportional odds are checked."
        ),
        _primary_is("ordinal", _compares),
    ),
    Option(
        Text(
            "Event counts are compared between groups by negative binomial regression, with time under observation as "
            "an offset. The rate ratio is reported with its confidence interval."
        ),
        _primary_is("count", _compares),
    ),
    Option(
        Text(
            "The primary endpoint is analysed with a mixed model that has a random effect for cluster. The treatment "
            "effect is reported with its confidence interval and the intracluster correlation."
        ),
        when.clustered,
    ),
    Option(
        Text(
            "Treatments are compared within participants, in a mixed model with fixed effects for treatment and "
            "period and a random effect for participant. The effect is reported with its confidence interval."
        ),
        when.crossover,
    ),
    Option(
        Text("The proportion with the primary endpoint is reported with its exact confidence interval."),
        _primary_is("binary", when.both(_one_group, when.unless(when.two_stage))),
    ),
    Option(
        Text(
            "The number of responders is judged by the two-stage rule given with the sample size. The response rate "
            "is reported with a confidence interval that allows for the two stages."
        ),
        when.two_stage,
    ),
    Option(
        Text("The mean of the primary endpoint is reported with its confidence interval."),
        _primary_is("continuous", _one_group),
    ),
    Option(
        Text("Time to the primary endpoint is estimated by the Kaplan-Meier method, with confidence intervals."),
        _primary_is("time_to_event", _one_group),
    ),
    Option(
        Text(
            "Logistic regression gives the odds ratio for the exposure, crude and adjusted for the confounders, with "
            "confidence intervals."
        ),
        when.either(
            when.both(when.case_control, when.unless(when.matched)),
            _primary_is("binary", _associates),
        ),
    ),
    Option(
        Text(
            "Conditional logistic regression on the matched sets gives the odds ratio for the exposure, with its "
            "confidence interval."
        ),
        when.both(when.case_control, when.matched),
    ),
    Option(
        Text(
            "Linear regression gives the association of the exposure with the primary endpoint, crude and adjusted "
            "for the confounders, with confidence intervals."
        ),
        _primary_is("continuous", _associates),
    ),
    Option(
        Text(
            "The index test is tabulated against the reference standard. Sensitivity, specificity, predictive values "
            "and likelihood ratios are reported with confidence intervals and, for a continuous result, the area "
            "under the ROC curve."
        ),
        when.diagnostic,
    ),
)

TOPICS = (
    ask(
        "analysis_sets",
        "analysis",
        Text("Who is analysed"),
        Text("Which participants enter each analysis?"),
        Option(
            Text(
                "The primary analysis is by intention to treat: everyone randomised, in the group assigned. A "
                "per-protocol analysis leaves out major deviations. Safety is analysed by the treatment received."
            ),
            when.randomised,
        ),
        Option(
            Text("Everyone who starts treatment is analysed, for efficacy and for safety."),
            when.both(when.interventional, when.unless(when.randomised)),
        ),
        Option(
            Text(
                "Everyone who meets the eligibility criteria is analysed, and each exclusion is reported with its "
                "reason."
            ),
            when.unless(when.interventional),
        ),
    ),
    ask(
        "analysis",
        "analysis",
        Text("Primary analysis"),
        Text("By which method is each primary endpoint analysed, and which measure of effect is reported?"),
        *_METHODS,
    ),
    ask(
        "margin_rule",
        "analysis",
        Text("Conclusion against the margin"),
        Text("Which result establishes non-inferiority or equivalence, and in which analysis sets?"),
        Option(
            Text(
                "Non-inferiority is concluded only if the confidence interval for the effect, at the significance "
                "level of the sample size, rules out a disadvantage as large as the margin, both by intention to "
                "treat and per protocol."
            ),
            when.unless(_seeks_equivalence),
        ),
        Option(
            Text(
                "Equivalence is concluded only if the confidence interval that corresponds to the two one-sided tests "
                "lies wholly within the margins, both by intention to treat and per protocol."
            ),
            _seeks_equivalence,
        ),
        when=when.needs_margin,
    ),
    ask(
        "secondary_analysis",
        "analysis",
        Text("Other endpoints"),
        Text("How are the secondary and safety endpoints analysed?"),
        Text(
            "Other endpoints are summarised by methods that suit their type, with confidence intervals, and are "
            "regarded as exploratory."
        ),
        when=lambda facts: bool(facts.get("endpoints.secondary") or facts.get("endpoints.safety")),
    ),
    ask(
        "further_analyses",
        "analysis",
        Text("Subgroup and sensitivity analyses"),
        Text("Which subgroup and sensitivity analyses are planned?"),
        Text("No subgroup analysis is planned. Any analysis added later will be reported as exploratory."),
    ),
    ask(
        "missing_data",
        "missing_data",
        Text("Missing data"),
        Text("How are missing values handled?"),
        Text(
            "The amount of missing data and the reasons are reported. Missing values are handled by multiple "
            "imputation, and the result is compared with that from complete cases."
        ),
        Text(
            "The amount of missing data and the reasons are reported. The main analysis uses complete cases, and a "
            "sensitivity analysis tries the best and the worst case."
        ),
    ),
    ask(
        "multiplicity",
        "multiplicity",
        Text("Multiplicity"),
        Text(
            "With several primary endpoints, arms or looks at the data, how is the chance of a false positive held "
            "down? The sample size must use the same alpha."
        ),
        Option(
            Text("There is one primary comparison, so no adjustment is made."),
            lambda facts: not when.several_primaries(facts) and len(facts.get("study_design.arms") or ()) <= 2,
        ),
        Text("Alpha is divided equally among the primary comparisons (Bonferroni)."),
        Text(
            "The primary comparisons are tested in a fixed sequence, in the order listed, and testing stops at the "
            "first that is not significant."
        ),
        when=when.either(when.interventional, when.several_primaries),
    ),
    ask(
        "interim",
        "multiplicity",
        Text("Interim analyses"),
        Text("Will results be looked at before the end? If so, when, by whom, and with which rule for stopping?"),
        Option(Text("No interim analysis is planned."), when.unless(when.two_stage)),
        Option(
            Text("The only interim look is at the end of the first stage, by the rule given with the sample size."),
            when.two_stage,
        ),
        when=when.interventional,
    ),
    fact(
        "margin_justification",
        "sample_size",
        Text("Justification of the margin"),
        Text(
            "Why is a difference within the margin clinically acceptable, and on what evidence? Give the margin in "
            "the endpoint's unit."
        ),
        when=when.needs_margin,
    ),
    fact(
        "target_source",
        "sample_size",
        Text("Target value and its source"),
        Text("Against which value is the result judged, and where does that value come from?"),
        when=when.single_arm,
    ),
)
