"""Simon's two-stage design for a single-arm phase II trial."""

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.sample_size.design import ONE_GROUP, Design, Heading, Outcome, Solution
from protocol_agent.domain.sample_size.inputs import DROPOUT, POWER, Input, Values
from protocol_agent.domain.sample_size.margins import ONE_SIDED_ALPHA
from protocol_agent.domain.sample_size.proportions import proportion, scale_p1

MOST_PATIENTS = 150
POOR = proportion(
    "p0", Text("Unacceptable response rate"), Text("A rate at which the treatment is not worth further study.")
)
GOOD = proportion("p1", Text("Desirable response rate"), Text("A rate that the study should not miss."))
CRITERION = Input(
    "criterion",
    Text("Choice of design"),
    Text("Optimal treats the fewest patients on average if the treatment fails; minimax has the smallest total."),
    default="optimal",
    choices={"optimal": Text("Optimal"), "minimax": Text("Minimax")},
)


def _solve(values: Values) -> Solution:
    from protocol_agent.domain.sample_size.simon_search import best_design, chance_of_promise, chance_to_continue

    p0, p1 = values["p0"], values["p1"]
    if p1 <= p0:
        raise GOOD.must_be(Text("above p0"))
    minimax = values["criterion"] == "minimax"
    stages = best_design(p0, p1, values["alpha"], values["power"], minimax=minimax, most=MOST_PATIENTS)
    if stages is None:
        reason = Text(
            "No two-stage design of up to %(most)s patients has this alpha and power. %(input)s is too close to p0.",
            most=MOST_PATIENTS,
            input=GOOD.mention,
        )
        raise InputError(reason, field=GOOD.name)
    going_on = chance_to_continue(stages, p0)
    derived = {
        "early_stop": 1 - going_on,
        "expected_size": stages.n1 + going_on * (stages.n - stages.n1),
        "exact_alpha": chance_of_promise(stages, p0),
        "exact_power": chance_of_promise(stages, p1),
    }
    return Solution((stages.n,), stages=stages, derived=derived)


SIMON = Design(
    name="simon",
    title=Text("Simon's two-stage design (phase II)"),
    heading=Heading.SINGLE,
    outcomes=(Outcome.BINARY,),
    inputs=(POOR, GOOD, CRITERION, ONE_SIDED_ALPHA, POWER, DROPOUT),
    group_labels=ONE_GROUP,
    method=Text("Simon's two-stage design, by exact binomial search"),
    reference="Simon 1989, Control Clin Trials 10:1",
    solve=_solve,
    achieved=None,  # Another size would be another design, so its curve runs over the response rate.
    effect=GOOD,
    scale_effect=scale_p1,
)
