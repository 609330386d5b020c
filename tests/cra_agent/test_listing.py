import csv
import io

import pytest
from openpyxl import load_workbook

from core.text import Text
from cra_agent.engine.design import Design, Field
from cra_agent.engine.outcomes import Failure, Target
from cra_agent.listing import FINDING_KEYS, MASK, finding_row, masked, to_csv, to_xlsx

FAILURE = Failure(
    Target("range", "007", "", "vitals", 0, "age"), "variable", "warning", "212", Text.verbatim("太大"), ""
)
ROW = finding_row(FAILURE, "en")


def test_a_row_has_nulls_where_the_project_has_nothing():
    assert tuple(ROW) == FINDING_KEYS
    assert list(ROW.values()) == [
        "007",
        None,
        "vitals",
        None,
        "age",
        "range",
        "variable",
        "warning",
        "212",
        "太大",
        None,
    ]


@pytest.mark.parametrize(("identifier", "value", "shown"), [(True, "212", MASK), (True, "", ""), (False, "212", "212")])
def test_identifiers_are_masked(identifier, value, shown):
    design = Design(fields=(Field(name="age", form="vitals", type="text", identifier=identifier),))
    assert masked(FAILURE._replace(value=value), design).value == shown


@pytest.mark.parametrize(
    ("value", "written"),
    [("=1+1", "'=1+1"), (" @x", "' @x"), ("-1+A1", "'-1+A1"), ("\tx", "'\tx"), ("-5.2", "-5.2"), ("a,\nb", "a,\nb")],
)
def test_csv_holds_no_formula(value, written):
    content = to_csv([{"id": 1, **ROW, "value": value}])
    assert content.startswith(b"\xef\xbb\xbfid,subject")
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (row["value"], row["subject"], row["message"], row["event"]) == (written, "007", "太大", "")


@pytest.mark.parametrize("value", ["=1+1", "{=A1}", "007", "-5", "https://example.org", "<r>&</r>", "太大"])
def test_workbook_text_stays_text(value):
    cell = load_workbook(io.BytesIO(to_xlsx([ROW | {"value": value}]))).active["I2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (value, "s", None)


def test_no_findings_still_gives_a_header_and_what_was_not_evaluated():
    assert to_csv([]).decode("utf-8-sig").strip() == ",".join(FINDING_KEYS)
    entry = {"field": "dose", "check": "hidden", "reason": "why", "rows": 4}
    book = load_workbook(io.BytesIO(to_xlsx([], unevaluated=[entry], language="zh-hans")))
    assert list(book.active.values) == [FINDING_KEYS]
    assert list(book["无法判定"].values)[1] == ("dose", "hidden", "why", 4)
