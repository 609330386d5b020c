"""Mistakes in logic, and values that it cannot use, are listed rather than judged."""

import pytest

from .projects import EVENTS, field, rule

GRADE = field("grade", "radio", "1, Mild | 2, Severe")
BOX = field("box", "checkbox", "1, A | 2, B")
ROW = "id,redcap_event_name,grade,box___1,box___2,v\n1,base_arm_1,2,0,1,x\n"


@pytest.mark.parametrize("files", [{}, {"events": EVENTS}], ids=["records alone", "with events"])
@pytest.mark.parametrize(
    ("logic", "words"),
    [
        ("[grade] = '3'", "neither one of its codes (1, 2)"),
        ("('Severe') = [grade]", "compared with “Severe”"),
        ("[box(2)] = 2", "is 0 or 1"),
        ("[event-name] = 'bas_arm_1'", "Did you mean “base_arm_1”?"),
        ("not([event-name] <> 'Baseline')", "“Baseline”"),
        ("[instrument-name] = 'mian'", "has no form “mian”"),
        ("[record-dag-name] = 'North Site'", "not a group's unique name"),
    ],
)
def test_a_code_or_name_that_does_not_exist(checked, logic, words, files):
    fields, rules = [GRADE, BOX, field("v", branching=logic)], rule("v", "[v] = ''", logic)
    result = checked(fields, ROW, "--missing-codes=UNK", rules=rules, **files)
    assert (result.found, result.unknown_rows("hidden", words), result.unknown_rows("R", words)) == ([], 1, 1)


def test_the_rest_of_a_rule_with_a_wrong_code_still_runs(checked):
    rules = rule("v", "[v] <> ''", "[grade] = '2' or [grade] = '3'")
    result = checked([GRADE, field("v")], "id,grade,v\n1,2,\n2,1,\n3,3,\n", rules=rules)
    assert result.found == [("1", "v", "R"), ("3", "grade", "choice"), ("3", "v", "R")]
    assert result.unknown_rows("R", "compared with “3”") == 1


def test_sites_in_a_label_export(checked):
    records = "Subject,Data Access Group,V\n1,North Site,\n2,South Site,\n3,协和医院,\n4,,\n"
    result = checked([field("v")], records, rules=rule("v", "[v] <> ''", "[record-dag-name] = 'north_site'"))
    assert (result.found, result.unknown_rows("R", "data access group")) == ([("1", "v", "R")], 1)


def test_event_labels_are_not_taken_for_names(checked):
    rules = rule("v", "[v] = ''", "[event-name] <> 'base_arm_1'")
    result = checked([field("v")], "Subject,Event Name,V\n1,Baseline,x\n", rules=rules)
    assert (result.found, result.unknown_rows("R", "")) == ([], 1)


MOMENTS = [field("at", validation="datetime_ymd"), field("day", validation="date_ymd")]
AROUND_A_DAY = "id,at,day\n" + "".join(f"{n},2024-03-0{n} 14:30,2024-03-05\n" for n in (4, 5, 6))


@pytest.mark.parametrize(
    ("logic", "failing", "unknown"),
    [
        ("[at] <= [day]", "6", 0),
        ("[day] >= [at]", "6", 0),
        ("[at] = [day]", "46", 0),
        ("[at] < [day]", "6", 1),
        ("[at] <= '2024-03-05'", "6", 0),
        ("[at] <= 'today'", "6", 0),
        ("[at] <= calcdate([day], 1, 'd')", "", 0),
        ("datediff([at], [day], 'd', true) >= 0", "6", 0),
        ("datediff([at], [day], 'h', true) >= 0", "6", 1),
    ],
)
def test_a_date_stands_for_its_whole_day(checked, logic, failing, unknown):
    result = checked(MOMENTS, AROUND_A_DAY, "--as-of=2024-03-05", rules=rule("at", logic))
    assert "".join(subject for subject, *_ in result.found) == failing
    assert result.unknown_rows("R", "same day") == result.unknown_rows("R", "") == unknown


def test_branching_on_the_same_day_is_in_doubt(checked):
    records = AROUND_A_DAY.replace("day\n", "day,v\n").replace("05\n", "05,x\n")
    result = checked([*MOMENTS, field("v", branching="[at] <= [day]")], records)
    assert (result.found, result.unknown_rows("hidden", "at, day")) == ([("6", "v", "hidden")], 1)


def test_a_sum_with_a_blank_is_unknown(checked):
    fields = [field(name, validation="integer") for name in "ab"]
    result = checked(fields, "id,a,b\n1,3,\n2,3,4\n3,5,5\n", rules=rule("a", "sum([a], [b]) = 10"))
    assert (result.found, result.unevaluated("R")) == ([("2", "a", "R")], {"“b” is blank.": 1})


def test_a_reason_names_the_value(checked):
    records = "id,redcap_event_name,a,b\n1,base_arm_1,,\n2,base_arm_1,1,\n3,base_arm_1,1,\n"
    records += "1,week_arm_1,5,1\n2,week_arm_1,5,<5\n3,week_arm_1,5,0\n"
    rules = rule("a", "[a] / [b] > [base_arm_1][a]", "[event-name] = 'week_arm_1'")
    assert checked([field("a"), field("b")], records, rules=rules).unevaluated("R") == {
        "“[base_arm_1][a]” is blank.": 1,
        "The value of “b” cannot be read.": 1,
        "With these values of a, b, [base_arm_1][a], the logic has no result or REDCap could read it in two ways.": 1,
    }


def test_a_partial_date_is_judged_only_where_all_its_days_agree(checked):
    onsets = ["2023", "2024-02", "2024-03", "2024-UK-UK", "2024-04-UNK", "2024-03-06"]
    records = "id,onset,day\n" + "".join(f"{number},{onset},2024-03-05\n" for number, onset in enumerate(onsets))
    result = checked([field("onset"), MOMENTS[1]], records, rules=rule("onset", "[onset] <= [day]"))
    assert result.found == [("4", "onset", "R"), ("5", "onset", "R")]
    assert result.unevaluated("R") == {"“onset” holds a partial date.": 2}


def test_a_partial_date_does_not_fit_a_date_field(checked):
    result = checked(MOMENTS[1:], "id,day\n1,2024-03\n", rules=rule("day", "[day] < '2025-01-01'"))
    assert (result.found, result.unevaluated("R")) == ([("1", "day", "type")], {"“day” holds a partial date.": 1})
