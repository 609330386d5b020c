import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text import LANGUAGES, Text
from protocol_agent import demo
from protocol_agent.document import todo
from protocol_agent.document.facts import Facts
from protocol_agent.domain.prose import unsupported
from protocol_agent.domain.stage_data import for_confirmation
from protocol_agent.domain.stages import STAGES
from protocol_agent.review.catalogue import CHECKS, run_checks
from protocol_agent.review.points import Level, Part, Verdict
from protocol_agent.review.subject import Subject, Written
from tests.protocol_agent.boards import COMPLETE
from tests.protocol_agent.review.examples import (
    CASE_CONTROL,
    COHORT,
    DIAGNOSTIC,
    NON_INFERIORITY,
    PRESSURE,
    RANDOMISED,
    SINGLE_ARM,
    SOUND,
    Both,
    size,
    subject_of,
)
from tests.protocol_agent.review.flaws import BONFERRONI, CHILDREN, FLAWS, TWO_PRIMARIES, details, measured
from tests.protocol_agent.review.plain_boards import PLAIN, PLAIN_FLAWS

each_language = pytest.mark.parametrize("language", LANGUAGES)


def points(subject):
    return [point for outcome in run_checks(subject) for point in outcome.points]


def raised(subject):
    return [re.sub(r"-[0-9a-f]{8}$", "", point.id) for point in points(subject)]


def dead_ends(subject):
    """The to-do items that the review points to, and that this study's list does not hold."""
    places = [place for point in points(subject) for place in point.places]
    places += [gap.value.place for outcome in run_checks(subject) for gap in outcome.gaps]
    return {place.key for place in places if place.part is Part.TODO} - {item.key for item in todo.items(subject.facts)}


def outcome_of(number, subject):
    return run_checks(subject)[number - 1]


def test_the_checks_are_numbered_from_1_to_25():
    assert [check.number for check in CHECKS] == list(range(1, 26))


@each_language
@pytest.mark.parametrize("kind", SOUND)
def test_a_sound_protocol_raises_nothing_and_leaves_nothing_unchecked(kind, language):
    outcomes = run_checks(subject_of(SOUND[kind], language))
    assert [str(point.text) for outcome in outcomes for point in outcome.points] == []
    assert [(outcome.number, str(gap.value.line)) for outcome in outcomes for gap in outcome.gaps] == []


@each_language
@pytest.mark.parametrize(("expected", "example"), FLAWS, ids=[name for name, _ in FLAWS])
def test_a_planted_flaw_raises_its_point_and_no_other(expected, example, language):
    subject = subject_of(example, language)
    assert raised(subject) == [expected]
    [point] = points(subject)
    assert len(point.values) >= 2 or expected == "consent-order"
    assert dead_ends(subject) == set()
    assert all(re.search("[一-鿿]", text.render("zh-hans")) for text in (point.problem, point.fix))


def test_every_check_has_a_planted_flaw():
    planted = {check.number for check in CHECKS for name, _ in FLAWS if name.startswith(f"{check.code}-")}
    assert set(range(1, 26)) - planted == {10, 25}  # which are not about the stages' data, and follow


@each_language
def test_a_stage_that_waits_for_review_is_an_error(language):
    assert raised(subject_of(RANDOMISED, language, needs_review=["sample_size"])) == ["current-sample_size"]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [("en", "It affects 37% of adults.", "37%"), ("zh-hans", "该病影响37%的成年人。", "37%")],
)
def test_a_number_in_the_prose_that_nobody_supplied_is_an_error(language, text, words):
    sound = subject_of(RANDOMISED, language)
    subject = replace(sound, sections=[Written("background", Text("Background"), text, unsupported(text, sound.facts))])
    [point] = points(subject)
    assert (point.id, point.places[0].part, str(point.values[0].shown)) == ("prose-background", Part.SECTION, words)


def test_a_stored_size_that_its_inputs_do_not_give_is_an_error():
    subject = subject_of(RANDOMISED | {"study_design.details": None})
    subject.facts.stages["sample_size"].update(groups=[70, 70], total=140)
    [point] = points(subject)
    assert point.id == "size-result-stored"
    assert all(number in str(point.text) for number in ("140", "144"))


def test_a_point_names_both_fields_with_their_values():
    [point] = points(subject_of(RANDOMISED | {"study_design.allocation_ratio": "2:1"}))
    lines = [str(value.line) for value in point.values]
    assert lines == ["Study design / Allocation ratio: 2:1", "Sample size / Allocation ratio: 1"]
    assert (point.level, [place.key for place in point.places]) == (Level.ERROR, ["study_design", "sample_size"])


