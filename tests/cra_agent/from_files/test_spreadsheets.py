"""Files as label exports, spreadsheets and Chinese keyboards leave them."""

from datetime import datetime

import pytest

from tests.cra_agent.redcap.formats.samples import as_csv, as_xlsx, cells, dictionary_of

from .projects import ID, field, rule

AIDS = field("aids", "checkbox", "1, Cane | 2, Frame", required=True)


@pytest.mark.parametrize(
    ("records", "flagged"),
    [
        ("Subject,Pain,V\n1,1,x\n2,2,x\n", "2"),
        ("id,pain,v\n" + "".join(f"{n},1,x\n" for n in range(3, 20)) + "1,0,\n2,2,x\n", "2"),
        ("id,pain,v\n1,1,x\n2,2,x\n", "1"),
    ],
    ids=["label header", "a late value that is no code", "raw"],
)
def test_labels_that_are_numbers(checked, records, flagged):
    fields = [field("pain", "radio", "1, 0 | 2, <b>1</b> | 3, 2"), field("v", branching="[pain] = '2'")]
    assert checked(fields, records).found == [(flagged, "v", "hidden")]


@pytest.mark.parametrize("flags", [[], ["--missing-codes=UNK"]], ids=["undeclared", "declared"])
@pytest.mark.parametrize(
    "records",
    [
        "id,aids___1,aids___2,aids___unk,main_complete\n1,0,0,1,2\n2,0,0,0,2\n",
        *(
            f"{header},Complete?\n1,Unchecked,Unchecked,Checked,Complete\n2,Unchecked,Unchecked,Unchecked,Complete\n"
            for header in (
                "id,aids___1,aids___2,aids___unk",
                "Subject,Aids (choice=Cane),Aids (choice=Frame),Aids (choice=不详)",
                "Subject,Aids (choice=Cane),Aids (choice=Frame),Aids (choice=Unknown (UNK))",
            )
        ),
    ],
)
def test_a_checkbox_answered_by_a_missing_data_code(checked, records, flags):
    records = records.replace("unk,Complete?", "unk,main_complete")
    assert checked([AIDS], records, *flags).found == [("2", "aids", "required")]


def test_missing_codes_in_redcaps_syntax(checked):
    fields, records = [field("n", validation="integer")], "id,n\n1,UNK\n2,NASK\n3,Unknown\n"
    assert checked(fields, records, "--missing-codes", "UNK, Unknown | NASK, Not asked").found == [("3", "n", "type")]


@pytest.mark.parametrize("save", [str, lambda text: as_xlsx(cells(text))], ids=["csv", "workbook"])
@pytest.mark.parametrize(
    ("lost", "check", "value"),
    [
        (field("v", required=True, branching="#NAME?"), "required", ""),
        (field("v", branching="#NAME?"), "hidden", "x"),
        (field("v", required=True, field_annotation="#NAME?"), "required", ""),
        (field("v", "calc", "#NAME?"), "calculation", "1"),
        (field("v", validation="integer", text_validation_min="#NAME?"), "range", "1"),
        (field("v", "radio", "#NAME?"), "choice", "1"),
        (field("v", "checkbox", "#NAME?", required=True), "required", ""),
    ],
)
def test_a_dictionary_cell_lost_to_a_spreadsheet(checked, save, lost, check, value):
    result = checked(save(dictionary_of(ID, lost)), f"id,v,main_complete\n1,{value},2\n", "--missing-codes=UNK")
    assert (result.found, result.unknown_rows(check, "")) == ([], 1)
    assert "A spreadsheet replaced" in result.notes


def test_logic_on_lost_choices_needs_codes(checked):
    fields = [field("a", "radio", "#NAME?"), field("v", branching="[a] = '1'")]
    assert checked(fields, "id,a,v\n1,1,x\n2,2,x\n").found == [("2", "v", "hidden")]
    labelled = checked(fields, "Subject,A,V\n1,Yes,x\n")
    assert (labelled.found, labelled.unknown_rows("hidden", "raw export")) == ([], 1)


def test_a_checkbox_with_lost_choices_is_read_by_its_columns(checked):
    fields = [field("aids", "checkbox", "#NAME?", required=True), field("v", branching="[aids(-1)] = '1'")]
    records = "id,aids____1,aids___2,v\n1,1,0,x\n2,0,0,x\n"
    assert checked(fields, records).found == [("2", "aids", "required"), ("2", "v", "hidden")]


