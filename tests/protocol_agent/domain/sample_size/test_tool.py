import json

import pytest

from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.tool import TOOL, run
from tests.protocol_agent.domain.sample_size.examples import USUAL, size


def call(design, inputs, said, language="en"):
    return run({"design": design, "inputs": inputs}, stated=said.__contains__, language=language)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_users_numbers_give_the_calculators_result(design):
    outcome = call(design, USUAL[design], set(USUAL[design].values()))
    assert (outcome.result, outcome.refusal) == (size(design), None)
    assert str(outcome.result.total) in outcome.text.splitlines()[0]


def test_defaults_and_words_need_no_stating():
    inputs = {
        "margin": "4",
        "sd": 9.0,
        "alpha": 0.025,
        "power": "0.80",
        "difference": 0,
        "better": "lower",
        "ratio": None,
    }
    assert call("noninferiority-means", inputs, {4, 9}).result.total == 162


@pytest.mark.parametrize("invented", [{"sd": 12}, {"sd": "12"}, {"dropout": 0.1}, {"alpha": 0.025}, {"sides": 1}])
@pytest.mark.parametrize(("language", "instruction"), [("en", "ask for"), ("zh-hans", "询问")])
def test_a_number_of_the_models_own_is_refused(invented, language, instruction):
    outcome = call("two-means", USUAL["two-means"] | invented, {5, 10}, language)
    assert (outcome.result, [outcome.refusal.field]) == (None, list(invented))
    assert instruction in outcome.text
    assert not any(character.isdigit() for character in outcome.text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (None, "JSON object"),
        ([], "JSON object"),
        ({"design": "two-means", "difference": 5, "sd": 10}, "two keys"),
        ({"design": "two-means", "inputs": USUAL["two-means"], "dropout": 0.1}, "two keys"),
        ({"design": "two-means", "inputs": "difference=5"}, "names with values"),
        ({"design": "two-means", "inputs": {"difference": [5], "sd": 10}}, "must be a number"),
        ({"design": "two-means", "inputs": {"difference": 5}}, "(sd) is needed"),
        ({"design": "logrank", "inputs": {"hr": 0.7, "p_event": 0.5}}, "It takes: hr, p-event"),
        ({"design": {"name": "x"}, "inputs": {}}, "no method"),
        ({"design": "crossover", "inputs": USUAL["two-means"]}, "a crossover trial"),
    ],
)
def test_the_model_is_told_what_is_wrong(arguments, words):
    outcome = run(arguments, stated=lambda _number: True, language="en")
    assert outcome.result is None
    assert words in str(outcome.refusal)
    assert words in outcome.text


def test_warnings_reach_the_model():
    assert "overall test only" in call("anova", USUAL["anova"], {3, 0.25}).text


def test_the_description_is_short_and_names_every_design_and_input():
    assert len(json.dumps(vars(TOOL))) < 2000
    for design in DESIGNS.values():
        assert f" {design.name}(" in TOOL.description
        assert all(item.name in TOOL.description for item in design.inputs)
