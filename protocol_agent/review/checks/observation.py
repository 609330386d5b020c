"""What an observational or a diagnostic study must, and must not, contain."""

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, is_undecided, mentioned, stated
from protocol_agent.review.reading.names import appears_in, is_same
from protocol_agent.review.subject import Subject

_OBSERVATIONAL = pattern(r"<observational|<non-?interventional|观察性|非干预")
_ASSIGNED = pattern(
    r"<randomly (?:allocated|assigned|divided)(?! (?:in)?to (?:an? |the )?(?:training|derivation|development|test))"
    r"|<(?:are|be) randomi[sz]ed>|^randomi[sz](?:ed|ation)$|<(?:block|stratified|central) randomi[sz]ation"
    r"|<(?:investigators?|researchers?) (?:will )?(?:assigns?|allocates?)>"
    r"|<(?:assigned|allocated) by the (?:investigator|researcher)"
    r"|随机分[为组配成](?![^,，]{0,4}(?:训练|建模|验证))|^随机化?$|区组随机|中央随机|研究者(?:分配|指定)"
)
_PLACEBO = pattern(r"<(?:placebo|sham)>(?! (?:arms?|groups?) of)|安慰剂|假手术")
_RETROSPECTIVE = pattern(r"<retrospective(?!ly)|回顾性")
_PROSPECTIVE = pattern(r"<prospective|前瞻")
_FOR_THE_STUDY = pattern(
    r"<(?:study[- ]only|research[- ]only|(?:extra|additional|study|research) (?:visit|blood|sample|scan)s?"
    r"|invited back|recalled)>"
    r"|额外(?:访视|随访|采血|抽血|检查)|研究(?:专用)?访视|召回"
)
_FROM_RECORDS = pattern(r"<(?:records?|charts?|notes|routine|registry|extract[a-z]{0,3})>|病[历案]|记录|常规|提取")
_EARLIER = pattern(r"<(?:baseline|prior|previous|history|pre-?[a-z]{3,12}|family)>|基线|既往|史|[术疗院]前")
_INCORPORATES = pattern(
    r"<(?:includ(?:es|ing)|based on|combin[a-z]{1,5}|composite|together with|plus|using)>|综合|结合|包括|联合|依据"
)
_KEPT_APART = pattern(
    r"blind|<(?:without|independent(?:ly)?|unaware|except|exclud[a-z]{1,3}|masked|not?)>|盲|独立|[不未除]"
)
_GUIDED = pattern(r"guid(?:ed|ance)|引导")


def _assigns_nothing(subject: Subject) -> Found:
    named, texts = study.study_type(subject), subject.design_texts
    if when.randomised(subject.facts):
        direction = subject.field("study_design.time_direction")
        if past := direction if direction.raw == "retrospective" else study.saying(_RETROSPECTIVE, [named]):
            problem = Text("A study of existing records cannot be randomised.")
            fix = Text("Make it prospective, or describe it as a cohort study.")
            yield Flaw("past", problem, fix, *dict.fromkeys((named, past)))
    if not when.observational(subject.facts) and not stated(_OBSERVATIONAL, named.words):
        study.kind(subject)
        raise ExemptError(Text("The study is not observational."))
    groups = [given(subject.field(f"pico.{name}")) for name in ("intervention", "comparison")]
    arms = subject.field("study_design.arms")
    is_placebo_arm = any(stated(_PLACEBO, str(cell)) for arm in arms.raw or () for cell in arm.values())
    assigned = study.saying(_ASSIGNED, [*texts, *groups]) or study.saying(_PLACEBO, [*texts, *groups])
    if assigned or is_placebo_arm:
        yield Flaw(
            "assigned",
            Text("The study is called observational, but it assigns treatment, randomises or uses a placebo."),
            Text("Describe the groups as they arise in usual care, or make this a trial."),
            *dict.fromkeys((named, assigned or arms)),
        )