@pytest.mark.parametrize(
    ("validation", "limit", "inside", "outside", "delimiter"),
    [
        ("integer", "1,000", "1000", "1001", ";"),
        ("number", "1,000", "1000", "1000.5", ","),
        ("number", "'1,250,000.5", "1250000", "1250001", ","),
        ("number", "1,125", "1.1", "2", ";"),
        ("number_comma_decimal", "1,125", "1.1", "2", ","),
        ("number", "１２０", "120", "121", ","),
        ("date_dmy", "'31/12/2024", "2024-12-31", "2025-01-01", ","),
        ("datetime_ymd", "2024/12/31", "2024-12-31 23:00", "2025-01-01 00:00", ","),
        ("time", "5:00:00 PM", "17:00", "17:01", ","),
    ],
)
def test_limits(checked, validation, limit, inside, outside, delimiter):
    dictionary = cells(dictionary_of(ID, field("v", validation=validation, text_validation_max=limit)))
    result = checked(as_csv(dictionary, delimiter=delimiter), f"id,v\n1,{inside}\n2,{outside}\n")
    assert result.found == [("2", "v", "range")]


def test_apostrophes_that_guard_cells_from_a_spreadsheet(checked):
    fields = [field("a", "radio", "'-1, No | 1, Yes"), field("v", branching="'[a] = '1'")]
    assert checked(fields, "id,a,v\n1,-1,x\n2,1,x\n").found == [("1", "v", "hidden")]


@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_settles_its_own_file(checked, marked):
    dictionary = dictionary_of(ID, field("sex", "radio", "1，男｜2，女")).encode(marked)
    result = checked(dictionary, "id,sex\n1,男\n2,女\n3,他\n".encode("gbk"), "--encoding=gb18030")
    assert [(finding["subject"], finding["value"]) for finding in result.findings] == [("3", "他")]


@pytest.mark.parametrize("stray", ["13/4/2024", "3/4/2024", "3/4/24", "45355"])
@pytest.mark.parametrize(
    "others",
    [[""], ["2024-01-31"], ["2024/1/31", "2024/2/1"], ["1/30/2024", "1/31/2024"]],
    ids=["alone", "stored", "respelled", "month first"],
)
def test_a_stray_date_is_a_finding(checked, stray, others):
    records = "id,d\n" + "".join(f"{number},{value}\n" for number, value in enumerate([stray, *others]))
    is_like_the_others = (stray, others[0]) == ("3/4/2024", "1/30/2024")
    expected = [] if is_like_the_others else [("0", "d", "type")]
    assert checked([field("d", validation="date_ymd")], records).found == expected


def test_a_stray_among_a_workbooks_date_cells_is_a_finding(checked):
    records = as_xlsx([["id", "d"], ["1", datetime(2024, 3, 4, 9, 5)], ["2", "3/4/2024 9:05"], ["3", 45355]])
    result = checked([field("d", validation="datetime_ymd")], records)
    assert result.found == [("2", "d", "type"), ("3", "d", "type")]


@pytest.mark.parametrize(("subject", "is_told"), [(7, True), ("007", False)])
def test_record_ids_held_as_numbers_are_told(checked, subject, is_told):
    assert ("leading zeros" in checked([field("v")], as_xlsx([["id", "v"], [subject, 1]])).notes) is is_told


@pytest.mark.parametrize(
    ("validation", "expected"),
    [("number", ["type"]), ("number_3dp", ["type"]), ("", []), ("number_comma_decimal", ["R"])],
)
def test_what_may_be_a_thousand_is_not_read_as_one_and_a_bit(checked, validation, expected):
    fields = [field("v", validation=validation), field("w", validation="number"), field("x", validation="number")]
    result = checked(fields, 'id,v,w,x\n1,"1,234",1.5,"2,5"\n', rules=rule("v", "[v] > 1000"))
    assert [check for *_, check in result.found] == expected
    assert result.unknown_rows("R", "“v” cannot be read") == (expected != ["R"])


@pytest.mark.parametrize("save", [str, lambda text: as_xlsx(cells(text))], ids=["csv", "workbook"])
@pytest.mark.parametrize("logic", ["[t] = '+ve'", "contains([t], '+')", "left([t], 1) = '+'"])
def test_an_answer_lost_to_a_spreadsheet_is_not_compared(checked, save, logic):
    copy = field("copy", field_annotation="@CALCTEXT(concat([t], ''))")
    fields = [field("t", required=True), field("v", branching=logic), copy]
    records = save("id,t,v,copy\n1,#NAME?,x,+ve\n2,+ve,x,#NAME?\n3,none,x,none\n")
    result = checked(fields, records, rules=rule("t", logic))
    assert result.found == [("3", "t", "R"), ("3", "v", "hidden")]
    assert result.unevaluated("R") == result.unevaluated("hidden") == {"The value of “t” cannot be read.": 1}
    assert result.unknown_rows("calculation", "cannot be read") == 2
