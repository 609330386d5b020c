import json
import re

import pytest

from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.describe import justification
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.figure import curve_picture
from protocol_agent.domain.sample_size.result import Result
from tests.protocol_agent.domain.sample_size.examples import size


@pytest.mark.parametrize(
    ("language", "phrases"),
    [
        ("en", ["t test", "80% power", "two-sided", "1:1", "128 subjects", "10% dropout", "144 subjects"]),
        ("zh-hans", ["t 检验", "检验效能 80%", "双侧", "1:1", "128 例", "10% 的脱落率", "144 例"]),
    ],
)
def test_the_paragraph_gives_method_defaults_and_both_sizes(language, phrases):
    result = size("two-means", dropout=0.1)
    paragraph = justification(result, language)
    assert [phrase for phrase in [*phrases, "Julious", result.software] if phrase not in paragraph] == []
    assert justification(json.loads(json.dumps(result.to_json(), sort_keys=True)), language) == paragraph


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_paragraph_states_every_number_that_went_in_and_came_out(design, language):
    unusual = {"alpha": 0.04, "power": 0.83, "confidence": 0.93, "ratio": 3, "controls-per-case": 3, "dropout": 0.13}
    unusual |= {"population": 4321}
    result = size(design, **{item.name: unusual[item.name] for item in DESIGNS[design].inputs if item.name in unusual})
    written = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", justification(result, language))}
    given = [value for name, value in result.inputs.items() if not isinstance(value, str) and name != "sides"]
    assert [value for value in given if not {value, round(value * 100, 9)} & written] == []
    assert {*result.groups, *result.groups_before_dropout, result.total, result.events or result.total} <= written


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_choice_changes_the_wording(language):
    def wording(design, **choice):
        return re.sub(r"[\d.]+", "", justification(size(design, **choice), language))

    for design in DESIGNS.values():
        for item in (item for item in design.inputs if item.choices):
            assert len({wording(design.name, **{item.name: choice}) for choice in item.choices}) == len(item.choices)


@pytest.mark.parametrize(
    ("design", "changes", "phrase"),
    [
        ("two-proportions", {}, "No allowance is made for dropout."),
        ("two-means", {"ratio": 0.5}, "1:2 allocation"),
        ("two-means", {"ratio": 2}, "144 subjects (96 in the treatment group and 48 in the control group)"),
        ("paired-means", {}, "34 pairs"),
        ("noninferiority-means", {}, "(treatment minus control) is -4 or less"),
        ("noninferiority-proportions", {"better": "lower"}, "is 10 percentage points or more"),
        ("equivalence-means", {}, "two-sided 90% confidence interval"),
        ("case-control", {"controls_per_case": 2}, "cases and controls in the ratio 1:2"),
        ("cohort", {}, "a risk of 30% in the exposed"),
        ("cluster-means", {}, "a design effect of 1.56"),
        ("cluster-means", {}, "enrol 570 subjects in 38 clusters of 15"),
        ("diagnostic", {"sensitivity": None}, "to have a specificity of 90%, and"),
        ("diagnostic", {"specificity": None}, "to have a sensitivity of 85%, and"),
        ("prevalence", {"precision": 0.01}, "extends 1 percentage point on"),
        # Simon's table gives 0/9 and 2/17, with an expected size of 12.0 and a 0.63 chance of stopping early.
        ("simon", {}, "the first 9 evaluable patients include 1 or more"),
        ("simon", {}, "all 17 evaluable patients include 3 or more"),
        ("simon", {}, "is 63% and the expected number of evaluable patients is 12.0"),
    ],
)
def test_what_a_design_says(design, changes, phrase):
    assert phrase in justification(size(design, **changes), "en")


def test_the_investigators_words_stay_text():
    paragraph = justification(size("two-means"), "zh-hans", outcome="第 12 周\n收缩压。", source="%(sd)s 100% 预试验")
    assert paragraph.startswith("样本量依据主要结局指标“第 12 周 收缩压”估算。")
    assert "“%(sd)s 100% 预试验”" in paragraph


def test_stored_numbers_are_reported_and_not_computed_again():
    stored = size("two-means", dropout=0.1).to_json() | {"groups": [73, 73], "software": "Trialwright 0.0.1"}
    assert "146 subjects" in justification(stored, "en")
    assert "Trialwright 0.0.1" in justification(stored, "en")


@pytest.mark.parametrize("design", DESIGNS)
def test_tables_have_a_cell_under_every_heading(design):
    result = size(design)
    for table in (describe.inputs_table, describe.sizes_table, describe.sensitivity_table):
        assert len(set(map(len, table(result, "zh-hans")))) == 1
    assert describe.sensitivity_table(result, "en")[2][-1] == str(result.total)


@pytest.mark.parametrize(
    ("design", "caption"),
    [("two-means", "80.1% with 128"), ("prevalence", "±4.99% with 289"), ("simon", "81.2% at a rate of 25%")],
)
def test_the_curve_is_drawn_with_its_words_in_the_caption(design, caption):
    picture = curve_picture(size(design))
    assert picture.content.startswith(b"\x89PNG")
    assert caption in str(picture.caption)
    # Matplotlib's SVG notes each piece of text in a comment.
    labels = re.findall("<!-- (.*) -->", curve_picture(size(design), "svg").content.decode())
    assert labels
    assert all(re.fullmatch(r"[\d.]+%?", label) for label in labels)


def test_a_result_stored_without_a_curve_still_reads():
    stored = {key: value for key, value in size("two-means").to_json().items() if key not in ("power_curve", "derived")}
    assert curve_picture(Result.from_json(stored)) is None
    assert "128 subjects" in justification(stored, "en")
