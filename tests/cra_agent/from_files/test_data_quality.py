"""REDCap's Data Quality rules give the same findings however their logic is ordered."""

import pytest

from .projects import EVENTS, data_quality, designations, field

SERIOUS = field("serious", "yesno", form="ae")
REPORTED = field("reported", form="report", validation="date_ymd")
FILES = {"events": EVENTS, "designations": designations(base_arm_1="main ae", week_arm_1="ae report")}
LONGITUDINAL = """\
id,redcap_event_name,serious,reported
1,base_arm_1,1,
1,week_arm_1,1,
2,base_arm_1,1,
3,base_arm_1,1,
3,week_arm_1,0,2024-01-05
4,other_arm_2,,
"""


@pytest.fixture(params=[1, -1], ids=["as written", "reversed"])
def both(request):
    return lambda *parts: data_quality(" and ".join(parts[:: request.param]))


def test_a_blank_is_not_an_answer(checked, both):
    fields = [SERIOUS, field("reported", form="ae")]
    records = "id,serious,reported\n1,1,\n2,,\n3,0,\n4,1,x\n5,UNK,\n"
    result = checked(fields, records, "--missing-codes=UNK", rules=both("[serious] = '1'", "'' = [reported]"))
    assert result.found == [("1", "reported", "R")]
    assert result.unevaluated("R") == {"“serious” holds a missing-data code.": 1}


@pytest.mark.parametrize(
    ("logic", "subjects", "unknown"),
    [("[a] <> '1'", ["2", "3"], 0), ("[a] <> [b]", ["1"], 0), ("[a] = [b]", ["2"], 1), ("[a] < 1", ["2"], 1)],
)
def test_blanks_in_comparisons(checked, logic, subjects, unknown):
    fields = [field("a", "yesno"), field("b", "yesno")]
    result = checked(fields, "id,a,b\n1,1,\n2,0,0\n3,,\n", rules=data_quality(logic))
    assert ([subject for subject, *_ in result.found], result.unknown_rows("R", "")) == (subjects, unknown)


def test_a_rule_that_reads_a_repeating_form_runs_on_its_instances(checked, both):
    records = "id,redcap_repeat_instrument,redcap_repeat_instance,serious,reported\n1,,,,\n1,ae,1,0,\n1,ae,2,1,\n"
    result = checked([REPORTED, SERIOUS], records, rules=both("[serious] = '1'", "[reported] = ''"))
    assert [(finding["field"], finding["instance"]) for finding in result.findings] == [("serious", 2)]


def test_a_form_that_the_event_does_not_use_is_not_missed(checked, both):
    result = checked([SERIOUS, REPORTED], LONGITUDINAL, rules=both("[serious] = '1'", "[reported] = ''"), **FILES)
    assert [(finding["subject"], finding["event"]) for finding in result.findings] == [("1", "week_arm_1")]
    assert result.unknown_rows("R", "Name its event in the logic") == 3


def test_a_value_is_missed_even_where_its_event_has_no_row(checked, both):
    for rules in (
        both("[base_arm_1][serious] = '1'", "[week_arm_1][reported] = ''"),
        both("[week_arm_1][reported] = ''"),
    ):
        result = checked([SERIOUS, REPORTED], LONGITUDINAL, rules=rules, **FILES)
        places = [(finding["subject"], finding["event"], finding["field"]) for finding in result.findings]
        assert places == [("1", "week_arm_1", "reported"), ("2", "week_arm_1", "reported")]
        assert result.unevaluated("R") == {}
