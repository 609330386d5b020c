import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cra_agent.engine.data_quality import rule_from_data_quality
from cra_agent.engine.rules import parse_rule
from cra_agent.redcap.formats.files import File
from cra_agent.redcap.formats.quality_export import as_data_quality
from cra_agent.redcap.formats.rules import read_rules, write_rules
from tests.cra_agent.domain.test_vacuity import LOGIC, ROWS, STUDY
from tests.cra_agent.engine.studies import design, field, rule, run

WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=30).filter(
    lambda words: words.strip()
) | st.sampled_from(["null", "no", "007", "~", "- a", "年龄：≥18"])


def lines(written):
    return list(csv.reader(written.content.decode("utf-8-sig").splitlines()))[1:]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(WORDS, st.sampled_from(["yaml", "json"]))
def test_rules_come_back_from_their_file_unchanged(words, extension):
    templated = {"template": "eligibility_range", "field": "x", "inputs": {"minimum": 0.5, "maximum": 3}}
    rules = (
        rule("[x] > 1\n# why", "x", "[y] = '007'").model_copy(update={"message": words.strip()}),
        parse_rule(templated | {"id": f"T{words}", "source": {"passage": words}}),
        rule_from_data_quality("Q", words, "[x] < 1", STUDY),
    )
    content = write_rules(rules, as_json=extension == "json").encode()
    assert read_rules(File(f"rules.{extension}", content), STUDY) == rules


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.just("") | LOGIC, LOGIC)
def test_a_rule_written_for_redcap_fails_the_same_rows(when, require):
    original = rule(require, "x", when)
    written = as_data_quality([original], STUDY)
    if written.left_out:
        assert when  # only a condition such as [x] <> [y] has no equivalent
        return
    [imported] = read_rules(File("rules.csv", written.content), STUDY)
    failing = [[each.target.subject for each in run(STUDY, ROWS, tried).failures] for tried in (original, imported)]
    assert failing[0] == failing[1]


def test_the_logic_is_turned_round_and_asks_for_its_values():
    study = design(field("age", "integer"), field("in_trial", codes="0 1"))
    adult = rule("[age] >= 18 and [age] <= 75", "age", "[in_trial] = '1'").model_copy(update={"message": "=1+1"})
    logic = "[in_trial] <> '' and [in_trial] = '1' and ([age] <> '' and [age] < 18 or [age] <> '' and [age] > 75)"
    assert lines(as_data_quality([adult], study)) == [["'=1+1", logic, "n"]]


@pytest.mark.parametrize("logic", ["[x] < 1 or contains([y], '2')", "([x] < 1) and ([y] = '') # why"])
def test_redcaps_own_rules_go_back_as_they_came(logic):
    imported = rule_from_data_quality("Low", "Low", logic, STUDY)
    assert lines(as_data_quality([imported], STUDY)) == [["Low", logic, "n"]]


@pytest.mark.parametrize(
    ("tried", "cause"),
    [
        (parse_rule({"id": "R", "template": "eligibility_age", "inputs": {"minimum": 18}}), "template"),
        (rule("contains([x], '1')", "x"), "blank"),
        (rule("[x] > 1", "z"), "other rows"),
        (rule("[gone] > 1", "x"), "no field"),
    ],
)
def test_what_redcap_cannot_express_is_left_out_with_the_reason(tried, cause):
    written = as_data_quality([tried], design(field("x", "number"), field("z", form="other")))
    assert lines(written) == []
    assert cause in str(written.left_out["R"])
