import json
import re
import subprocess
import sys

import pytest

from protocol_agent.cli import main
from protocol_agent.domain.sample_size.designs import DESIGNS
from tests.protocol_agent.domain.sample_size.examples import USUAL


@pytest.fixture
def run(capsys):
    def command(words):
        status = main(words.split())
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    "words",
    [
        "two-means --difference 5 --sd 10 --dropout 0.1 --json",
        "two-means --json --difference -5 --sd=10 --dropout .1",
        "--json two-means --difference -1e-3 --sd 2e-3 --language zh-hans --dropout 0.1",
    ],
)
def test_json(run, words):
    status, out, err = run(words)
    result = json.loads(out)
    assert (status, err, result["groups"], result["total"]) == (0, "", [72, 72], 144)


@pytest.mark.parametrize(
    ("language", "answer", "warning"), [("en", "128 subjects", "Warning"), ("zh-hans", "128 例", "注意")]
)
def test_the_answer_comes_first_and_warnings_follow(run, language, answer, warning):
    _, out, _ = run(f"two-means --difference 5 --sd 10 --sides 1 --alpha 0.025001 --language {language}")
    first, second, *_ = out.split("\n\n")
    assert answer in first
    assert second.startswith(warning)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("", "design"),
        ("crossover --sd 1", "no method"),
        ("two-means --sd 10", "difference"),
        ("two-means --difference --sd 10", "--difference has no value"),
        ("two-means --difference -inf --sd 10", "difference"),
        ("two-means --difference 5 --sd 10 --sd 11", "--sd is given twice"),
        ("two-means --difference 5 --sd 10 --pow 0.9", "pow"),
        ("two-means --difference 5 --sd 10 20", "20"),
        ("two-means --difference 5 --sd 10 --language fr", "--language"),
        ("two-proportions --p1 80 --p0 0.5 --language zh-hans --json", "请填写 0.8"),
    ],
)
def test_a_refusal_is_one_line_on_standard_error(run, words, named):
    status, out, err = run(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


def test_help_lists_designs_and_their_inputs(run):
    status, out, _ = run("--help")
    assert status == 0
    listed = dict(zip(DESIGNS, re.split(r"\n  [a-z-]+: ", out)[1:], strict=True))
    for name, design in DESIGNS.items():
        assert f"  {name}: " in out
        assert all(f"--{item.name} " in listed[name] for item in design.inputs)
    assert "[--correction none|fleiss]" in listed["cohort"]
    explained = run("paired-means -h")[1]
    assert "differences within pairs" in explained
    assert "--p0" not in explained


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_prints_a_report_and_json(run, design):
    words = " ".join([design, *(f"--{name} {value}" for name, value in USUAL[design].items()), "--language zh-hans"])
    assert json.loads(run(f"{words} --json")[1])["justification"] in run(words)[1]


def test_the_justification_takes_the_outcome_and_the_source(run):
    out = run("two-means --difference 5 --sd 10 --outcome HbA1c --source=pilot")[1]
    assert "primary outcome, “HbA1c”" in out
    assert "assumptions: “pilot”" in out


def test_help_loads_neither_django_nor_scipy():
    script = (
        "import sys, protocol_agent.cli as c; c.main(['-h']); sys.exit(bool({'django', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0


def test_a_calculation_does_not_load_the_plotting_library():
    script = (
        "import sys, protocol_agent.cli as c; status = c.main('simon --p0 .05 --p1 .25'.split()); "
        "sys.exit(status or bool({'django', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0
