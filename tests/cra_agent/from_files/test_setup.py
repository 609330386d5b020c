"""`trialwright check` with a study set-up and template rules."""

import json
from pathlib import Path

import pytest
import yaml

from tests.cra_agent.command import check, report
from tests.cra_agent.redcap.formats.samples import dictionary_of

SETUP = """\
enrolment_date: entered
visits:
  - {label: 第4周, date: week_4, day: 28, before: 3, after: 3}
"""
RULES = """\
- {id: missed, template: missed_visit}
- id: window
  template: visit_window
  severity: info
  source: {document: Protocol, page: 7, passage: "Day 28 ± 3"}
- id: type-2
  template: eligibility_answer
  field: kind
  inputs:
    codes: [02]
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dictionary = dictionary_of(
        ("pid", "entry", "text"),
        ("entered", "entry", "text", "Date of enrolment", "", "date_ymd"),
        ("kind", "entry", "radio", "Diabetes", "01, Type 1 | 02, Type 2"),
        ("week_4", "follow_up", "text", "Week 4 visit date", "", "date_ymd"),
    )
    records = "pid,entered,kind,week_4\n1,2025-01-01,02,\n2,2025-01-01,01,2025-02-05\n3,2025-02-20,02,\n"
    for name, text in {"d.csv": dictionary, "r.csv": records, "rules.yaml": RULES, "setup.yaml": SETUP}.items():
        Path(name).write_text(text, encoding="utf-8")
    return "d.csv", "r.csv", "--rules", "rules.yaml", "--as-of", "2025-03-01"


def test_templates_run_with_a_yaml_or_json_set_up(files):
    Path("setup.json").write_text(json.dumps(yaml.safe_load(SETUP)))
    result = report(*files, "--setup", "setup.yaml", "--language", "zh-hans")
    assert [(each["subject"], each["check"], each["severity"]) for each in result["findings"]] == [
        ("1", "missed", "warning"),
        ("2", "window", "info"),
        ("2", "type-2", "critical"),
    ]
    assert result["findings"][1]["message"].startswith("访视“第4周”的日期为 2025-02-05，超出访视窗")
    assert report(*files, "--setup", "setup.json", "--language", "zh-hans") == result


def test_without_a_set_up_they_are_listed_as_not_evaluated(files):
    result = report(*files)
    assert not result["findings"]
    assert [(each["check"], each["rows"]) for each in result["unevaluated"]] == [
        ("missed", 3),
        ("window", 3),
        ("type-2", 3),
    ]


def test_a_guessed_set_up_can_be_used_as_it_is(files):
    assert check("d.csv", "--guess-setup", "--output", "guess.yaml")[0] == 0
    assert [each["check"] for each in report(*files, "--setup", "guess.yaml")["findings"]] == [
        "missed",
        "window",
        "type-2",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            SETUP.replace("week_4", "week4"),
            "setup.yaml, line 3: Study set-up, “visits.0.date”: The data dictionary has",
        ),
        (SETUP + "grace: 3\n", "line 4: Study set-up, “grace”: There is no such key."),
        (SETUP + "visits: []\n", "line 4: The key “visits” is given twice."),
        (RULES, "A set-up file must be YAML or JSON"),
        ("visits: &a [*a]", "“visits.0”: It must be a set of keys and values."),
        ("visits: " + "[" * 50 + "]" * 50, "A set-up file must be YAML or JSON"),
        ("# nothing yet\n", "The file is empty."),
    ],
    ids=range(7),
)
def test_a_bad_set_up_file_is_refused_with_its_place(files, text, words):
    Path("setup.yaml").write_text(text, encoding="utf-8")
    status, out, err = check(*files, "--setup", "setup.yaml")
    assert (status, out) == (2, "")
    assert words in err
