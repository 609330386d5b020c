import json

import pytest

from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.describe import justification

INPUTS = {"difference": 5, "sd": 10, "dropout": 0.1}


@pytest.mark.parametrize(
    ("language", "phrases"),
    [
        ("en", ["t test", "Power = 0.8", "Two-sided", "128 subjects", "10% dropout", "144 subjects"]),
        ("zh-hans", ["t 检验", "检验效能 = 0.8", "双侧", "128 例", "10% 的脱落率", "144 例"]),
    ],
)
def test_the_paragraph_gives_method_defaults_and_both_sizes(language, phrases):
    result = compute("two-means", INPUTS)
    paragraph = justification(result, language)
    assert [phrase for phrase in [*phrases, "Julious", result.software] if phrase not in paragraph] == []
    assert justification(json.loads(json.dumps(result.to_json(), sort_keys=True)), language) == paragraph


def test_stored_numbers_are_reported_and_not_computed_again():
    stored = compute("two-means", INPUTS).to_json() | {"groups": [73, 73], "software": "Trialwright 0.0.1"}
    assert "146 subjects" in justification(stored, "en")
    assert "Trialwright 0.0.1" in justification(stored, "en")


def test_having_no_dropout_is_said():
    assert "No allowance is made for dropout" in justification(compute("two-proportions", {"p1": 0.2, "p0": 0.4}), "en")
