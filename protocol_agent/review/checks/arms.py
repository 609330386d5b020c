"""Whether the arms, their ratio, their allocation and their blinding are told the same way everywhere."""

from math import isclose

from core.text import Text
from protocol_agent.document.kinds import StudyKind
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import numbers_in
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.checks.method import fitting_method
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, is_undecided, mentioned, stated
from protocol_agent.review.study import Shape
from protocol_agent.review.subject import Subject

_NO_COMPARATOR = pattern(
    r"\W{0,3}(?:not applicable|n/a|no (?:comparator|comparison|control)(?: group)?|不适用|无对照组?|不设对照组?)\W{0,3}"
)
_CONCURRENT_CONTROL = pattern(r"<(?:placebo|sham|concurrent)>|安慰剂|假手术|同期")
_RATIO = r"(?<![\d.:])[1-9](?:~[:∶]~[1-9]){1,5}(?![\d:]|\.\d)"
_SHARING = r"(?:alloca|randomi[sz]|assign|match)[a-z]{0,5}>|随机|分配|分组|匹配|配对"
_RATIO_IN_TEXT = pattern(
    rf"^{_RATIO}$|(?:{_SHARING})[a-z ,，(按以比例为]{{0,25}}?{_RATIO}|{_RATIO}[a-z )的比例进行]{{0,8}}?(?:{_SHARING})"
)
_NOT_RANDOM = pattern(
    r"<(?:alternat(?:e|ely|ion) (?:allocat|assign)[a-z]{0,4}|(?:allocat|assign)[a-z]{0,4} alternately|by alternation"
    r"|odd (?:and|or) even|(?:by|on|to) (?:the )?(?:date of birth|day of the week|(?:hospital|record) number))>"
    r"|单双[号日数]|交替(?:分|入组)|(?:住院号|病历号|就诊号|生日|日期)[^,，]{0,6}奇偶"
    r"|按(?:入院|就诊)(?:先后)?顺序分[为组]"
)
_BY_CHANCE = pattern(r"<(?:computer|random numbers?|software)|随机数|计算机|软件")
_UNCONCEALED = pattern(
    r"<open (?:random[a-z]{0,7} |allocation )?(?:list|schedule)|<(?:unsealed|not concealed|no concealment)>|不隐藏"
    r"|未隐藏|公开的?(?:随机|分配)"
)
_DOUBLE_BLIND = pattern(r"<(?:double|triple)[- ](?:blind|masked)|[双三]盲")
_LATER_PHASE = (
    r"(?![a-z ,-]{0,20}(?:extension|run-in|lead-in|phase|period|rescue|follow)|[^,，、]{0,6}(?:扩展|延长|导入|期|阶段))"
)
_OPEN_LABEL = pattern(rf"(?:<open[- ]label|开放标签|开放性?(?=试验|研究|[、,，]|$)){_LATER_PHASE}")
_ANY_BLINDING = pattern(r"blind|<masked|<masking|盲")
_MASK = pattern(
    r"<(?:placebos?|sham|dummy|identical|indistinguishable|vehicle|saline)>|安慰剂|模拟|假[一-鿿]|外观|生理盐水"
)
_NOTHING_GIVEN = pattern(
    r"\W{0,3}(?:(?:usual|standard|routine) (?:of )?care|no (?:treatment|intervention)|wait(?:ing)?[- ]?list"
    r"|常规(?:治疗|护理)|标准治疗|空白对照|不干预)(?: alone)?\W{0,3}"
)
_NOT_RANDOMISED = Text("The study is not randomised.")


def _arms_match_comparison(subject: Subject) -> Found:
    study.require_trial(subject)
    comparison = given(subject.field("pico.comparison"))
    if study.shape(subject) is Shape.SINGLE_ARM:
        yield from _single_arm(subject, comparison)
        return
    if _NO_COMPARATOR.fullmatch(folded(comparison.words)):
        problem = Text("The trial compares arms, but PICO names no comparator.")
        fix = Text("Name the comparator, or make this a single-arm study.")
        yield Flaw("comparator", problem, fix, comparison, study.study_type(subject))
    count, arms = study.arm_count(subject)
    if count == 1:
        problem = Text("The trial compares arms, but only one is listed.")
        yield Flaw("one", problem, Text("List every arm, the control included."), arms, comparison)


def _single_arm(subject: Subject, comparison: Value) -> Found:
    is_control = stated(_CONCURRENT_CONTROL, comparison.words) and not study.HISTORICAL.search(folded(comparison.words))
    if is_control or len(study.concurrent_arms(subject)) > 1:
        yield Flaw(
            "control",
            Text("A single-arm study has no concurrent control, but one is named."),
            Text("Compare with a target value or with baseline, or make this a controlled trial."),
            study.study_type(subject),
            comparison if is_control else subject.field("study_design.arms"),
        )
    elif "p0" not in subject.inputs and subject.method.words != "paired-means":
        target = given(subject.answer("target_source"))
        if is_nothing(target.words) or is_undecided(target.words):
            problem = Text("A single-arm study needs a target value to be judged against.")
            yield Flaw("target", problem, Text("Give the value and its source."), study.study_type(subject), target)
        elif not numbers_in(target.words):
            yield Gap(target)


def _arms_match_groups(subject: Subject) -> Found:
    if study.shape(subject) is not Shape.PARALLEL or study.pairing(subject):
        raise ExemptError(study.NOT_A_TRIAL)
    fitting_method(subject)
    (count, arms), groups = study.arm_count(subject), subject.facts.get("sample_size.groups")
    if count > 1 and count != len(groups):
        yield Flaw(
            "groups",
            Text("The design has %(arms)s arms, but the sample size has %(groups)s.", arms=count, groups=len(groups)),
            Text("Size every arm: choose a method for this many, or enter a statistician's total."),
            arms,
            Value(subject.method.place, Text("Group sizes"), Text.verbatim(" + ".join(map(str, groups)))),
        )


