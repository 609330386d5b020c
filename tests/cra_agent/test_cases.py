import json

from .command import report


def test_each_case_gives_exactly_its_findings(test_data, monkeypatch):
    found, expected = {}, {}
    for path in sorted(test_data.glob("cases/*/case.json")):
        case = json.loads(path.read_text(encoding="utf-8"))
        monkeypatch.chdir(path.parent)
        result = report("dictionary.csv", "records.csv", *case["args"])
        found[path.parent.name] = (result["study"]["subjects"], places(result["findings"]))
        expected[path.parent.name] = (case["subjects"], places(case["findings"]))
    assert expected
    assert found == expected


def places(findings):
    return sorted((finding["subject"], finding["field"], finding["check"]) for finding in findings)