LOOK_ALIKES = [
    RANDOMISED
    | details("Ventilation has an I:E ratio of 1:2.", "通气吸呼比为1:2。")
    | {"study_design.allocation_ratio": None},
    RANDOMISED | details("A pilot study will enrol 20 patients.", "预试验计划纳入20例患者。"),
    RANDOMISED | details("Each site will enrol 48 patients.", "每个中心计划纳入48例。"),
    RANDOMISED | details("This is not a non-inferiority trial.", "本研究不是非劣效试验。"),
    RANDOMISED | details("Opioids are given as morphine equivalents.", "阿片类药物换算为吗啡等效剂量。"),
    RANDOMISED | details("Crossover to Tablet X is allowed on progression.", "进展后允许交叉至X片。"),
    RANDOMISED | details("An open-label design was rejected.", "不采用开放标签设计。"),
    RANDOMISED | {"analysis": Both("ANCOVA, one-sided, with alpha 0.025.", "协方差分析，单侧检验，α=0.025。")},
    RANDOMISED | {"analysis": Both("A t test; baseline data by chi-square.", "t检验；基线资料用卡方检验。")},
    RANDOMISED | {"interim": Both("One interim analysis, for futility only.", "仅进行一次无效性期中分析。")},
    RANDOMISED | {"endpoints.secondary": [Both("10-year risk score at week 12", "第12周的10年心血管风险评分")]},
    RANDOMISED | {"endpoints.secondary": [Both("Delivery before 37 weeks of gestation", "孕37周前分娩")]},
    RANDOMISED
    | {"endpoints.secondary": [Both("Change in systolic blood pressure at week 4", "第4周收缩压较基线的变化")]},
    RANDOMISED | measured(time_point=Both("3 months", "3个月")),
    RANDOMISED | {"endpoints.visits": [{"name": f"Day {day}", "day": day} for day in (1, 57, 85)]},
    RANDOMISED
    | {
        "study_design.follow_up_months": None,
        "endpoints.follow_up": Both("8 weeks of treatment and 4 weeks of observation", "治疗8周，观察4周"),
    },
    RANDOMISED | {"pico.inclusion": [Both("Aged over 18", "年龄＞18岁")]},
    RANDOMISED
    | {"pico.inclusion": [Both("Men aged 45 to 75", "男性45～75岁"), Both("Women aged 18 to 75", "女性18～75岁")]},
    RANDOMISED
    | {"pico.population": Both("Parents of children aged 2 to 5", "2～5岁儿童的家长"), "pico.inclusion": None},
    RANDOMISED | {"endpoints.safety": [], "endpoints.secondary": [Both("Major bleeding", "大出血")]},
    RANDOMISED | CHILDREN | {"guardian_consent": Both("A parent gives written consent.", "由监护人签署知情同意书。")},
    RANDOMISED | TWO_PRIMARIES | {"multiplicity": Both("Both must be significant.", "两项终点均须达到显著。")},
    RANDOMISED
    | TWO_PRIMARIES
    | size("two-means", difference=-5, sd=10, alpha=0.025, dropout=0.1)
    | {"multiplicity": BONFERRONI, "study_design.details": None},
    NON_INFERIORITY | {"margin_justification": Both("A margin of 50% of the known effect.", "界值取已知疗效的50%。")},
    SINGLE_ARM | {"study_design.study_type": Both("Phase II trial", "Ⅱ期临床试验")},
    COHORT | details("Records are randomly divided into training and test sets.", "将数据随机分为训练集和验证集。"),
    COHORT | details("Randomisation is not feasible.", "随机分组不可行。"),
    COHORT | details("Groups are matched 1:1 by propensity score.", "采用倾向性评分1:1匹配。"),
    CASE_CONTROL | {"matching": Both("Frequency matched on age.", "按年龄频数匹配。")},
    CASE_CONTROL | {"analysis": Both("The odds ratio approximates the relative risk.", "以比值比近似相对危险度。")},
    DIAGNOSTIC
    | {"endpoints.primary": [Both("AUC of the risk score", "曲线下面积：风险评分")], "endpoints.measures": None},
    SINGLE_ARM | {"endpoints.primary": [Both("Freedom from relapse", "无复发率")], "endpoints.measures": None},
    DIAGNOSTIC | {"pico.comparison": Both("Biopsy using renal ultrasound guidance", "肾脏超声引导下穿刺结合病理")},
]


@each_language
@pytest.mark.parametrize("example", LOOK_ALIKES)
def test_wording_that_only_resembles_a_flaw_raises_nothing(example, language):
    assert raised(subject_of(example, language)) == []


@pytest.mark.parametrize("board", [COMPLETE, demo.BOARD], ids=["minimal", "demo"])
def test_the_stages_own_words_alone_raise_no_error(board):
    subject = Subject(Facts("T", "en", {code: for_confirmation(code, data) for code, data in board.items()}))
    assert [str(point.text) for point in points(subject) if point.level is Level.ERROR] == []
    assert outcome_of(17, subject).verdict is Verdict.NOT_CHECKED


@each_language
@pytest.mark.parametrize("kind", SOUND)
def test_without_typed_detail_or_answers_a_sound_protocol_raises_nothing(kind, language):
    own = {f"{code}.{field.name}" for code, stage in STAGES.items() for field in stage.fields}
    assert raised(subject_of({path: value for path, value in SOUND[kind].items() if path in own}, language)) == []


