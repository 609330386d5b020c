"""Designs for the time to an event. Power depends on the number of events; subjects are enrolled to provide them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from core.text import Text
from protocol_agent.domain.sample_size.cautions import Caution, those_that_apply
from protocol_agent.domain.sample_size.design import (
    TREATMENT_AND_CONTROL,
    Design,
    Heading,
    Outcome,
    Solution,
    scaled_ratio,
    two_groups,
)
from protocol_agent.domain.sample_size.inputs import (
    ALPHA,
    DROPOUT,
    POSITIVE,
    POWER,
    RATIO,
    SIDES,
    Input,
    Limits,
    Values,
)
from protocol_agent.domain.sample_size.score import ScoreTest

HR = Input(
    "hr",
    Text("Hazard ratio"),
    Text("Treatment over control: 0.7 means a hazard that is 30%% lower with the treatment."),
    limits=POSITIVE,
)
P_EVENT = Input(
    "p-event",
    Text("Probability of the event"),
    Text("The fraction of all subjects, in both groups, who have the event during the study."),
    limits=Limits(lambda x: 0 < x <= 1, Text("above 0 and at most 1")),
    is_fraction=True,
)
MEDIAN = Input(
    "median0",
    Text("Median time in the control group"),
    Text("The median time to the event. Use one unit, such as months, for all three times."),
    limits=POSITIVE,
)
ACCRUAL = Input("accrual", Text("Accrual period"), Text("From the first enrolment to the last."), limits=POSITIVE)
FOLLOW_UP = Input(
    "follow-up",
    Text("Follow-up after accrual"),
    Text("From the last enrolment to the analysis."),
    limits=Limits(lambda x: x >= 0, Text("at least 0")),
)


def _schoenfeld(values: Values) -> ScoreTest:
    """Its size is in events."""
    variance = (1 + values["ratio"]) * (1 + 1 / values["ratio"])
    return ScoreTest(abs(math.log(values["hr"])), variance, variance)


def _event_probability(values: Values) -> float:
    if "p-event" in values:
        return float(values["p-event"])

    def in_group(hazard_ratio: float) -> float:
        accrual, follow_up = (
            values[t] / values["median0"] * math.log(2) * hazard_ratio for t in ("accrual", "follow-up")
        )
        free_at_last_entry = -math.expm1(-accrual) / accrual if accrual else 1
        return float(1 - free_at_last_entry * math.exp(-follow_up))

    return float((values["ratio"] * in_group(values["hr"]) + in_group(1)) / (1 + values["ratio"]))


def _solve(values: Values) -> Solution:
    HR.require_effect(values, 1)
    events, probability, ratio = _schoenfeld(values).size(values), _event_probability(values), values["ratio"]
    controls = events / probability / (1 + ratio) if probability else math.inf
    derived = {} if "p-event" in values else {"p_event": probability}
    return replace(two_groups(controls, ratio), events=events, derived=derived)


def _power(values: Values, controls: float) -> float:
    return _schoenfeld(values).power(values, controls * (1 + values["ratio"]) * _event_probability(values))


def _cautions(values: Values, _groups: Sequence[int]) -> list[Caution]:
    return those_that_apply(
        {Caution.EXTREME_HAZARD_RATIO: not 0.5 <= values["hr"] <= 2, Caution.UNEQUAL_LOGRANK: values["ratio"] != 1}
    )


LOGRANK = Design(
    name="logrank",
    title=Text("Time to event, from the probability of the event"),
    heading=Heading.PARALLEL,
    outcomes=(Outcome.TIME_TO_EVENT,),
    inputs=(HR, P_EVENT, ALPHA, POWER, SIDES, RATIO, DROPOUT),
    group_labels=TREATMENT_AND_CONTROL,
    method=Text("Log-rank test, by Schoenfeld's formula"),
    reference="Schoenfeld 1983, Biometrics 39:499",
    solve=_solve,
    achieved=_power,
    effect=HR,
    scale_effect=scaled_ratio("hr"),
    cautions=_cautions,
)
LOGRANK_ACCRUAL = replace(
    LOGRANK,
    name="logrank-accrual",
    title=Text("Time to event, from the median, accrual and follow-up"),
    inputs=(HR, MEDIAN, ACCRUAL, FOLLOW_UP, ALPHA, POWER, SIDES, RATIO, DROPOUT),
)
