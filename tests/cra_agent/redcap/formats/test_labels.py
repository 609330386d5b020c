import pytest

from .samples import DICTIONARY, EVENTS, RECORDS, as_csv, cells, column_of, dictionary_of, refusal, rows_of

RAW = cells(RECORDS)
LABELS = cells("""\
Subject,Event Name,Repeat Instrument,Repeat Instance,Date,Side,Aids (choice=Cane),Aids (choice=None),Weight,Remark,\
Complete?,Date,Hurt?,Complete?
007,Day 1 (Arm 1: Drug),,,2024-03-04,Left,Checked,Unchecked,70.5,NA,Complete,,,
007,Day 1 (Arm 1: Drug),跌倒记录,1,,,,,,,,2024-03-25 09:05:00,No,Unverified
7,Day 1 (Arm 2: Control),,,2024-01-31,"Right, or both",Unchecked,Checked,81,"说 ""好"", then
left",Incomplete,,,
""")


@pytest.mark.parametrize(("header", "body"), [(LABELS, LABELS), (RAW, LABELS), (LABELS, RAW)])
def test_a_label_export_reads_as_the_raw_one(header, body):
    assert rows_of(as_csv([header[0], *body[1:]]), events=EVENTS) == rows_of(RECORDS)


def test_neighbours_tell_repeated_labels_apart_in_a_partial_export():
    [row] = rows_of("Subject,Remark,Date,Hurt?,Complete?\n1,x,2024-03-25 09:05:00,Yes,Complete\n")
    assert (row["fell"], row["hurt"], row["falls_complete"]) == ("2024-03-25 09:05:00", "1", "2")


def test_a_header_that_could_be_two_fields_is_refused():
    assert "Column 2, “Date”" in refusal("records", dictionary=DICTIONARY, records="Subject,Date\n1,2024-01-01\n")


def test_an_event_label_shared_by_two_arms_is_refused():
    records = "pid,redcap_event_name,kg\n1,Day 1,70\n"
    assert "line 2: The event “Day 1”" in refusal("records", dictionary=DICTIONARY, events=EVENTS, records=records)


def test_a_shared_choice_label_is_refused_only_when_used():
    dictionary = dictionary_of(("pid", "f", "text"), ("x", "f", "radio", "X", "1, Other | 2, Other | 3, Knee"))
    assert rows_of("pid,x\n1,Knee\n", dictionary)[0]["x"] == "3"
    assert "line 3" in refusal("records", dictionary=dictionary, records="pid,x\n1,Knee\n2,Other\n")


def test_a_stray_label_among_codes_stays():
    assert column_of(["Yes", "1", "0"], kind="yesno") == ["Yes", "1", "0"]


def test_labels_that_look_like_codes_follow_the_rest_of_the_file():
    dictionary = dictionary_of(("pid", "f", "text"), ("x", "f", "radio", "X", "1, 0 | 2, 1"))
    assert rows_of("pid,x,f_complete\n1,1,Complete\n", dictionary)[0]["x"] == "2"
    assert rows_of("pid,x,f_complete\n1,1,2\n", dictionary)[0]["x"] == "1"


def test_labelled_missing_codes():
    [row] = rows_of("pid,arm,kg,intake_complete\n1,Unknown (UNK),Unknown (UNK),Complete\n", missing_codes=["UNK"])
    assert (row["arm"], row["kg"]) == ("UNK", "UNK")


def test_a_field_with_no_label_is_known_by_its_position():
    dictionary = dictionary_of(("pid", "f", "text", "Subject"), ("x", "f", "text"), ("y", "f", "text", "Why"))
    [row] = rows_of("Subject,,Why,\n1,a,b,\n", dictionary)
    assert (row["x"], row["y"]) == ("a", "b")
