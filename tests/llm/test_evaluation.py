import pytest
from pydantic import BaseModel

from core.errors import InputError
from llm.errors import Fault, ModelError
from llm.evaluation import Outcome, Suite, read_cases


class Case(BaseModel):
    right: bool
    fault: Fault | None = None
    language: str = "en"


def judge(case):
    error = case.fault and ModelError(case.fault)
    return Outcome(case.language, "text", True, case.right, case.right, by_model=not error, error=error)


@pytest.fixture
def run(tmp_path):
    def scored(*cases):
        path = tmp_path / "cases.jsonl"
        path.write_text("\n".join(case.model_dump_json() for case in cases))
        return Suite("demo", Case, judge).run(path, model="m").to_json()

    return scored


def test_scores_overall_and_by_language(run):
    report = run(Case(right=True), Case(right=False), Case(right=True, language="zh-hans"))
    assert (report["cases"], report["correct"], report["score"], report["decided_by_model"]) == (3, 2, 0.6667, 3)
    assert {language: tally["score"] for language, tally in report["languages"].items()} == {"en": 0.5, "zh-hans": 1}
    assert [failure["line"] for failure in report["failures"]] == [2]


def test_an_unusable_answer_is_wrong_even_when_the_fallback_is_right(run):
    report = run(Case(right=True, fault=Fault.INVALID), Case(right=True))
    assert (report["score"], len(report["failures"]), len(report["model_errors"])) == (0.5, 1, 1)


def test_one_outage_leaves_no_score(run):
    report = run(Case(right=True, fault=Fault.TIMEOUT), Case(right=True))
    assert (report["complete"], report["score"], report["correct"], report["failures"]) == (False, None, 1, [])
    assert report["languages"]["en"]["score"] is None


def test_a_dead_model_is_given_up_on(run):
    dead = Case(right=True, fault=Fault.UNREACHABLE)
    report = run(dead, dead, Case(right=True), *[dead] * 7)
    assert (report["cases"], len(report["model_errors"]), report["not_run"]) == (10, 5, 4)


def test_a_byte_order_mark_blank_lines_and_windows_line_ends_are_fine(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_bytes('\ufeff{"right": true}\r\n \r\n{"right": false, "note": "a\u2028b"}\r\n'.encode())
    assert read_cases(path, Case) == {1: Case(right=True), 3: Case(right=False)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"\n", "holds no cases"),
        (b'{"right": true}\n{"right"', "line 2: Each line must be one JSON object"),
        (b"[]", "line 1: Each line must be one JSON object"),
        (b"[" * 5000, "line 1: Each line must be one JSON object"),
        (b"\n{}", "line 2: right: Field required"),
        ("确认".encode("gbk") + b"\xff", "line 1: This is not UTF-8"),
        (b" " * (2**20 + 1), "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_line(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr("llm.evaluation.MAX_FILE_MB", 1)
    path = tmp_path / "cases.jsonl"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"cases.jsonl.*{cause}"):
        read_cases(path, Case)
