"""Who is studied and what is done or observed, by kind of study."""

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.topics.topic import Option, ask, fact

_SETTING = (
    ask(
        "estimand",
        "estimand",
        Text("Intercurrent events"),
        Text("How does the primary analysis treat a participant who stops treatment, needs rescue therapy or dies?"),
        Text(
            "Treatment policy: the endpoint is collected and analysed whether or not the participant stopped "
            "treatment or received rescue therapy. Deaths before the endpoint is measured are reported separately."
        ),
        Text(
            "Composite: a participant who stops treatment, needs rescue therapy or dies counts as a treatment failure."
        ),
        when=when.interventional,
    ),
    ask(
        "progression",
        "design",
        Text("Criteria for a main study"),
        Text("Which feasibility results would let a main study go ahead?"),
        when=when.pilot,
    ),
    ask(
        "washout",
        "design",
        Text("Periods and washout"),
        Text("How long is each period, and how is carry-over from one to the next avoided?"),
        when=when.crossover,
    ),
    fact(
        "sites",
        "setting",
        Text("Setting and sites"),
        Text("Where does the study take place, and what must a site and its staff have in order to take part?"),
    ),
    fact(
        "period",
        "setting",
        Text("Study dates"),
        Text("When does the study start and end? For existing records, which dates do they cover?"),
    ),
    ask(
        "involvement",
        "setting",
        Text("Patient and public involvement"),
        Text("Do patients or the public help to design, run or report the study?"),
        Text("Patients and the public are not involved in the design, conduct or reporting of this study."),
        Text("Patient representatives will review the information for participants and the summary of results."),
        when=when.interventional,
    ),
    ask(
        "case_definition",
        "cases_controls",
        Text("Definition of a case"),
        Text("By which criteria is a case diagnosed, and are cases new or existing?"),
        when=when.case_control,
    ),
    ask(
        "control_source",
        "cases_controls",
        Text("Source of controls"),
        Text(
            "Where do controls come from? They should be people who would have become cases in this study had they "
            "fallen ill."
        ),
        when=when.case_control,
    ),
    ask(
        "matching",
        "cases_controls",
        Text("Matching"),
        Text("Are controls matched to cases, on what, and how many to each?"),
        Option(Text("Controls are not matched to cases."), when.unless(when.matched)),
        when=when.case_control,
    ),
    ask(
        "sampling",
        "recruitment",
        Text("Sampling"),
        Text("From which list or stream of people is the sample drawn, and how?"),
        Text("All eligible people during the study period are included consecutively."),
        Text("A simple random sample is drawn by computer from the list of all eligible people."),
        when=when.either(when.both(when.observational, when.unless(when.case_control)), when.diagnostic),
    ),
    ask(
        "recruitment",
        "recruitment",
        Text("Recruitment"),
        Text("How are people found and approached, and what is done if recruitment is slow?"),
        Text(
            "Investigators screen patients during routine care and invite those who are eligible. A screening log "
            "records why anyone was not enrolled. Recruitment material is used only after the ethics committee has "
            "approved it."
        ),
        when=when.meets_participants,
    ),
    ask(
        "non_response",
        "recruitment",
        Text("Non-response"),
        Text("How is non-response limited and described?"),
        Text(
            "People who do not respond are contacted again. The response rate is reported, and responders are "
            "compared with non-responders on the characteristics known for both."
        ),
        when=when.both(when.cross_sectional, when.meets_participants),
    ),
)

