import pytest

from core.errors import InputError
from cra_agent.engine.data_quality import rule_from_data_quality
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.rules import parse_rule
from tests.cra_agent.engine.studies import design, field, found, run

ADULT = {"id": 7, "class": "Inclusion-Exclusion", "Severity": "CRITICAL", "field": "[age]", "when": None}
ADULT |= {"require": "[age] >= 18", "message": "Adults only."}


def test_a_rule_is_read_as_people_type_it():
    rule = parse_rule(ADULT)
    assert (rule.id, rule.field, rule.when) == ("7", "age", "")
    assert (rule.rule_class, rule.severity) == (RuleClass.INCLUSION_EXCLUSION, Severity.CRITICAL)


@pytest.mark.parametrize(
    ("key", "value", "says"),
    [
        ("id", "Range", "built-in check"),
        ("class", "safety", "must be one of"),
        ("require", " ", "missing or empty"),
        ("require", ["age"], "put it in quotes"),
        ("wen", "1", "has no key"),
    ],
)
def test_a_refusal_names_the_key_and_the_cause(key, value, says):
    with pytest.raises(InputError, match=says) as refusal:
        parse_rule(ADULT | {key: value})
    assert refusal.value.field == key


def test_data_quality_logic_is_true_for_a_bad_row():
    study = design(field("age", "integer"))
    rule = rule_from_data_quality("DQ1", "Too young", "[age] < 18 # years", study)
    assert found(run(study, [{"age": "17"}, {"age": "18"}, {"age": ""}], rule)) == [("0", "age", "DQ1")]
