from datetime import date, datetime, time

import pytest

from core.errors import InputError

from .samples import DICTIONARY, as_xlsx, column_of, dictionary_of, read, rows_of


@pytest.mark.parametrize(
    "values",
    [
        ["2024/3/4", "2024/1/31"],
        ["2024年3月4日", "2024年1月31日"],
        ["04/03/2024", "31/01/2024"],
        ["3/4/2024", "1/31/2024"],
        ["4.3.2024", "31.1.2024"],
        ["4 Mar 2024", "31-Jan-2024"],
        ["2024-03-04 00:00:00", "2024-01-31 00:00:00"],
    ],
)
def test_a_wholly_respelled_column_reads_as_the_clean_one(values):
    found = column_of([*values, "UNK", "", "soon"], "date_dmy", missing_codes=["UNK"])
    assert found == ["2024-03-04", "2024-01-31", "UNK", None, "soon"]


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        (["3/4/2024", "5/6/2024"], {}, "line 2: The dates in the column x are ambiguous"),
        (["13/4/2024", "4/13/2024"], {}, "column x are ambiguous"),
        (["3/4/24", "1/31/24"], {}, "two-digit years"),
        (["45355", "45322"], {}, "day numbers"),
        (["3/4/2024", "1/31/2024"], {"date_order": "dmy"}, "line 3: The dates in the column x are not in dmy"),
    ],
)
def test_dates_are_never_guessed(values, options, words):
    with pytest.raises(InputError, match=words):
        column_of(values, "date_ymd", **options)


def test_the_order_can_be_given_or_proved_by_another_column():
    assert column_of(["3/4/2024"], "date_ymd", date_order="dmy") == ["2024-04-03"]
    assert rows_of("pid,seen,fell\n1,3/4/2024,3/25/2024 9:05\n")[0]["seen"] == "2024-03-04"


def test_stray_dates_stay_for_the_type_check():
    values = ["31/01/2024", "2024-02-30", "2024/3/4", "2024-03-04"]
    assert column_of(values, "date_ymd") == values
    assert rows_of("pid,seen,fell\n1,3/4/2024,2024-03-25 09:05:00\n")[0]["seen"] == "3/4/2024"


def test_dropped_seconds_and_twelve_hour_clocks():
    values = ["2024/3/4 9:05", "2024/3/4 12:05 AM", "2024/3/4 1:05:07 PM"]
    assert column_of(values, "datetime_seconds_ymd") == [
        f"2024-03-04 {t}" for t in ("09:05:00", "00:05:00", "13:05:07")
    ]


@pytest.mark.parametrize(
    ("values", "delimiter", "expected"),
    [
        (["70,5", "81", "1,2,3"], ";", ["70.5", "81", "1,2,3"]),
        (["70,5", "81"], ",", ["70.5", "81"]),
        (["70,5", "81.5"], ";", ["70,5", "81.5"]),
        (["1,234"], ",", ["1,234"]),
    ],
)
def test_comma_decimals(values, delimiter, expected):
    assert column_of(values, "number", delimiter=delimiter) == expected


def test_codes_written_as_floats():
    assert column_of(["1.0", "0.0"], kind="yesno") == ["1", "0"]


@pytest.mark.parametrize(
    ("value", "validation", "expected"),
    [
        (date(2024, 3, 4), "date_mdy", "2024-03-04"),
        (datetime(2024, 3, 4), "datetime_ymd", "2024-03-04 00:00"),
        (datetime(2024, 3, 4, 9, 5), "datetime_ymd", "2024-03-04 09:05"),
        (datetime(2024, 3, 4, 9, 5, 7), "datetime_seconds_ymd", "2024-03-04 09:05:07"),
        (time(9, 5), "time", "09:05"),
        (12.0, "integer", "12"),
        (0.1 + 0.2, "number", "0.3"),
        (0.00001, "number", "0.00001"),
        (1.5, "number_2dp", "1.50"),
        (1.555, "number_2dp", "1.555"),
        (1.5, "number_comma_decimal", "1,5"),
        ("007", "", "007"),
    ],
)
def test_workbook_cells(value, validation, expected):
    assert column_of([value], validation, save=as_xlsx) == [expected]


def test_zeros_are_restored_only_after_a_spreadsheet():
    dictionary = dictionary_of(
        ("pid", "f", "text"),
        ("d", "f", "text", "", "", "date_ymd"),
        ("n", "f", "text", "", "", "number_2dp"),
        ("c", "f", "radio", "", "01, A | 02, B"),
    )
    [saved] = rows_of("pid,d,n,c\n1,2024/3/4,1.5,2\n", dictionary)
    [typed] = rows_of("pid,d,n,c\n1,2024-03-04,1.5,2\n", dictionary)
    assert (saved["n"], saved["c"], typed["n"], typed["c"]) == ("1.50", "02", "1.5", "2")


def test_numbers_in_a_spreadsheets_scientific_notation():
    assert column_of(["1.20E+02", "1E-05", "1.23E+15"], "number") == ["120", "0.00001", "1.23E+15"]


def test_record_ids_written_as_floats():
    assert [row["pid"] for row in rows_of("pid,kg\n1.0,2\n10.0,2\n")] == ["1", "10"]
    assert [row["pid"] for row in rows_of("pid,kg\n1.0,2\n1.1,2\n")] == ["1.0", "1.1"]


def test_what_may_be_a_thousands_separator_is_told():
    [note] = read(dictionary=DICTIONARY, records='pid,kg\n1,70.5\n2,"1,234"\n').notes
    assert "1,234 in: kg" in str(note)
