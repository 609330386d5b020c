"""Whether the sample size's method suits the study that it is for."""

from core.text import Text
from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.wording.letters import pattern
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.points import Gap, Level
from protocol_agent.review.reading.claims import mentioned
from protocol_agent.review.reading.statistics import types_analysed
from protocol_agent.review.study import Shape
from protocol_agent.review.subject import Subject

_SURVIVAL = {"logrank", "logrank-accrual"}
_CLUSTER = {"cluster-means", "cluster-proportions"}
_GROUPS = {"two-means", "two-proportions", "anova"}
_MARGIN = {f"{test}-{scale}" for test in ("noninferiority", "equivalence") for scale in ("means", "proportions")}
_ARMS = _GROUPS | _SURVIVAL | _MARGIN
_ONE_GROUP = {"one-mean", "one-proportion", "simon", "paired-means"}
_ACCURACY = {"diagnostic", "roc-auc"}
_INDEPENDENT = _ARMS | {"cohort", "case-control"}
# For each shape: the methods made for it, and those that a statistician might defend. The rest do not fit.
_METHODS = {
    Shape.PARALLEL: (_ARMS | _CLUSTER, {"cohort"}),
    Shape.CROSSOVER: ({"paired-means"}, _ARMS | _CLUSTER | {"one-mean"}),
    Shape.SINGLE_ARM: (_ONE_GROUP, {"prevalence", "correlation"}),
    Shape.COHORT: (_ARMS | {"cohort", "correlation"}, _ACCURACY | _CLUSTER | _ONE_GROUP - {"simon"} | {"prevalence"}),
    Shape.CASE_CONTROL: (_GROUPS | {"case-control"}, _ACCURACY | {"correlation", "paired-means"}),
    Shape.CROSS_SECTIONAL: (
        _GROUPS | {"prevalence", "correlation"},
        _ACCURACY | _CLUSTER | _ONE_GROUP - {"simon"} | {"case-control"},
    ),
    Shape.CASE_SERIES: (_ONE_GROUP - {"simon"} | {"prevalence"}, {"correlation"}),
    Shape.DIAGNOSTIC: (_ACCURACY | {"one-proportion"}, {"two-proportions", "prevalence", "correlation"}),
}
_FOR_CLUSTERS = pattern(
    r"<(?:mixed|multi-?level|hierarchical|random[- ](?:effects?|intercepts?)|gees?|estimating equations?"
    r"|cluster[a-z]{0,3}"
    r"|frailty|sandwich|robust)>|混合|多水平|多层|随机效应|广义估计|整群|群组?(?:水平|效应)|聚[类集]|群内"
)
_ASK_STATISTICIAN = Text("This method is unusual for this study. Ask a statistician whether it fits.")


def fitting_method(subject: Subject) -> Design:
    """One wrong method is one point, so the checks that read its inputs wait until it is put right."""
    design = study.method(subject)
    if _misfits(subject, design):
        raise UnreadError(subject.method, Text("First choose a method that fits the study type."))
    return design


def _misfits(subject: Subject, design: Design) -> bool:
    usual, defensible = _METHODS[study.shape(subject)]
    return design.name not in usual | defensible and not (design.name == "paired-means" and study.pairing(subject))


def _suits_endpoint(subject: Subject) -> Found:
    design, endpoint = study.method(subject), study.sized_endpoint(subject)
    types, source = study.types_of(subject, endpoint)
    if not set(types) & set(design.outcomes):
        yield Flaw(
            "type",
            Text("The sample size was computed by a method for another type of endpoint."),
            Text("Choose a method for this type, or correct the type. If none fits, enter a statistician's figure."),
            source,
            subject.method,
        )
    elif types[0] not in design.outcomes:
        yield Gap(subject.measure(endpoint, "type"))


