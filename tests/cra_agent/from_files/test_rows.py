"""Which rows a check runs on, and what it says of the others."""

import pytest

from .projects import EVENTS, designations, field, rule

FIELDS = [field("age"), field("kg", form="visit"), field("term", form="ae")]
WEIGHED = rule("kg", "[kg] <> ''")
REPEATS = "redcap_repeat_instrument,redcap_repeat_instance"


def test_a_rule_runs_on_a_form_that_nobody_has_opened(checked):
    result = checked(FIELDS, "id,age,kg,visit_complete\n1,40,,\n2,50,,\n", rules=WEIGHED)
    assert result.found == [("1", "kg", "R"), ("2", "kg", "R")]


def test_an_unopened_form_that_may_repeat_is_unknown(checked):
    result = checked(FIELDS, f"id,{REPEATS},age,kg,visit_complete\n1,,,40,,\n", rules=WEIGHED)
    assert (result.found, result.unknown_rows("R", "may be a repeating form")) == ([], 1)


def test_an_unopened_form_is_placed_by_designations_or_by_another_subjects_value(checked):
    records = "id,redcap_event_name,kg,visit_complete\n1,base_arm_1,70,\n2,base_arm_1,,\n2,week_arm_1,,\n"
    alone = checked(FIELDS, records, rules=WEIGHED)
    assert (alone.found, alone.unknown_rows("R", "designations")) == ([("2", "kg", "R")], 1)
    placed = checked(FIELDS, records, rules=WEIGHED, designations=designations(base_arm_1="visit", week_arm_1="visit"))
    assert [finding["event"] for finding in placed.findings] == ["base_arm_1", "week_arm_1"]


def test_a_subject_with_only_repeating_rows_owes_the_other_forms(checked):
    records = f"id,{REPEATS},redcap_data_access_group,kg,term\n1,,,north,70,\n2,ae,1,south,,Rash\n2,ae,2,south,,Fall\n"
    result = checked(FIELDS, records, rules=WEIGHED)
    assert [(f["subject"], f["form"], f["instance"], f["site"]) for f in result.findings] == [
        ("2", "visit", None, "south")
    ]
    assert result.study["rows"] == 3


def test_a_value_where_its_form_is_not_designated_is_listed(checked):
    fields = [*FIELDS, field("aids", "checkbox", "1, Cane", form="visit")]
    records = "id,redcap_event_name,kg,aids___1,visit_complete\n1,base_arm_1,70,0,0\n2,base_arm_1,,0,0\n"
    result = checked(fields, records, designations=designations(base_arm_1="main ae", week_arm_1="visit"))
    assert (result.found, result.unknown_rows("hidden", "“visit” is not designated there")) == ([], 1)


def test_a_value_in_the_wrong_kind_of_row_is_listed(checked):
    result = checked(FIELDS, f"id,{REPEATS},kg,term\n1,,,,Fall\n1,ae,1,70,Rash\n")
    assert [result.unknown_rows("hidden", words) for words in ("another repeating form", "outside the")] == [1, 1]


@pytest.mark.parametrize("event", ["base_arm_1", "previous-event-name", "first-event-name"])
def test_an_event_left_out_of_the_export_is_not_blank(checked, event):
    fields = [field("diabetic", "yesno"), field("glucose", form="visit", branching=f"[{event}][diabetic] = '1'")]
    files = {"events": EVENTS, "designations": designations(base_arm_1="main", week_arm_1="visit")}
    records = "id,redcap_event_name,diabetic,glucose\n1,week_arm_1,,7\n"
    filtered = checked(fields, records, **files)
    assert (filtered.found, filtered.unknown_rows("hidden", "no rows for the event “base_arm_1”")) == ([], 1)
    assert checked(fields, records + "2,base_arm_1,1,\n", **files).found == [("1", "glucose", "hidden")]
