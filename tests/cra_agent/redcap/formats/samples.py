"""A small project of our own, and ways to save it."""

import csv
import io

import pytest
from openpyxl import Workbook

from core.errors import InputError
from cra_agent.redcap.formats.export import read_export
from cra_agent.redcap.formats.files import File
from cra_agent.redcap.formats.kinds import DICTIONARY_COLUMNS


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def as_xlsx(rows, **other_sheets):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for title, sheet_rows in other_sheets.items():
        sheet = book.create_sheet(title, 0)
        for row in sheet_rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def dictionary_of(*fields):
    """Each field is (name, form, type, label, choices, validation, other columns), as far as it goes."""
    keys = ["field_name", "form_name", "field_type", "field_label", "select_choices_or_calculations"]
    keys.append("text_validation_type_or_show_slider_number")
    entries = [dict(zip(keys, field, strict=False)) | (field[6] if len(field) > 6 else {}) for field in fields]
    return as_csv([DICTIONARY_COLUMNS.values(), *([e.get(key, "") for key in DICTIONARY_COLUMNS] for e in entries)])


DICTIONARY = dictionary_of(
    ("pid", "intake", "text", "Subject"),
    ("seen", "intake", "text", "Date", "", "date_ymd"),
    ("arm", "intake", "radio", "<b>Side</b>", "1, Left | 2, Right, or both"),
    ("aids", "intake", "checkbox", "Aids", "A, Cane | -9, None"),
    ("kg", "intake", "text", "Weight", "", "number", {"text_validation_max": "200"}),
    ("remark", "intake", "notes", "Remark", "", "", {"identifier": "y"}),
    ("fell", "falls", "text", "Date", "", "datetime_seconds_ymd"),
    ("hurt", "falls", "yesno", "Hurt?"),
)
EVENTS = "event_name,arm_num,unique_event_name,day_offset\nDay 1,1,day_1_arm_1,0\nDay 1,2,day_1_arm_2,1.5\n"
RECORDS = """\
pid,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,seen,arm,aids___a,aids____9,kg,remark,\
intake_complete,fell,hurt,falls_complete
007,day_1_arm_1,,,2024-03-04,1,1,0,70.5,NA,2,,,
007,day_1_arm_1,falls,1,,,,,,,,2024-03-25 09:05:00,0,1
7,day_1_arm_2,,,2024-01-31,2,0,1,81,"说 ""好"", then
left",0,,,
"""


def read(**given):
    """`read_export`, with text or bytes for its files."""
    for slot in ("dictionary", "records", "events", "designations", "project"):
        if (content := given.get(slot)) is not None:
            given[slot] = File(f"{slot}.file", content.encode() if isinstance(content, str) else content)
    return read_export(**given)


def rows_of(records, dictionary=DICTIONARY, **options):
    return read(dictionary=dictionary, records=records, **options).rows.to_dicts()


def column_of(values, validation="", kind="text", choices="", delimiter=",", save=None, **options):
    dictionary = dictionary_of(("pid", "f", "text"), ("x", "f", kind, "X", choices, validation))
    table = [["pid", "x"], *([f"s{number}", value] for number, value in enumerate(values))]
    records = save(table) if save else as_csv(table, delimiter=delimiter)
    return [row["x"] for row in rows_of(records, dictionary, **options)]


def refusal(slot, **given):
    with pytest.raises(InputError) as caught:
        read(**given)
    assert caught.value.field == slot
    assert f"{slot}.file" in str(caught.value)
    return str(caught.value)