def _suits_study(subject: Subject) -> Found:
    design = study.method(subject)
    if _misfits(subject, design):
        yield Flaw(
            "design",
            Text("The sample size was computed by a method for another kind of study."),
            Text("Choose a method for this kind of study, or correct the study type."),
            study.study_type(subject),
            subject.method,
        )
    elif design.name not in _METHODS[study.shape(subject)][0] and not study.pairing(subject):
        yield Gap(subject.method, _ASK_STATISTICIAN)


def _sized_for_primary(subject: Subject) -> Found:
    given(subject.method)
    named, primaries = subject.field("sample_size.endpoint"), study.primaries(subject)
    meant = study.endpoints_named(subject, named) if named else []
    if meant and not set(meant) & set(primaries):
        yield Flaw(
            "other",
            Text("The sample size is for an endpoint that is not a primary one."),
            Text("Compute the size for the primary endpoint, or make this endpoint primary."),
            named,
            subject.field("endpoints.primary"),
        )
    else:
        study.sized_endpoint(subject)


_NOT_CLUSTERED = Text("The study is not clustered, matched or a crossover.")


def _cluster_method(subject: Subject) -> Found:
    if study.shape(subject) not in study.COMPARATIVE:
        raise ExemptError(_NOT_CLUSTERED)
    clusters, unit = study.by_cluster(subject), subject.field("study_design.allocation_unit")
    if not clusters and subject.method.words not in _CLUSTER:
        given(unit)
        raise ExemptError(_NOT_CLUSTERED)
    design = fitting_method(subject)
    if clusters and design.name not in _CLUSTER:
        yield Flaw(
            "method",
            Text("Clusters are allocated, but the sample size treats participants as independent, so it is too small."),
            Text("Use a cluster method, with the cluster size and an intracluster correlation."),
            clusters,
            subject.method,
        )
    elif not clusters:
        yield Flaw(
            "unit",
            Text("The sample size is for a cluster trial, but individuals are allocated."),
            Text("Correct the unit of allocation, or choose a method for individuals."),
            given(unit),
            subject.method,
        )
    elif subject.inputs["icc"].raw == 0:
        yield Flaw(
            "icc",
            Text("An intracluster correlation of 0 makes no allowance for clustering."),
            Text("Take the correlation from a similar study or from your own data."),
            clusters,
            subject.inputs["icc"],
        )


def _cluster_analysis(subject: Subject) -> Found:
    clusters = study.by_cluster(subject)
    if not clusters:
        raise ExemptError(_NOT_CLUSTERED)
    analysis = given(subject.answer("analysis"))
    if mentioned(_FOR_CLUSTERS, analysis.words):
        return
    if not types_analysed(analysis.words)[0]:
        raise UnreadError(analysis)
    yield Flaw(
        "analysis",
        Text("Clusters are allocated, but the analysis does not allow for them."),
        Text("Use a mixed model, generalised estimating equations or an analysis of cluster summaries."),
        clusters,
        analysis,
    )


def _paired_method(subject: Subject) -> Found:
    paired = study.pairing(subject)
    if not paired:
        raise ExemptError(_NOT_CLUSTERED)
    if fitting_method(subject).name in _INDEPENDENT:
        yield Flaw(
            "paired",
            Text("The design is matched or a crossover, but the sample size is for independent groups."),
            Text("Enter a statistician's figure for this design, with its source."),
            paired,
            subject.method,
        )


CHECKS = (
    Check(1, "endpoint-method", Level.ERROR, Text("The sample-size method fits the endpoint"), (_suits_endpoint,)),
    Check(2, "design-method", Level.ERROR, Text("The sample-size method fits the study type"), (_suits_study,)),
    Check(3, "sized-endpoint", Level.ERROR, Text("The sample size is for a primary endpoint"), (_sized_for_primary,)),
    Check(
        8,
        "clustering",
        Level.ERROR,
        Text("Clusters, matching and crossover are allowed for"),
        (_cluster_method, _cluster_analysis, _paired_method),
    ),
)
