import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import load_workbook

from .command import check, report
from .redcap.formats.samples import dictionary_of
from .redcap.formats.test_odm import PROJECT

FILES = ("d.csv", "r.csv")
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dictionary = dictionary_of(
        ("pid", "f", "text"),
        ("age", "f", "text", "Age", "", "integer", {"text_validation_min": "0", "text_validation_max": "120"}),
        ("mail", "f", "text", "Mail", "", "email", {"identifier": "y"}),
        ("seen", "f", "text", "Seen", "", "datetime_ymd", {"text_validation_max": "now"}),
        ("dose", "f", "text", "Dose", "", "", {"branching_logic": "[user-name] = 'x'"}),
    )
    write("d.csv", dictionary)
    write("r.csv", "pid,age,mail,seen,dose,f_complete\n007,212,,2020-01-31 18:00,1,2\n8,17,,,,2\n")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def rules(*requirements):
    common = {"class": "variable", "severity": "critical", "field": "age", "message": "Too young."}
    return write(
        "rules.json", json.dumps([{"id": f"r{n}", "require": r, **common} for n, r in enumerate(requirements)])
    )


def test_json():
    result = report(*FILES)
    assert result["study"] == {"fields": 5, "forms": 1, "subjects": 2, "rows": 2}
    [finding] = result["findings"]
    assert "120" in finding.pop("message")
    assert list(finding.values()) == ["007", None, "f", None, "age", "range", "variable", "warning", "212", None]
    assert [(entry["field"], entry["check"], entry["rows"]) for entry in result["unevaluated"]] == [
        ("dose", "hidden", 1)
    ]


def test_a_dictionary_alone_lists_the_logic_that_cannot_be_evaluated():
    result = report("d.csv")
    assert (result["study"]["rows"], result["findings"]) == (0, [])
    assert {entry["field"] for entry in result["unevaluated"]} == {"dose"}


def test_project_xml_is_known_by_its_content():
    [finding] = report(write("download", PROJECT))["findings"]
    assert (finding["event"], finding["check"], finding["site"]) == ("start_arm_1", "range", "north")


def test_the_table_is_safe_to_print_and_says_what_was_not_evaluated():
    write("r.csv", "pid,age,dose,extra\n1,\x1b[2Jx,1,\n")
    status, out, err = check(*FILES)
    assert (status, "\x1b" in out) == (0, False)
    assert "Findings: 1 (0 critical, 1 warning, 0 info).\nChecks that could not be evaluated: " in out
    assert "Note: r.csv: Columns that are not in the dictionary were ignored: extra." in err


def test_chinese():
    assert "无法判定" in check(*FILES, "--language", "zh-hans")[1]
    assert "无法读取" in check("gone.csv", "--language", "zh-hans")[2]


@pytest.mark.parametrize("layout", ["table", "json", "csv"])
def test_identifiers_are_not_shown(layout):
    write("r.csv", "pid,mail\n1,Ann at home\n")
    _, out, err = check(*FILES, "--format", layout)
    assert ("***" in out, "Ann" in out + err) == (True, False)


def test_csv_and_xlsx():
    _, out, err = check(*FILES, "--format", "csv")
    assert [row["subject"] for row in csv.DictReader(io.StringIO(out))] == ["007"]
    assert "could not be evaluated: 1" in err
    assert check(*FILES, "--output", "out.xlsx")[:2] == (0, "")
    assert load_workbook("out.xlsx").active["A2"].value == "007"


def test_fail_on():
    assert check(*FILES, "--fail-on", "warning")[0] == 1
    assert check(*FILES, "--fail-on", "critical")[0] == 0
    assert check(*FILES, "--fail-on", "critical", "--rules", rules("[age] >= 18"))[0] == 1


def test_a_broken_rule_spoils_only_itself():
    result = report("d.csv", "--rules", rules("[agee] > 1", "[age] >", "[age] >= 18"), "r.csv")
    assert [finding["check"] for finding in result["findings"]] == ["range", "r2"]
    assert {entry["check"] for entry in result["unevaluated"]} == {"hidden", "r0", "r1"}


def test_data_quality_rules_are_true_for_bad_rows():
    result = report(*FILES, "--rules", write("dq.csv", "rule_name,rule_logic\nMinor,[age] < 18\n"))
    assert [finding["subject"] for finding in result["findings"] if finding["check"] == "Minor"] == ["8"]


@pytest.mark.parametrize(("moment", "late"), [("2020-01-30", True), ("2020-01-31", False), ("2020-01-31T17:00", True)])
def test_as_of(moment, late):
    assert ("seen" in {finding["field"] for finding in report(*FILES, "--as-of", moment)["findings"]}) == late


def test_negative_missing_codes():
    write("r.csv", "pid,age\n1,-99\n2,-98\n3,-97\n")
    assert [finding["subject"] for finding in report(*FILES, "--missing-codes", "-99,-98")["findings"]] == ["3"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "DICTIONARY"),
        (("gone.csv",), "gone.csv"),
        (("d.csv", "."), "Cannot read ."),
        (("r.csv", "d.csv"), "r.csv: This looks like a records export"),
        ((*FILES, "--colour"), "--colour"),
        ((*FILES, "--format", "pdf"), "--format"),
        ((*FILES, "--format", "xlsx"), "--output"),
        ((*FILES, "--as-of", "31/01/2026"), "--as-of"),
        ((*FILES, "--encoding", "klingon"), "--encoding"),
        ((*FILES, "--output", "no/where.txt"), "no/where.txt"),
        ((*FILES, "--output", "./r.csv"), "one of the files to check"),
        ((*FILES, "--rules", "r.csv"), "r.csv"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(arguments, words):
    status, out, err = check(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert words in err


def test_it_runs_as_a_module_without_django():
    command = [sys.executable, "-X", "importtime", "-m", "cra_agent.cli", *(Path(name).resolve() for name in FILES)]
    done = subprocess.run([*command, "--fail-on", "warning"], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, "007" in done.stdout, "django" in done.stderr) == (1, True, False)