def _design_ratio(subject: Subject) -> tuple[list[float], Value]:
    typed, shape = subject.field("study_design.allocation_ratio"), study.shape(subject)
    if shape in (Shape.CROSSOVER, Shape.SINGLE_ARM) or (shape is not Shape.PARALLEL and not typed):
        raise ExemptError(Text("No ratio between groups is set."))
    if typed:
        if parts := study.ratio_parts(typed.words):
            return parts, typed
        raise UnreadError(typed, Text("Write the ratio in numbers, such as 1:1."))
    said = {
        tuple(study.ratio_parts(found[0])): text
        for text in subject.design_texts
        for found in stated(_RATIO_IN_TEXT, text.words)
    }
    if len(said) != 1 or () in said:
        raise UnreadError(typed)
    only, source = said.popitem()
    return list(only), source


def _ratio_matches(subject: Subject) -> Found:
    parts, source = _design_ratio(subject)
    fitting_method(subject)
    inputs, arms = subject.inputs, subject.field("study_design.arms")
    used = inputs.get("ratio") or inputs.get("controls-per-case") or subject.method
    ratio = inputs["ratio"].raw if "ratio" in inputs else 1 / used.raw if "controls-per-case" in inputs else 1
    roles = [arm.get("role") for arm in arms.raw or ()]
    fix = Text("Use the same ratio in both. The sample size's ratio is the treatment group to the control group.")
    if arms and len(roles) > 1 and len(roles) != len(parts):
        yield Flaw("parts", Text("The ratio does not have one part for each arm."), fix, source, arms)
        return
    # 0.67 is typed for 2:3.
    forwards, backwards = (isclose(a / b, ratio, rel_tol=0.015) for a, b in (parts[:2], parts[1::-1]))
    if len(set(parts)) == 1 and ratio == 1:
        return
    if len(parts) > 2 and "ratio" in inputs:
        raise UnreadError(subject.method, Text("The sample size has two groups, so this ratio cannot be compared."))
    if len(parts) > 2 or not (forwards or backwards):
        yield Flaw("differs", Text("The sample size uses another ratio than the design."), fix, source, used)
    elif sorted(map(str, roles)) != ["control", "experimental"] or source != subject.field(
        "study_design.allocation_ratio"
    ):
        yield Gap(arms, Text("List the arms with their roles, and give the ratio in the same order."))
    elif forwards != (roles[0] == "experimental"):
        yield Flaw("reversed", Text("The sample size has the ratio the other way round."), fix, source, arms, used)


def _require_randomised(subject: Subject) -> None:
    if study.kind(subject) is not StudyKind.RANDOMISED:
        raise ExemptError(_NOT_RANDOMISED)


def _sequence_is_random(subject: Subject) -> Found:
    _require_randomised(subject)
    sequence = subject.answer("sequence")
    text = study.saying(_NOT_RANDOM, [sequence, *subject.design_texts])
    if (text and not mentioned(_BY_CHANCE, text.words)) or is_nothing(given(sequence).words):
        yield Flaw(
            "sequence",
            Text("The trial is called randomised, but chance does not decide the allocation."),
            Text("Generate the sequence by computer, or call the trial non-randomised."),
            study.study_type(subject),
            text or sequence,
        )


def _allocation_is_concealed(subject: Subject) -> Found:
    _require_randomised(subject)
    concealment = given(subject.answer("concealment"))
    if is_nothing(concealment.words) or mentioned(_UNCONCEALED, concealment.words):
        yield Flaw(
            "concealment",
            Text("Those who enrol participants could know the next allocation."),
            Text("Use central allocation, or numbered, opaque, sealed envelopes."),
            study.study_type(subject),
            concealment,
        )


def _blinding_holds(subject: Subject) -> Found:
    _require_randomised(subject)
    typed, texts = subject.field("study_design.blinding"), subject.design_texts
    double = typed if typed.raw == "double" else study.saying(_DOUBLE_BLIND, texts)
    is_open = typed if typed.raw == "open" else study.saying(_OPEN_LABEL, texts)
    how = subject.answer("blinding_method")
    if double and is_open:
        problem = Text("The trial is called both double-blind and open-label.")
        yield Flaw("open", problem, Text("Keep the one that is true."), *dict.fromkeys((double, is_open)))
        return
    if double:
        comparison = given(subject.field("pico.comparison"))
        given_words = [str(cell) for arm in subject.rows("study_design.arms") for cell in arm.values()]
        given_words += [text.words for text in (comparison, how, subject.answer("intervention_detail"), *texts)]
        if not any(mentioned(_MASK, words) for words in given_words):
            fix = Text("Describe the placebo, sham or dummy that hides the allocation, or correct the blinding.")
            if not _NOTHING_GIVEN.fullmatch(folded(comparison.words)):
                raise UnreadError(how, fix)
            yield Flaw(
                "placebo",
                Text("The trial is called double-blind, but has no placebo or sham."),
                fix,
                double,
                comparison,
            )
    if not is_open:
        given(how if typed or study.saying(_ANY_BLINDING, texts) else typed)


CHECKS = (
    Check(6, "arms", Level.ERROR, Text("The arms agree everywhere"), (_arms_match_comparison, _arms_match_groups)),
    Check(7, "ratio", Level.ERROR, Text("The allocation ratio is the sample size's"), (_ratio_matches,)),
    Check(
        19,
        "allocation",
        Level.WARNING,
        Text("Randomisation and blinding are described"),
        (_sequence_is_random, _allocation_is_concealed, _blinding_holds),
    ),
)