def _needs_no_visits(subject: Subject) -> Found:
    study.kind(subject)
    direction, visits = subject.field("study_design.time_direction"), subject.field("endpoints.visits")
    if not when.retrospective(subject.facts):
        if when.observational(subject.facts) and visits and not study.saying(_PROSPECTIVE, subject.design_texts):
            given(direction)
        raise ExemptError(Text("The study is not observational."))
    rows = ["; ".join([visit["name"], *visit.get("assessments", ())]) for visit in visits.raw or ()]
    texts = [Value(visits.place, visits.label, Text.verbatim(row), row) for row in rows]
    if extra := study.saying(_FOR_THE_STUDY, [*texts, subject.field("endpoints.follow_up")]):
        yield Flaw(
            "visits",
            Text("The study is retrospective, but has a visit or a test that is done only for the study."),
            Text("Use existing records alone, or say that the study is partly prospective and seek consent."),
            direction or study.study_type(subject),
            extra,
        )
    elif not all(_FROM_RECORDS.search(folded(row)) for row in rows):
        yield Gap(visits, Text("Say of each visit that its data come from existing records."))


def _require_analytic(subject: Subject) -> None:
    study.kind(subject)
    if not when.analytic(subject.facts) or not when.has_comparison(subject.facts):
        raise ExemptError(Text("The study is not an observational comparison."))


def _lists_confounders(subject: Subject) -> Found:
    _require_analytic(subject)
    outcomes = [given(subject.field("pico.outcome")), *study.primaries(subject)]
    confounders = [item for item in subject.each("endpoints.confounders") if not is_nothing(item.words)]
    if not confounders:
        yield Flaw(
            "none",
            Text("Groups are compared without randomisation, but no confounder is listed."),
            Text("List the factors that affect both the exposure and the outcome."),
            study.study_type(subject),
            subject.field("endpoints.confounders"),
        )
    for confounder in confounders:
        for other in (subject.field("pico.intervention"), *outcomes):
            if is_same(confounder.words, other.words) and not _EARLIER.search(folded(confounder.words)):
                yield Flaw(
                    "same",
                    Text("The exposure or the outcome is listed as a confounder."),
                    Text("Take it off the list. If its earlier value is meant, say “baseline”."),
                    confounder,
                    other,
                    about=confounder.words,
                )


def _handles_confounders(subject: Subject) -> Found:
    _require_analytic(subject)
    handling = given(subject.answer("confounder_handling"))
    if is_nothing(handling.words) or is_undecided(handling.words):
        yield Flaw(
            "handling",
            Text("Nothing is done about confounding."),
            Text("Adjust, match, weight or stratify for the confounders."),
            subject.field("endpoints.confounders"),
            handling,
        )


def _has_independent_reference(subject: Subject) -> Found:
    study.kind(subject)
    if not when.diagnostic(subject.facts):
        raise ExemptError(Text("The study is not one of diagnostic accuracy."))
    index, comparison = given(subject.field("pico.intervention")), subject.field("pico.comparison")
    described = subject.answer("reference_standard")
    for short, long in ((index, subject.answer("index_test")), (comparison, described)):
        if all(not value or is_nothing(value.words) for value in (short, long)):
            yield Flaw(
                "unnamed",
                Text("A diagnostic study needs both an index test and a reference standard."),
                Text("In PICO, give the index test as the intervention and the reference standard as the comparison."),
                index,
                comparison,
            )
            return
    for reference in (comparison, described):
        plain = folded(reference.words)
        if not appears_in(reference.words, index.words) or _KEPT_APART.search(plain):
            continue
        if is_same(reference.words, index.words) or (mentioned(_INCORPORATES, plain) and not _GUIDED.search(plain)):
            yield Flaw(
                "incorporated",
                Text("The index test is part of the reference standard, which inflates its accuracy."),
                Text("Establish the diagnosis without the index test's result."),
                index,
                reference,
            )
        else:
            raise UnreadError(reference, Text("Say that the index test plays no part in the reference standard."))
    given(described)


CHECKS = (
    Check(
        18,
        "observational",
        Level.ERROR,
        Text("An observational study only observes"),
        (_assigns_nothing, _needs_no_visits),
    ),
    Check(
        21,
        "confounders",
        Level.WARNING,
        Text("Confounders are listed and handled"),
        (_lists_confounders, _handles_confounders),
    ),
    Check(
        22,
        "reference",
        Level.ERROR,
        Text("The reference standard is independent of the index test"),
        (_has_independent_reference,),
    ),
)
