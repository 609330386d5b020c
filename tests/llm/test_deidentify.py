"""All identifiers here are synthetic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm.deidentify import Placeholders

HIDDEN = {
    "请打13812345678找他": "请打[PHONE_1]找他",
    "+86 138 1234 5678, 138-1234-5678.": "[PHONE_1], [PHONE_2].",
    "１３８１２３４５６７８": "[PHONE_1]",
    "010-62345678 或 (0755) 2345 6789": "[PHONE_1] 或 [PHONE_2]",
    "(415) 555-0132, 415.555.0132, +44 20 7946 0958": "[PHONE_1], [PHONE_2], [PHONE_3]",
    "电话：62345678 50岁": "电话：[PHONE_1] 50岁",
    "call 13812345678 L. Wang": "call [PHONE_1] L. Wang",
    "Tel. 020 7946 0958": "Tel. [PHONE_1]",
    '"seen\\n13812345678\\nli@example.org"': '"seen\\n[PHONE_1]\\n[EMAIL_1]"',
    "邮箱li.si+trial@mail.example.cn。13812345678@example.cn": "邮箱[EMAIL_1]。[EMAIL_2]",
    "他11010519491231002X号": "他[ID_1]号",
    "身份证号：110105491231002": "身份证号：[ID_1]",
    "078-05-1120; passport no. E12345678; NHS number 943 476 5919": "[ID_1]; passport no. [ID_2]; NHS number [ID_3]",
    "住院号 ZY0012345，门诊号：2024-00817": "住院号 [RECORD_1]，门诊号：[RECORD_2]",
    "MRN: 00482913, that is 00482913": "MRN: [RECORD_1], that is [RECORD_1]",
    "MRN 1200, n = 1200": "MRN [RECORD_1], n = 1200",
    "MRN 100000, given 100000 IU": "MRN [RECORD_1], given 100000 IU",
    "姓名：张三性别：男。张三今日出院": "姓名：[NAME_1]性别：男。[NAME_1]今日出院",
    "患者姓名：欧阳小明 年龄：45": "患者姓名：[NAME_1] 年龄：45",
    "姓名：张三 男 45岁": "姓名：[NAME_1] 男 45岁",
    "姓名：李胜男，姓名：王和平": "姓名：[NAME_1]，姓名：[NAME_2]",
    "姓名：张三 高血压": "姓名：[NAME_1] 高血压",
    "**姓名**：阿依古丽·买买提": "**姓名**：[NAME_1]",
    "患者王小明，男，67岁": "患者[NAME_1]，男，67岁",
    "姓名李四，45岁": "姓名[NAME_1]，45岁",
    "Name: John Q. Public DOB: 1950-01-02": "Name: [NAME_1] DOB: 1950-01-02",
    "Patient name: O'Brien, Zoë; age 50": "Patient name: [NAME_1]; age 50",
    "Patient name: john smith, age 50": "Patient name: [NAME_1], age 50",
    "The patient's name is Ann Lee and Ann Lee agreed": "The patient's name is [NAME_1] and [NAME_1] agreed",
    '{"patient_name": "Ann Lee", "mrn": "A-12345"}': '{"patient_name": "[NAME_1]", "mrn": "[RECORD_1]"}',
    "[PHONE_1] is not 13812345678": "[PHONE_1] is not [PHONE_2]",
}
UNTOUCHED = [
    "250-500-1000 mg, 250-500-1000, 200-400-1200, 150 1000 2000, 0.5-1.0 g/kg, +100 200 300 400",
    "2024-01-15, 20240115, 2024/1/5 08:30, 15.01.2024, 2020-2024, 2024年1月15日, 20240115083000",
    "n=13800, 1,380,000, 每组 138 例，共 1234 例, 120/80 mmHg, 3.5-5.5 mmol/L, 150-450×10^9/L",
    "p=0.13812345678, 1.13812345678, 13812345678.5, 15000000000 CFU, 15000000000, HR 0.72 (95% CI 0.58-0.89), +1.5",
    "NCT04280705, ChiCTR2000029308, ChiCTR-IOR-17012345, ISRCTN83971151, CTR20200123, 2020-001113-21",
    "EU CT 2022-500014-26-00, UMIN000012345, CRD42020123456, ACTRN12620000445976, jRCT2031190264",
    "doi:10.1056/NEJMoa2034577, 10.1016/S0140-6736(20)30183-5, https://doi.org/10.1177/13524585211",
    "10.3760/cma.j.issn.0254-6450.2020.02.003, PMID: 33301246, PMC7745181, ISSN 0140-6736, CAS 657-24-9",
    "N Engl J Med 2020;383:2603-2615, rs13812345678, ICD-10 E11.9, LOINC 4548-4, 2500mg@week12",
    "Drug name: Metformin. Study name: SPRINT. Variable name: Age. 药物名称：阿司匹林",
    '{"name": "Blood Pressure"}',
    "收集姓名、住院号和电话。姓名 年龄 性别；姓名：不收集；姓名缩写",
    "电话随访 12 次，电话 2024-01-15 完成，手机 3 台，MRN 8 digits, chart number 12",
    "患者高龄，男性为主；受试者 120 例；患者高血压，男，",
]


def hide(text):
    return Placeholders([text]).hide(text)


@pytest.mark.parametrize(("text", "sent"), HIDDEN.items())
def test_identifiers_are_hidden(text, sent):
    assert hide(text) == sent


@pytest.mark.parametrize("text", UNTOUCHED)
def test_clinical_text_is_untouched(text):
    assert hide(text) == text


def test_a_name_labelled_later_is_hidden_in_earlier_messages():
    assert Placeholders(["张三发热", "姓名：张三"]).hide("张三发热") == "[NAME_1]发热"


def test_placeholders_are_restored_as_models_rewrite_them():
    placeholders = Placeholders(["13812345678"])
    placeholders.hide("13812345678")
    assert placeholders.restore(r"【PHONE_1】 \[PHONE\_1\] [PHONE_2]") == "13812345678 13812345678 [PHONE_2]"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*HIDDEN, *UNTOUCHED]) | st.text("13 -:[]\\姓名张@.", max_size=5), max_size=5))
def test_restoring_undoes_hiding(pieces):
    text = "".join(pieces)
    placeholders = Placeholders([text])
    assert placeholders.restore(placeholders.hide(text)) == text
