import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from llm.evaluation import read_cases
from protocol_agent.evaluation import ExtractionCase, holds
from tests.scripted_model import Status

SUITES = Path(__file__).parents[2] / "benchmarks" / "suites"
OPEN = {"text": "ship it", "intent": "confirm_sync"}
SAID = [{"role": "user", "text": "It is a retrospective cohort study"}]


@pytest.fixture
def write(tmp_path):
    def written(*cases):
        path = tmp_path / "cases.jsonl"
        path.write_text("\n".join(json.dumps(case) for case in cases))
        return str(path)

    return written


@pytest.fixture
def evaluate(db, write, monkeypatch):
    # The test's database is migrated already, and SQLite cannot migrate inside its transaction.
    monkeypatch.setattr("core.project.management.commands.evaluate.call_command", lambda *_, **__: None)

    def run(suite, *cases, flags=("--json",)):
        run.output = StringIO()
        call_command("evaluate", suite, write(*cases), *flags, stdout=run.output)
        return json.loads(run.output.getvalue()) if flags else run.output.getvalue()

    return run


def test_the_command_works_in_an_empty_home(installation, write):
    path = write({"text": "确认", "focus": None, "intent": "confirm_sync"}, OPEN)
    done = installation.run("evaluate", "intents", path, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert (report["model"], report["cases"], report["correct"]) == ("rules alone", 2, 1)
    assert report["failures"] == [
        {"line": 2, "text": "ship it", "expected": "confirm_sync", "got": "provide_info", "by_model": False}
    ]


def test_the_summary_gives_each_language(evaluate):
    output = evaluate("intents", {"text": "你好", "intent": "chat"}, OPEN, flags=())
    assert output.splitlines()[-3:] == [
        "intents, rules alone: 1 of 2 correct (50.0%)",
        "en: 0 of 1 correct (0.0%)",
        "zh-hans: 1 of 1 correct (100.0%)",
    ]


def test_the_model_gets_only_what_the_rules_leave_open(evaluate, model):
    model.queue({"intent": "confirm_sync"})
    report = evaluate("intents", {"text": "hello", "intent": "chat"}, OPEN)
    assert (report["model"], report["correct"], report["decided_by_model"]) == ("scripted", 2, 1)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("suite", "case"),
    [
        ("intents", OPEN | {"intent": "provide_info"}),
        ("extraction", {"turns": SAID, "absent": ["sample_size.inputs.sd"]}),
    ],
)
def test_a_dead_model_is_not_a_score(evaluate, model, suite, case):
    model.respond = lambda request: Status(401)
    with pytest.raises(CommandError, match=r"no score.*refused the API key") as stopped:
        evaluate(suite, case)
    report = json.loads(evaluate.output.getvalue())
    assert (stopped.value.returncode, report["score"], report["correct"]) == (1, None, 0)


def test_unusable_model_settings_are_not_scored_as_the_rules(evaluate, model, settings):
    settings.LLM_EXTRA_BODY = "{"
    with pytest.raises(CommandError, match="LLM_EXTRA_BODY") as refused:
        evaluate("intents", OPEN)
    assert refused.value.returncode == 2


def test_extraction_checks_what_is_expected_and_what_must_be_absent(evaluate):
    case = {"language": "en", "focus": "study_design", "turns": SAID}
    report = evaluate(
        "extraction",
        case | {"expect": {"study_design.study_type": ["COHORT|队列"]}, "absent": ["endpoints.primary"]},
        case | {"expect": {"study_design.study_type": ["cohort", "randomised"]}},
        case | {"absent": ["study_design.study_type"]},
    )
    assert [failure["line"] for failure in report["failures"]] == [2, 3]


@pytest.mark.parametrize(
    ("suite", "case", "cause"),
    [
        ("intents", OPEN | {"intent": "order"}, "line 1: intent: .*confirm_sync"),
        ("intents", OPEN | {"focus": "budget"}, "line 1: focus: 'budget' is not a stage"),
        ("intents", OPEN | {"text": " "}, "line 1: text"),
        ("extraction", {"turns": SAID, "language": "fr", "absent": ["pico.outcome"]}, "not a language"),
        ("extraction", {"turns": SAID, "absent": ["pico.people"]}, "'pico.people' is not a field"),
        ("extraction", {"turns": SAID, "expect": {"pico.outcome": ["death|"]}}, "empty alternative"),
        ("extraction", {"turns": SAID}, "could never fail"),
        ("poems", OPEN, "no suite 'poems'"),
    ],
)
def test_bad_input_exits_2_with_its_cause(evaluate, suite, case, cause):
    with pytest.raises(CommandError, match=cause) as refused:
        evaluate(suite, case)
    assert (refused.value.returncode, evaluate.output.getvalue()) == (2, "")


@pytest.mark.parametrize(
    ("value", "entry", "answer"),
    [
        ("Septic  Shock", "septicshock", True),
        ("6 个月出血", "6个月", True),
        (["pain", "28-day death"], "mortality|death", True),
        (0.8, "0.80", True),
        (12.0, "12", True),
        (0.00001, "0.00001", True),
        ("1,200 adults aged 18-65", "1200", True),
        ("aged 18-65", "65", True),
        (120, "12", False),
        (-5, "5", False),
        ("0.05", "5", False),
        ("36 months", "6 months", False),
        (None, "none", False),
    ],
)
def test_what_a_value_holds(value, entry, answer):
    assert holds(value, entry) is answer


def test_the_published_extraction_suite_is_readable():
    cases = read_cases(SUITES / "extraction.jsonl", ExtractionCase).values()
    assert len(cases) >= 40
    assert {case.language for case in cases} == {"en", "zh-hans"}
