"""Who runs the study, who pays for it, and what it builds on."""

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.abbreviations import unexplained
from protocol_agent.document.topics.topic import Option, ask, fact

TOPICS = (
    fact(
        "protocol_number",
        "cover",
        Text("Protocol number"),
        Text("What number has your institution given this protocol?"),
    ),
    fact(
        "investigator",
        "cover",
        Text("Principal investigator"),
        Text("Who is the principal investigator? Give the name and department."),
    ),
    fact("institution", "cover", Text("Institution"), Text("Which institution leads the study?")),
    fact(
        "evidence",
        "background",
        Text("Existing evidence"),
        Text(
            "What do published studies and your own data show, for benefit and for harm? Cite your references by "
            "number, such as [1]."
        ),
    ),
    ask(
        "comparator_choice",
        "rationale",
        Text("Choice of comparator"),
        Text("Why is this the right comparator, and is it fair to those who receive it?"),
        when=when.controlled,
    ),
    fact(
        "risks",
        "risks_benefits",
        Text("Risks and burdens"),
        Text(
            "What harm, discomfort or extra time can taking part bring, and how often? The consent form repeats this, "
            "so use plain words."
        ),
    ),
    ask(
        "risk_control",
        "risks_benefits",
        Text("How risks are limited"),
        Text("How are those risks prevented, noticed and treated?"),
        when=when.unless(when.observational),
    ),
    ask(
        "benefits",
        "risks_benefits",
        Text("Expected benefits"),
        Text("What may participants, and later patients, gain? Payment is not a benefit."),
        Option(
            Text("Participants may gain nothing themselves. The results may improve the care of future patients."),
            plain=Text("You may not gain anything yourself. What we learn may help other patients in future."),
        ),
    ),
    fact(
        "team",
        "team",
        Text("Investigators and their roles"),
        Text("Who is on the team, and who does what? Include the statistician and any steering group."),
    ),
    fact(
        "sponsor",
        "team",
        Text("Sponsor and its role"),
        Text("Which body takes responsibility for the study, and what say has it in design, analysis and publication?"),
    ),
    fact(
        "registration",
        "registration",
        Text("Registration number"),
        Text(
            "In which registry is the study, under which number and since when? If it is not yet registered, say "
            "where it will be."
        ),
    ),
    fact(
        "funding",
        "funding",
        Text("Source of funding"),
        Text("Who pays for the study or supplies its materials? Give any grant number."),
    ),
    fact(
        "conflicts",
        "funding",
        Text("Conflicts of interest"),
        Text("Which financial or other interests do the investigators declare?"),
    ),
    ask(
        "dissemination",
        "dissemination",
        Text("Publication of results"),
        Text("How will the results reach participants, clinicians and the public?"),
        Text(
            "The results will be submitted to a peer-reviewed journal and posted in the registry, whatever they show. "
            "Participants who ask will receive a summary in plain language."
        ),
    ),
    ask(
        "protocol_access",
        "dissemination",
        Text("Access to the protocol and analysis plan"),
        Text("Where can others read the protocol and the statistical analysis plan?"),
        Text("The protocol and the statistical analysis plan will be published with the results."),
        Text(
            "The protocol and the statistical analysis plan are available from the principal investigator on request."
        ),
    ),
    ask(
        "data_sharing",
        "dissemination",
        Text("Data sharing"),
        Text("Will participant data be shared, with whom, and on what terms?"),
        Option(
            Text(
                "After publication, de-identified data and the analysis code will be shared on reasonable request, "
                "with the institution's approval and under a data use agreement."
            ),
            plain=Text(
                "After the results are published, we may share the data with other researchers, with your name and "
                "other identifying details removed. Our institution must approve, and they must sign an agreement "
                "on how they use it."
            ),
        ),
        Option(
            Text("Individual participant data will not be shared outside the study team."),
            plain=Text("We will not share your data with researchers outside the study team."),
        ),
    ),
    fact(
        "abbreviations",
        "abbreviations",
        Text("Meaning of the abbreviations"),
        Text(
            "Spell out these abbreviations, one to a line, in the form “abbreviation: meaning”: %(found)s.", found="…"
        ),
        when=lambda facts: bool(unexplained(facts)),
    ),
    fact(
        "references",
        "references",
        Text("References"),
        Text("List the references, one to a line, in the order in which they are cited."),
    ),
)