def test_an_empty_board_passes_no_check():
    outcomes = run_checks(Subject(Facts("T", "en", {})))
    assert {outcome.verdict for outcome in outcomes[:24]} == {Verdict.NOT_CHECKED}
    assert outcomes[24].verdict is Verdict.NOT_APPLICABLE


@pytest.mark.parametrize(
    ("number", "missing", "asked"),
    [
        (7, "study_design.allocation_ratio", "Study design / Allocation ratio"),
        (12, "endpoints.measures", f"Endpoints / {PRESSURE.en} / Better is"),
        (16, "endpoints.visits", "Endpoints / Visits"),
        (17, "analysis", "Primary analysis"),
        (19, "concealment", "Allocation concealment"),
        (24, "study_design.accrual_months", "Study design / Recruitment period (months)"),
    ],
)
def test_a_missing_field_is_named_and_is_no_pass(number, missing, asked):
    assert outcome_of(number, subject_of(RANDOMISED)).verdict is Verdict.PASSED
    outcome = outcome_of(number, subject_of(RANDOMISED | {missing: None}))
    assert (outcome.verdict, [str(gap.value.name) for gap in outcome.gaps]) == (Verdict.NOT_CHECKED, [asked])


def test_a_size_from_elsewhere_is_not_checked_but_is_held_against_recruitment():
    external = {"sample_size.design": "external", "sample_size.total": 5000, "sample_size.source": "Statistician"}
    subject = subject_of(RANDOMISED | external | {"sample_size.inputs": None, "study_design.details": None})
    assert raised(subject) == ["recruitment-short"]
    assert {outcome_of(number, subject).verdict for number in (1, 2, 4, 7, 9, 11, 12)} == {Verdict.NOT_CHECKED}


def test_a_check_that_does_not_apply_says_why():
    outcome = outcome_of(19, subject_of(COHORT))
    assert (outcome.verdict, str(outcome.exempt)) == (Verdict.NOT_APPLICABLE, "The study is not randomised.")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(list(SOUND.values())), st.sampled_from(list(LANGUAGES)), st.randoms(use_true_random=False))
def test_leaving_things_out_never_makes_an_error(example, language, random):
    required = ("sample_size.", "study_design.study_type")
    kept = {path: value for path, value in example.items() if path.startswith(required) or random.random() < 0.7}
    assert [str(point.text) for point in points(subject_of(kept, language)) if point.level is Level.ERROR] == []


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(list(LANGUAGES)), st.randoms(use_true_random=False))
def test_any_mixture_of_protocols_gives_points_with_ids_of_their_own(language, random):
    examples = [*SOUND.values(), *(example for _, example in FLAWS)]
    paths = sorted({path for example in examples for path in example})
    sized = random.choice(examples)
    mixed = {path: (sized if path.startswith("sample_size.") else random.choice(examples)).get(path) for path in paths}
    subject = subject_of(mixed, language)
    found = points(subject)
    assert dead_ends(subject) == set()
    assert len({point.id for point in found}) == len(found)
    assert all(re.fullmatch(r"[\w-]{1,100}", point.id) and point.text.render(language) for point in found)


@each_language
@pytest.mark.parametrize("example", PLAIN)
def test_a_sound_board_in_plain_words_raises_nothing(example, language):
    subject = subject_of(example, language)
    assert (raised(subject), dead_ends(subject)) == ([], set())


@each_language
@pytest.mark.parametrize(("expected", "example"), PLAIN_FLAWS, ids=[name for name, _ in PLAIN_FLAWS])
def test_a_flaw_in_plain_words_raises_its_point_and_no_other(expected, example, language):
    assert raised(subject_of(example, language)) == [expected]


@each_language
@pytest.mark.parametrize("kind", SOUND)
def test_no_wording_that_the_to_do_list_proposes_is_faulted(kind, language):
    facts = subject_of(SOUND[kind], language).facts
    offered = [(item.key, option.render(language)) for item in todo.items(facts) for option in item.options]
    assert "analysis" in dict(offered)
    for key, wording in offered:
        answers = {**facts.answers, key: re.sub(r"\[TO COMPLETE.*?]|【待填写.*?】", "X", wording)}
        assert raised(Subject(replace(facts, answers=answers))) == [], wording


def test_an_answer_that_no_longer_applies_is_not_read():
    subject = subject_of(COHORT | {"sequence": "By computer"})
    assert not subject.answer("sequence")
    assert subject_of(RANDOMISED).answer("sequence")


@each_language
def test_a_rationale_that_names_no_source_is_no_pass(language):
    invented = {"sample_size.rationale": Both("Invented for this example.", "为示例而虚构。")}
    assert outcome_of(11, subject_of(RANDOMISED | invented, language)).verdict is Verdict.NOT_CHECKED
