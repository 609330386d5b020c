import pytest

from cra_agent.redcap.formats.kinds import DICTIONARY_COLUMNS

from .samples import DICTIONARY, as_csv, as_xlsx, cells, dictionary_of, read, refusal

HEADER, *BODY = cells(DICTIONARY)


def test_fields():
    fields = read(dictionary=DICTIONARY).design.by_name
    assert [(c.code, c.label) for c in fields["arm"].choices] == [("1", "Left"), ("2", "Right, or both")]
    assert [c.code for c in fields["hurt"].choices] == ["1", "0"]
    assert (fields["kg"].maximum, fields["remark"].identifier, fields["kg"].identifier) == ("200", True, False)


@pytest.mark.parametrize(
    ("dictionary", "note"),
    [
        (as_csv([DICTIONARY_COLUMNS, *BODY]), None),
        (as_csv(row[:13] for row in [HEADER, *BODY]), None),
        (as_csv((row[::-1] for row in [HEADER, *BODY]), delimiter=";"), None),
        (as_xlsx([HEADER, *BODY]), None),
        (as_csv([["ï»¿x", *HEADER[1:]], *BODY]), "Column 1 has an unknown heading"),
        (as_csv([HEADER, [*BODY[0], "spare"], *BODY[1:]]), "line 2: The row has more cells"),
        (as_csv([HEADER, BODY[0][:5], *BODY[1:]]), "line 2: Rows with fewer cells"),
        (DICTIONARY.replace("Weight", '"Wei"ght'), "line 6: The row has stray quotation marks"),
    ],
    ids=["api", "old", "reordered", "workbook", "damaged header", "long row", "short row", "stray quotes"],
)
def test_other_spellings_give_the_same_design(dictionary, note):
    export = read(dictionary=dictionary)
    assert export.design.fields == read(dictionary=DICTIONARY).design.fields
    assert [note in str(told) for told in export.notes] == ([True] if note else [])


@pytest.mark.parametrize(
    ("dictionary", "words"),
    [
        (as_csv([HEADER]), "no fields"),
        (as_csv([HEADER, *BODY, BODY[1]]), "line 10: The field seen is defined twice"),
        (dictionary_of(("a", "", "text")), "line 2: Every row needs"),
        (dictionary_of(("a b", "f", "text")), "not a field name"),
        (DICTIONARY[:-9], "line 9: The row has"),
        ("just,some\nwords,here\n", "no column “field_name”"),
    ],
)
def test_refusals(dictionary, words):
    assert words in refusal("dictionary", dictionary=dictionary)


def test_choices_lost_to_a_spreadsheet_are_not_taken_for_a_code():
    export = read(dictionary=dictionary_of(("a", "f", "radio", "A", "#NAME?")))
    assert export.design.fields[0].choices == ()
    assert "spreadsheet" in str(export.notes[0])


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        (("1/1/2000", "today"), ("2000-01-01", "today")),
        (("3/4/2000", "31/12/2030"), ("2000-04-03", "2030-12-31")),
        (("3/4/2000", ""), ("3/4/2000", "")),
    ],
)
def test_respelled_date_limits(limits, expected):
    other = dict(zip(["text_validation_min", "text_validation_max"], limits, strict=True))
    [field] = read(dictionary=dictionary_of(("a", "f", "text", "", "", "date_dmy", other))).design.fields
    assert (field.minimum, field.maximum) == expected
