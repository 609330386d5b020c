"""The typed detail that a protocol needs beside each stage's own words. All of it is optional on the board."""

from core.text import Text
from protocol_agent.domain.fields import Field, Kind

_ONE_CRITERION = Text("One criterion to a line, each of which can be answered yes or no.")

ELIGIBILITY = (
    Field("inclusion", Text("Inclusion criteria"), Kind.LIST, _ONE_CRITERION),
    Field("exclusion", Text("Exclusion criteria"), Kind.LIST, _ONE_CRITERION),
)

DESIGN_DETAIL = (
    Field(
        "framework",
        Text("Framework"),
        Kind.CHOICE,
        choices={
            "superiority": Text("Superiority"),
            "non_inferiority": Text("Non-inferiority"),
            "equivalence": Text("Equivalence"),
            "estimation": Text("Estimation, with no comparison"),
        },
    ),
    Field(
        "arms",
        Text("Arms or groups"),
        Kind.TABLE,
        columns=(
            Field("name", Text("Name")),
            Field(
                "role",
                Text("Role in the comparison"),
                Kind.CHOICE,
                choices={"experimental": Text("Experimental or exposed"), "control": Text("Control")},
            ),
            Field("description", Text("What it receives")),
        ),
    ),
    Field("allocation_ratio", Text("Allocation ratio"), hint=Text("In the order of the arms, such as 1:1 or 2:1.")),
    Field(
        "allocation_unit",
        Text("Unit of allocation"),
        Kind.CHOICE,
        choices={"individual": Text("Individual"), "cluster": Text("Cluster")},
    ),
    Field(
        "blinding",
        Text("Blinding"),
        Kind.CHOICE,
        choices={
            "open": Text("Open-label"),
            "assessor": Text("Assessor-blind"),
            "single": Text("Single-blind"),
            "double": Text("Double-blind"),
        },
    ),
    Field(
        "time_direction",
        Text("Time direction"),
        Kind.CHOICE,
        choices={
            "prospective": Text("Prospective"),
            "retrospective": Text("Retrospective"),
            "both": Text("Retrospective and prospective"),
        },
    ),
    Field("accrual_months", Text("Recruitment period (months)"), Kind.NUMBER),
    Field("follow_up_months", Text("Follow-up of each participant (months)"), Kind.NUMBER),
    Field("monthly_recruitment", Text("Participants recruited each month"), Kind.NUMBER),
)

ENDPOINT_DETAIL = (
    Field(
        "measures",
        Text("How each endpoint is measured"),
        Kind.TABLE,
        Text("Name the endpoint as it is worded above."),
        columns=(
            Field("endpoint", Text("Endpoint")),
            Field(
                "type",
                Text("Type"),
                Kind.CHOICE,
                choices={
                    "continuous": Text("Continuous"),
                    "binary": Text("Yes or no"),
                    "time_to_event": Text("Time to event"),
                    "accuracy": Text("Diagnostic accuracy"),
                    "ordinal": Text("Ordered categories"),
                    "count": Text("Count"),
                },
            ),
            Field("unit", Text("Unit")),
            Field("time_point", Text("Time point")),
            Field(
                "better",
                Text("Better is"),
                Kind.CHOICE,
                choices={"higher": Text("Higher"), "lower": Text("Lower")},
            ),
            Field("metric", Text("Definition and metric")),
        ),
    ),
    Field(
        "visits",
        Text("Visits"),
        Kind.TABLE,
        Text("Day 0 is baseline. The window is the days allowed before and after."),
        columns=(
            Field("name", Text("Visit")),
            Field("day", Text("Day"), Kind.NUMBER, least=-3650),
            Field("days_before", Text("Days before"), Kind.NUMBER),
            Field("days_after", Text("Days after"), Kind.NUMBER),
            Field("assessments", Text("Assessments, one to a line"), Kind.LIST),
        ),
    ),
)

SIZE_DETAIL = (
    Field("endpoint", Text("Endpoint that the size is for"), hint=Text("Needed only with several primary endpoints.")),
)
