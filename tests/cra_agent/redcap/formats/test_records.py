import csv
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from cra_agent.redcap.formats import files, grid

from .samples import DICTIONARY, EVENTS, RECORDS, as_csv, as_xlsx, cells, column_of, read, refusal, rows_of

TABLE = cells(RECORDS)


def test_values_stay_as_typed():
    first, fall, second = rows_of(RECORDS)
    assert (first["pid"], second["pid"], first["remark"]) == ("007", "7", "NA")
    assert second["remark"] == '说 "好", then\nleft'
    assert (fall["redcap_repeat_instrument"], fall["redcap_repeat_instance"], fall["kg"]) == ("falls", "1", None)
    assert first["redcap_data_access_group"] is None


SAME = {
    "byte-order mark": "\ufeff" + RECORDS,
    **{f"delimiter {mark!r}": as_csv(TABLE, delimiter=mark) for mark in ";\t|^"},
    "sep line": "sep=;\n" + as_csv(TABLE, delimiter=";"),
    "title": "Falls study, by pid\n\n" + RECORDS,
    "windows": as_csv(TABLE, lineterminator="\r\n"),
    "old mac": as_csv(TABLE, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last line end": RECORDS.rstrip(),
    "all quoted": as_csv(TABLE, quoting=csv.QUOTE_ALL),
    "empty lines": as_csv([TABLE[0], [], TABLE[1], ["  "], *TABLE[2:], []]),
    "bare separators": as_csv([*TABLE, [""] * 14]),
    "empty columns": as_csv([*row, "", ""] for row in TABLE),
    "separator after each row": as_csv([TABLE[0], *([*row, ""] for row in TABLE[1:])]),
    "padded cells": as_csv([f" {cell}\xa0" for cell in row] for row in TABLE),
    "spaces round quotes": RECORDS.replace(',"说', ', "说').replace('left",', 'left" ,'),
    "header case": as_csv([[name.upper() for name in TABLE[0]], *TABLE[1:]]),
    "reversed": as_csv(row[::-1] for row in TABLE),
    "workbook": as_xlsx([["Title"], [], *TABLE], Notes=[["Read me"]]),
}


@pytest.mark.parametrize("way", SAME)
def test_the_way_a_file_was_saved_changes_nothing(way):
    assert rows_of(SAME[way]) == rows_of(RECORDS)


@pytest.mark.parametrize(
    ("records", "words"),
    [
        ("", "empty"),
        ("pid,kg,remark\n1,70,Ann\n2,71", "line 3: The row has 2 cells where 3"),
        ("pid,kg,remark\n1,70\n2,71,Ann\n", "line 2: The row has 2 cells"),
        ("pid,kg,remark\n1,70,5,Ann\n", "line 2: The row has 4 cells"),
        ("pid,kg,remark\n1,70,5,\n2,71,Ann\n", "line 2: The row has 4 cells"),
        ('pid,kg,remark\n1,70,x\n2,71,"Ann', "line 3: A quotation mark"),
        ('pid,kg,remark\n1,70,"Ann\n2,71,"Bo"\n', "line 2: A quotation mark"),
        ('pid,kg,remark\n1,70,"a\nb"\n,,\n,71,Ann\n', "line 5: The row has values but no record id"),
        ("pid,kg,KG\n1,2,3\n", "kg appears twice"),
        ("kg,remark\n70,Ann\n", "no column “pid”"),
        ("pid,other\n1,Ann\n", "same project"),
        ("pid,kg\n1,70\npid,kg\n", "line 3: The header appears again"),
        ("pid,kg\n1,70\nTotal,70\n", "line 3: This is a row of totals"),
        ("pid,kg\n1.23E+15,70\n", "rounded the record ids"),
        ("pid,redcap_repeat_instance,kg\n1,x,70\n", "line 2: redcap_repeat_instance must be"),
        ("pid,redcap_event_name,kg\n1,a_arm_1,70\n2,,70\n", "line 3: redcap_event_name is blank"),
        ("pid,remark\n1,好\n".encode("gbk"), "--encoding"),
        (b"PK\x03\x04 not a workbook", "damaged"),
    ],
)
def test_a_broken_file_is_refused_with_its_place_and_no_values(records, words):
    message = refusal("records", dictionary=DICTIONARY, records=records)
    assert words in message
    assert "Ann" not in message


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_a_named_encoding_is_used(encoding):
    assert rows_of(RECORDS.encode(encoding), DICTIONARY.encode(encoding), encoding=encoding) == rows_of(RECORDS)


def test_an_unknown_encoding_is_refused():
    with pytest.raises(InputError, match="not a known text encoding"):
        rows_of(RECORDS, encoding="base64")


def test_unknown_columns_are_dropped_and_told():
    export = read(dictionary=DICTIONARY, records="pid,kg,extra,aids___unk,redcap_survey_identifier\n1,2,3,1,Ann\n")
    assert export.rows.columns[5:] == ["kg", "aids___unk"]
    assert ["extra" in str(export.notes[0]), "aids___unk" in str(export.notes[1])] == [True, True]


def test_a_header_alone_is_an_export_with_no_rows():
    assert read(dictionary=DICTIONARY, records="pid,kg\n").rows.shape == (0, 6)


def test_a_project_with_events_needs_the_event_column():
    assert "redcap_event_name" in refusal("records", dictionary=DICTIONARY, events=EVENTS, records="pid,kg\n1,2\n")


def test_limits(monkeypatch):
    far_off_cell = as_xlsx([["pid"], *([[]] * 2000), {"XFD": "x"}])
    assert "million cells" in refusal("records", dictionary=DICTIONARY, records=far_off_cell)
    monkeypatch.setattr(grid, "MAX_CELLS", 1000)
    assert "larger than the limit" in refusal("records", dictionary=DICTIONARY, records="pid,kg\n" + "1,2\n" * 501)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    assert "The file is larger" in refusal("records", dictionary=DICTIONARY, records="x" * 2001)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(' a,;|"\n\t好', max_size=6), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives(values, delimiter):
    assert column_of(values, delimiter=delimiter) == [value.strip() or None for value in values]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(' 1,"\n\r', max_size=14))
def test_both_parsers_agree_on_anything(body):
    def outcome(text):
        with suppress(InputError):
            return rows_of(text)

    # A line of spaces changes nothing, but takes the file away from Polars.
    assert outcome("pid,remark\n" + body) == outcome("pid,remark\n \r" + body)
