"""Which rows and values the engine puts to a model."""

import json

import pytest

from core.errors import InputError
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.opinions import no_opinions
from cra_agent.engine.plan import Plan, check_rule
from cra_agent.engine.rules import parse_rule
from tests.cra_agent.command import report
from tests.cra_agent.engine.studies import NOW, at, design, field, frame
from tests.cra_agent.judge.conftest import SOFT, notes
from tests.cra_agent.web.limited import DICTIONARY


def soft(*fields, **more):
    return parse_rule(SOFT | {"inputs": {"instruction": "It is clear.", "fields": fields}} | more)


def asked(study, rows, rule):
    questions = []

    def opinions(rule, some):
        questions.extend(some)
        return no_opinions(rule, some)

    evaluate(Plan(study, [rule], builtin=False), frame(rows), now=NOW, opinions=opinions)
    return {question.subject: dict(question.values) for question in questions}


def test_only_rows_with_a_value_to_which_the_rule_applies_are_asked_about_with_choices_in_words():
    study = design(field("note"), field("grade", codes="1 2"), missing_codes=("UNK",))
    rows = [{"note": note, "grade": grade} for note, grade in [("Fell", "2"), ("Fell", "1"), ("", "2"), ("UNK", "2")]]
    assert asked(study, rows, soft("grade", when="[grade] = '2'")) == {"0": {"note": "Fell", "grade": "Option 2"}}


def test_an_input_that_is_not_exported_is_not_passed_off_as_blank():
    assert asked(design(field("note"), field("dose")), [{"note": "Fell"}], soft("dose")) == {}


def test_a_variable_of_another_event_is_read_there_or_refused():
    fields = field("note", form="log"), field("sex"), field("weight", form="vitals")
    study = design(*fields, designations={"a_arm_1": ("main", "vitals"), "b_arm_1": ("vitals",), "c_arm_1": ("log",)})
    rows = [at("1", "a_arm_1", sex="F"), at("1", "c_arm_1", note="Fell")]
    assert asked(study, rows, soft("sex")) == {"1": {"note": "Fell", "sex": "F"}}
    with pytest.raises(InputError, match="several events"):
        check_rule(study, soft("weight"))


def test_text_made_from_an_identifier_is_one():
    study = design(field("note"), field("name", identifier=True), field("tag", annotation="@CALCTEXT([name])"))
    with pytest.raises(InputError, match="identifier"):
        check_rule(study, soft("tag"))


def test_the_check_command_lists_a_soft_rule_as_unevaluated_and_asks_no_model(tmp_path, scripted_model, monkeypatch):
    for name, value in scripted_model.environment.items():
        monkeypatch.setenv(name, value)
    for name, text in {"d.csv": DICTIONARY, "r.csv": notes("Fell."), "rules.json": json.dumps([SOFT])}.items():
        (tmp_path / name).write_text(text)
    result = report(tmp_path / "d.csv", tmp_path / "r.csv", "--rules", tmp_path / "rules.json")
    [entry] = [each for each in result["unevaluated"] if each["check"] == "treated"]
    assert (entry["rows"], "language model" in entry["reason"]) == (1, True)
    assert (result["findings"], scripted_model.requests) == ([], [])