_TRIAL = (
    fact(
        "intervention_detail",
        "intervention",
        Text("How each treatment is given"),
        Text(
            "Describe each treatment so that another team could repeat it: dose, route, timing, duration, supplier "
            "and who gives it."
        ),
        when=when.interventional,
    ),
    ask(
        "modification",
        "treatment_rules",
        Text("Changing or stopping treatment"),
        Text("When is a participant's treatment changed or stopped?"),
        Text(
            "Treatment is stopped if the participant asks, if an adverse event makes it unsafe to continue, or if the "
            "investigator judges that stopping is in the participant's interest. The reason is recorded and follow-up "
            "continues."
        ),
        when=when.interventional,
    ),
    ask(
        "adherence",
        "treatment_rules",
        Text("Adherence"),
        Text("How is adherence supported and measured?"),
        Text(
            "At each visit the investigator records what treatment was actually received and the reason for any that "
            "was missed."
        ),
        when=when.interventional,
    ),
    ask(
        "concomitant",
        "treatment_rules",
        Text("Concomitant care"),
        Text("Which other treatments are allowed, and which are forbidden?"),
        Text(
            "Usual care for other conditions continues. Every concomitant treatment is recorded with its reason and "
            "dates."
        ),
        when=when.interventional,
    ),
    ask(
        "sequence",
        "allocation",
        Text("Sequence generation"),
        Text(
            "Who generates the random sequence, how, and with what blocks or strata? Keep block sizes out of the "
            "protocol."
        ),
        Text(
            "A statistician who takes no part in recruitment generates the sequence by computer, in permuted blocks "
            "of varying size."
        ),
        Text(
            "A statistician who takes no part in recruitment generates the sequence by computer, stratified by site, "
            "in permuted blocks of varying size."
        ),
        when=when.randomised,
    ),
    ask(
        "concealment",
        "allocation",
        Text("Allocation concealment"),
        Text("What keeps the next allocation unknown until a participant is enrolled?"),
        Text("A central system releases each allocation only after eligibility and consent have been recorded."),
        Text(
            "Allocations are kept in sequentially numbered, opaque, sealed envelopes, each opened only after enrolment."
        ),
        when=when.randomised,
    ),
    ask(
        "sequence_access",
        "allocation",
        Text("Access to the sequence"),
        Text("Who holds the sequence, and can those who enrol participants see it?"),
        Text(
            "The sequence is held by a person independent of the study team. Staff who enrol and assign participants "
            "have no access to it."
        ),
        when=when.randomised,
    ),
    ask(
        "cluster_recruitment",
        "allocation",
        Text("Clusters and their consent"),
        Text("What is a cluster, who agrees on its behalf, and are participants identified before it is allocated?"),
        when=when.clustered,
    ),
    ask(
        "assignment",
        "allocation",
        Text("Assignment to groups"),
        Text("Without randomisation, what decides the group that a participant joins?"),
        when=when.both(when.controlled, when.unless(when.randomised)),
    ),
    ask(
        "blinding_method",
        "blinding",
        Text("Who is blind, and how"),
        Text("Who does not know the allocation, and how is that kept so?"),
        Option(
            Text(
                "Participants, care providers and outcome assessors are blind. The placebo matches the study "
                "treatment in appearance and packaging."
            ),
            when.treatment_hidden,
        ),
        Text("Outcome assessors are blind: they take no part in treatment and have no access to the allocation."),
        when=when.blinded,
    ),
    ask(
        "unblinding",
        "blinding",
        Text("Emergency unblinding"),
        Text("When and how may one participant's allocation be revealed?"),
        Text(
            "The investigator may reveal a participant's allocation at any hour when their care depends on it. The "
            "time, the reason and who learnt it are recorded."
        ),
        when=when.treatment_hidden,
    ),
    ask(
        "open_label_bias",
        "blinding",
        Text("Limiting bias without blinding"),
        Text("With everyone aware of the treatment, how are endpoints assessed fairly?"),
        Text(
            "Endpoints are assessed by trained staff, on the same schedule and by the same written criteria for every "
            "participant."
        ),
        when=when.both(when.interventional, when.unless(when.blinded)),
    ),
)

_OBSERVATION = (
    ask(
        "exposure_definition",
        "exposure",
        Text("How exposure is measured"),
        Text("How is the exposure defined and measured, and over which window of time?"),
        when=when.analytic,
    ),
    ask(
        "time_zero",
        "follow_up",
        Text("Start and end of follow-up"),
        Text("When does each participant's follow-up start, and what ends or censors it?"),
        Text(
            "Follow-up starts on the day when eligibility is met and exposure is classified. It ends at the outcome, "
            "death, the last contact or the end of the study, whichever comes first."
        ),
        when=when.cohort,
    ),
    ask(
        "confounder_handling",
        "confounding",
        Text("Control of confounding"),
        Text("How are the confounders dealt with?"),
        Text(
            "The listed confounders, chosen beforehand on clinical grounds, are adjusted for in a multivariable "
            "model. Crude and adjusted estimates are both reported."
        ),
        Option(
            Text(
                "The groups are weighted by a propensity score built from the listed confounders, and balance is "
                "checked with standardised differences."
            ),
            when.unless(when.case_control),
        ),
        when=when.confounded,
    ),
    ask(
        "bias",
        "bias",
        Text("Selection and information bias"),
        Text("Which biases threaten this study, and what is done about each?"),
        Text(
            "The same eligibility criteria, definitions and forms are used for everyone. Those who collect data are "
            "trained beforehand, and the numbers excluded at each step are reported with reasons."
        ),
        when=when.either(when.observational, when.unknown),
    ),
)

_DIAGNOSIS = (
    ask(
        "intended_use",
        "index_test",
        Text("Intended use"),
        Text("Is the test for screening, triage, diagnosis or monitoring, and where in the pathway does it stand?"),
        when=when.diagnostic,
    ),
    fact(
        "index_test",
        "index_test",
        Text("How the index test is done"),
        Text("Name the test under study and say how it is done: device, specimen, operator."),
        when=when.diagnostic,
    ),
    ask(
        "threshold",
        "index_test",
        Text("Threshold for a positive result"),
        Text("Which result counts as positive? Fix it before any data are seen."),
        when=when.diagnostic,
    ),
    fact(
        "reference_standard",
        "reference_standard",
        Text("How the reference standard is applied"),
        Text(
            "What establishes the true diagnosis, and does everyone receive it? The index test must be no part of it."
        ),
        when=when.diagnostic,
    ),
    ask(
        "test_interval",
        "reading",
        Text("Interval between the tests"),
        Text("What is the longest time allowed between the two tests, and may treatment be given in between?"),
        Text("Both tests are done at the same visit, before any treatment."),
        when=when.diagnostic,
    ),
    ask(
        "reader_blinding",
        "reading",
        Text("Independent reading"),
        Text("Does whoever reads one test know the result of the other?"),
        Text("Each test is read by someone who does not know the result of the other."),
        when=when.diagnostic,
    ),
    ask(
        "indeterminate",
        "reading",
        Text("Indeterminate results"),
        Text("What happens to results that are unclear or could not be obtained?"),
        Text(
            "Indeterminate and failed tests are counted and reported. Accuracy is calculated without them, and again "
            "with them counted as wrong."
        ),
        when=when.diagnostic,
    ),
)

TOPICS = (*_SETTING, *_TRIAL, *_OBSERVATION, *_DIAGNOSIS)
