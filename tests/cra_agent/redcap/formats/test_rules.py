import json

import pytest

from core.errors import InputError
from cra_agent.redcap.formats.files import File
from cra_agent.redcap.formats.rules import read_rules

from .samples import DICTIONARY, read

RULE = '- id: 007\n  class: variable\n  severity: info\n  field: kg\n  when:\n  require: "[kg] > 1"\n  message: no\n'


def rules(text, name="rules.yaml"):
    return read_rules(File(name, text.encode()), read(dictionary=DICTIONARY).design)


def test_yaml_values_stay_text_and_json_agrees():
    [rule] = rules("\ufeff" + RULE)
    assert (rule.id, rule.message, rule.when) == ("007", "no", "")
    assert rules(json.dumps([rule.model_dump(by_alias=True)], indent="\t"), "rules.json") == (rule,)


def test_a_rule_can_build_on_an_earlier_one():
    first, second = rules(RULE.replace("- id", "- &first\n  id") + "- {<<: *first, id: other}\n")
    assert (second.id, second.require) == ("other", first.require)


def test_data_quality_rules_are_named_by_their_names():
    text = "rule_name;rule_logic;real_time_execution\nHeavy;[kg] > 150;y\nHeavy;[kg] > 180;n\nrange;[kg] <;n\n"
    found = rules(text, "download")
    assert [rule.id for rule in found] == ["Heavy", "Heavy (2)", "range (2)"]
    assert (found[0].field, found[0].message) == ("kg", "Heavy")


NESTED_ALIASES = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("r.yaml", RULE + RULE, "line 8: Two rules have the id “007”"),
        ("r.yaml", RULE + "  field: arm\n", "line 8: The key “field” is given twice"),
        ("r.yaml", RULE.replace("info", "fatal"), "line 1: Rule 1: .*severity"),
        ("r.yaml", RULE.replace('"', ""), "line 6: This is not valid YAML"),
        ("r.yaml", RULE.replace('"[kg] > 1"', "[kg]"), "must be text"),
        ("r.yaml", "id: a", "list of rules"),
        ("r.yaml", "# nothing", "empty"),
        ("r.yaml", "- \x01", "control characters"),
        ("r.yaml", "- " * 100_000, "list of rules"),
        ("r.yaml", NESTED_ALIASES, "Rule 1"),
        ("r.json", "[" * 100_000, "list of rules"),
        ("r.json", '[\n{"id": }]', "line 2: This is not valid JSON"),
        ("r.csv", DICTIONARY, "looks like a data dictionary"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(name, text, words):
    with pytest.raises(InputError, match=words) as caught:
        rules(text, name)
    assert (caught.value.field, str(caught.value)[: len(name)]) == ("rules", name)
