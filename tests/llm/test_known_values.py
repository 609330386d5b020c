import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm.confidential import Confidential
from llm.deidentify import Placeholders

NAMES = [
    "张明",
    "高峰",
    "周期",
    "王建国",
    "高明",
    "阿依古丽·买买提",
    "欧阳 娜",
    "Ann Lee",
    "José Núñez",
    "Will Long",
    "Ma Le",
]
NAMES += [
    "Hu Man",
    "Zhang San",
    "Mary Jane O'Brien",
    "Ruth White",
    "Tom Fisher",
    "Li Wu",
    "Isa",
    "He Can",
    "不详",
    "N/A",
]
CODES = ["00482913", "120150", "ZY0012345", "020 7946 0958", "1960-03-05", "AE", "B12", "4021", "12 Elm Road, Leeds"]
CODES += ["幸福路8号3单元", "Carpenter"]
STUDY = Confidential(
    {"arm": {"1", "2", "Drug A"}, "name": {"Ann Lee"}},
    {
        **{str(number): [("NAME", name)] for number, name in enumerate(NAMES, 1)},
        "S-001": [("ID", code) for code in CODES],
        "01-007": [("WITHHELD", "KIT-0042")],
        "100": [],
    },
)


def sent(text, *about, study=STUDY):
    return Placeholders([text], study.finders(about)).hide(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("张明说头痛，通知张明天复查", "[NAME_1]说头痛，通知[NAME_1]天复查"),
        ("昨天王建国来访，王 建国已签字", "昨天[NAME_1]来访，[NAME_2]已签字"),
        ("患者高峰头痛；高峰的血压", "患者[NAME_1]头痛；[NAME_1]的血压"),
        ("高峰头痛，已与周期沟通", "[NAME_1]头痛，已与[NAME_2]沟通"),
        ("阿依古丽与欧阳娜同来", "[NAME_1]与[NAME_2]同来"),
        ("ann lee, LEE, Ann; AnnLee", "[NAME_1], [NAME_2]; [NAME_3]"),
        ("Jose Nunez rang. Ask nunez.", "[NAME_1] rang. Ask [NAME_2]."),
        ("Mary OBrien's rash", "[NAME_1]'s rash"),
        ("Will Long, Ma Le, Mrs White, Wu and zhangsan", "[NAME_1], [NAME_2], Mrs [NAME_3], [NAME_4] and [NAME_5]"),
        ("访视Ann Lee时", "访视[NAME_1]时"),
        (r'"seen\nAnn \u5f20\u660e"', r'"seen\n[NAME_1] [NAME_2]"'),
        ("see ００４８２９１３, zy-0012345 or 02079460958", "see [ID_1], [ID_2] or [ID_3]"),
        ("1960年3月5日生, 5/3/1960, 03/05/1960, 5 March 1960", "[ID_1]生, [ID_2], [ID_3], [ID_4]"),
        ("lives at 12 elm road leeds, 住幸福路8号3单元", "lives at [ID_1], 住[ID_2]"),
        (
            "S-001, 01-007, subject 3 and 受试者100头痛",
            "[SUBJECT_1], [SUBJECT_2], subject [SUBJECT_3] and 受试者[SUBJECT_4]头痛",
        ),
        ('{"arm": "2"}, arm = Drug A, took KIT-0042', '{"arm": "[WITHHELD]"}, arm = [WITHHELD], took [WITHHELD]'),
    ],
)
def test_known_values_are_removed_however_they_are_written(text, expected):
    assert sent(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "患者紧张明显，血压升高明显，发热高峰在夜间，每个周期一次。紧张，明天复查。病史不详。",
        "White blood cells will stay low for long. He can walk; it is a male human. Will it last? N/A",
        "Fisher's exact test. An AE of grade 3; vitamin B12 at 4021 pg/mL; a carpenter.",
        "120-150, 120/150, 120150 IU, 0.120150, on 2025-03-05 and in March 1960",
        "受试者100例，患者3天后复诊，患者3月5日入院; give the patient 2 tablets, or the subject 100 mg",
        'Pain in the left arm: 10 of 10. {"name": "age"}',
    ],
)
def test_ordinary_words_and_numbers_are_left(text):
    assert sent(text) == text


def test_in_a_subjects_own_text_a_doubtful_word_is_their_name():
    assert sent("今早高峰头痛，建国陪同", "2", "4") == "今早[NAME_1]头痛，[NAME_2]陪同"
    assert sent("Will will take 10 daily", "10") == "[NAME_1] will take 10 daily"
    assert sent("AE rang from 4021", "S-001") == "[ID_1] rang from [ID_2]"


def test_a_blinded_value_is_not_put_back():
    text = "Ann Lee took KIT-0042"
    placeholders = Placeholders([text], STUDY.finders())
    assert placeholders.restore(placeholders.hide(text)) == "Ann Lee took [WITHHELD]"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*NAMES, *CODES, " ", "，", "患者", "\\u", "\\n", "ß", "\u0301"]) | st.text(max_size=3))
)
def test_restoring_undoes_hiding(pieces):
    text = "".join(pieces)
    placeholders = Placeholders([text], STUDY.finders(["1", "S-001"]))
    assert placeholders.restore(placeholders.hide(text)) == text


def test_among_ten_thousand_names_each_is_found_and_clinical_text_is_left():
    draw = random.Random(5)
    surnames, given_names = (
        "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗",
        "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华建国文玉兰红",
    )
    names = [
        draw.choice(surnames) + "".join(draw.choices(given_names, k=draw.choice((1, 2, 2)))) for _ in range(10_000)
    ]
    study = Confidential({}, {str(number): [("NAME", name)] for number, name in enumerate(names)})
    assert [name for name in names[:1000] if name in sent(f"今日随访，{name}的血压正常。", study=study)] == []
    clinical = "精神紧张明显，转氨酶升高明显，每周平均发作3次，血压升高平稳后停药，黄疸消退，高血压病史10年。"
    assert sent(clinical, study=study) == clinical
