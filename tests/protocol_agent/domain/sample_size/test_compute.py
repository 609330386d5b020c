import json
import math
import re
from pathlib import Path

import pytest

from core.errors import InputError
from protocol_agent.cli import main
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.result import RESULT_KEYS, Result
from tests.protocol_agent.domain.sample_size.examples import USUAL, size

MANUAL = Path(__file__).parents[4] / "docs/sample-size.md"


def refusal(design, **changes):
    with pytest.raises(InputError) as caught:
        size(design, **changes)
    return caught.value


def test_every_reference_case_matches_r(test_data):
    cases = json.loads((test_data / "sample-size/cases.json").read_text(encoding="utf-8"))
    assert {case["design"] for case in cases} == set(DESIGNS)
    for case in cases:
        result = compute(case["design"], case["inputs"]).to_json()
        assert {key: result[key] for key in case["expect"]} == case["expect"], case


def test_the_manuals_examples_whose_sizes_r_gives_too(capsys):
    manual = MANUAL.read_text(encoding="utf-8")
    examples = re.findall(r"^\| `([a-z-]+)` \|.*\| `(--.*)` \| (.*) \|$", manual, re.MULTILINE)
    assert [design for design, _, _ in examples] == list(DESIGNS)
    for design, flags, answer in examples:
        assert main([design, *flags.split()]) == 0
        assert capsys.readouterr().out.splitlines()[0].endswith(f"enrol {answer}")
    assert all(f"`{caution}`" in manual for caution in Caution)


@pytest.mark.parametrize(
    ("design", "inputs", "groups"),
    [
        # Cohen's small, medium and large effects.
        ("two-means", {"difference": 2}, (394, 394)),
        ("two-means", {"difference": 5}, (64, 64)),
        ("two-means", {"difference": -8}, (26, 26)),
        # The examples on R's help pages for power.t.test and power.prop.test.
        ("two-means", {"difference": 10, "power": 0.9}, (23, 23)),
        ("two-means", {"difference": 10, "power": 0.9, "sides": 1}, (18, 18)),
        ("two-proportions", {"p1": 0.5, "p0": 0.75, "power": 0.9}, (77, 77)),
        # Fleiss's worked example of 25% against 40%: 343.9 before the correction and 357.1 after, rounded up.
        ("two-proportions", {"p1": 0.4, "p0": 0.25, "alpha": 0.01, "power": 0.95}, (344, 344)),
        ("two-proportions", {"p1": 0.4, "p0": 0.25, "alpha": 0.01, "power": 0.95, "correction": "fleiss"}, (358, 358)),
    ],
)
def test_textbook_sizes(design, inputs, groups):
    assert size(design, **inputs).groups == groups


def test_dropout_divides_each_rounded_group_without_floating_point_creep():
    result = size("two-means", difference=9, dropout=0.3)
    assert (result.groups_before_dropout, result.groups, result.total) == ((21, 21), (30, 30), 60)


def test_unequal_groups_are_rounded_separately():
    assert size("two-means", ratio=2).groups == (96, 48)
    assert size("two-means", ratio=3).groups == (128, 43)


@pytest.mark.parametrize(("ratio", "groups"), [(1, (2, 2)), (3, (6, 2)), (0.3, (2, 7))])
@pytest.mark.parametrize("difference", [100, 400, 1e6, 1e308])
def test_a_huge_effect_stops_at_two_in_the_smallest_group(difference, ratio, groups):
    result = size("two-means", difference=difference, ratio=ratio)
    assert (result.groups, result.warnings) == (groups, ("smallest_size",))


@pytest.mark.parametrize(
    ("design", "changes", "groups"),
    [
        ("paired-means", {"difference": 900}, (2,)),
        ("anova", {"effect_f": 50}, (2, 2, 2)),
        ("correlation", {"r": 0.9999}, (4,)),
        ("logrank", {"hr": 1e-4}, (2, 2)),
        ("one-proportion", {"p1": 0.999, "p0": 0.001}, (2,)),
        ("equivalence-means", {"margin": 500}, (2, 2)),
    ],
)
def test_other_designs_have_a_floor_too(design, changes, groups):
    result = size(design, **changes)
    assert (result.groups, result.warnings[-1]) == (groups, "smallest_size")


def test_dropout_inflates_neither_events_nor_stages():
    assert size("logrank", dropout=0.2).events == size("logrank").events
    result = size("simon", dropout=0.2)
    assert (result.stages, result.groups) == (size("simon").stages, (22,))


def test_numbers_may_be_typed_and_blanks_take_the_default():
    typed = size("two-means", difference=" −５ ", sd="1e1", sides="2.0", power="", alpha=None)
    assert typed == size("two-means", difference=-5)
    assert typed.inputs == {
        "difference": -5,
        "sd": 10,
        "alpha": 0.05,
        "power": 0.8,
        "sides": 2,
        "ratio": 1,
        "dropout": 0,
    }


@pytest.mark.parametrize(
    ("design", "name", "values"),
    [
        ("two-means", "difference", [None, "", 0, "five", "nan", math.inf, True, [5], "0_5", "0,5", 10**400, 1e-300]),
        ("two-means", "sd", [None, 0, -1]),
        ("two-means", "alpha", [0, 0.5, 5, 5e-324]),
        ("two-means", "power", [0.49, 1, 80]),
        ("two-means", "sides", [0, 3, 1.5, True, "both", {}]),
        ("two-means", "ratio", [0, -1, "2:1", 1e9, 1e-9, 1e308, 5e-324]),
        ("two-means", "dropout", [-0.1, 1, False, 0.9999999]),
        ("two-means", "correction", ["fleiss"]),
        ("two-proportions", "p1", [0, 1, 85, 0.7, 0.70001]),
        ("two-proportions", "p0", [None, 0, 1]),
        ("two-proportions", "ratio", [1e9, 1e308, 5e-324]),
        ("two-proportions", "correction", ["yates", 1]),
        ("two-proportions", "sd", [0]),
        ("one-mean", "difference", [0]),
        ("paired-means", "ratio", [1]),
        ("one-proportion", "p1", [0.75]),
        ("anova", "arms", [1, 2.5, 101, 1e9]),
        ("anova", "effect-f", [0, 1e-6]),
        ("correlation", "r", [0, 1, -1]),
        *(
            (design, "sides", [1, 2])
            for design in ("anova", "simon", "noninferiority-means", "equivalence-proportions")
        ),
        ("noninferiority-means", "margin", [0, -4, 1e-6]),
        ("noninferiority-means", "better", ["more"]),
        ("noninferiority-proportions", "margin", [0, 1, 10]),
        ("logrank", "hr", [0, 1, 0.9999]),
        ("logrank", "p-event", [0, 1.01, 1e-9]),
        ("logrank-accrual", "median0", [0]),
        ("logrank-accrual", "accrual", [0]),
        ("logrank-accrual", "follow-up", [-1]),
        ("cohort", "rr", [0, 1, 5, 6]),
        ("case-control", "odds-ratio", [0, 1]),
        ("case-control", "controls-per-case", [0, 1e9]),
        ("prevalence", "precision", [0, 0.25, 0.5, 5, 1e-6]),
        ("prevalence", "population", [1, 100.5]),
        ("prevalence", "confidence", [0.4, 1, 95]),
        ("prevalence", "power", [0.8]),
        ("diagnostic", "sensitivity", [0, 1, 85]),
        ("diagnostic", "prevalence", [0, 1, 1e-9]),
        ("roc-auc", "auc", [0.5, 1, 0.3]),
        ("cluster-means", "icc", [-0.1, 1, None]),
        ("cluster-means", "cluster-size", [1, 7.5, 1e8]),
        ("cluster-proportions", "p1", [0.3]),
        ("simon", "p1", [0.05, 0.02, 0.07]),
        ("simon", "criterion", ["best"]),
    ],
)
def test_a_refusal_names_the_input(design, name, values):
    for value in values:
        error = refusal(design, **{name: value})
        assert error.field == name, value
        assert name in str(error)
        assert name in error.reason.render("zh-hans")


@pytest.mark.parametrize(
    ("design", "changes", "name"),
    [
        ("noninferiority-means", {"difference": -4}, "margin"),
        ("noninferiority-means", {"difference": 5, "better": "lower"}, "margin"),
        ("noninferiority-proportions", {"p1": 0.7}, "margin"),
        ("noninferiority-proportions", {"p1": 0.9, "better": "lower"}, "margin"),
        ("equivalence-means", {"difference": 4}, "margin"),
        ("equivalence-means", {"difference": -7}, "margin"),
        ("equivalence-proportions", {"p1": 0.8}, "margin"),
        ("prevalence", {"prevalence": 0.95}, "precision"),
        ("prevalence", {"population": 100, "dropout": 0.3}, "population"),
        ("diagnostic", {"sensitivity": None, "specificity": ""}, "sensitivity"),
    ],
)
def test_inputs_that_are_impossible_together(design, changes, name):
    error = refusal(design, **changes)
    assert error.field == name
    assert "10 million" not in str(error)


def test_non_inferiority_allows_a_difference_beyond_the_margin_on_the_better_side():
    assert size("noninferiority-means", difference=5).groups == size("two-means", difference=9, sd=9).groups


@pytest.mark.parametrize(("name", "typed", "meant"), [("p1", 80, "0.8"), ("power", "90%", "0.9"), ("alpha", 5, "0.05")])
def test_a_percentage_gets_a_suggestion_and_is_not_converted(name, typed, meant):
    assert str(refusal("two-proportions", **{name: typed})).endswith(f"enter {meant}.")


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        ("matched-case-control", "matched sets"),
        ("1:2 配对病例对照", "matched sets"),
        ("paired-proportions", "disagree"),
        ("McNemar", "disagree"),
        ("cross-over", "sequences"),
        ("repeated_measures", "over time"),
        ("ordinal", "category"),
        ("negative binomial", "overdispersion"),
        ("noninferiority-survival", "hazard ratio"),
        ("logrank-non-inferiority", "hazard ratio"),
        ("two-aucs", "two tests"),
        ("kappa", "raters"),
        ("prediction-model", "predictors"),
        ("Stepped Wedge", "steps"),
        ("group-sequential", "stopping rules"),
        ("unmatched-case-control", "”. A statistician"),
        (["two-means"], "”. A statistician"),
    ],
)
def test_a_design_with_no_method_is_refused_without_a_look_alike(design, reason):
    with pytest.raises(InputError, match="has no method") as caught:
        compute(design, USUAL["two-means"])
    assert caught.value.field == "design"
    assert reason in str(caught.value)
    advice = str(caught.value).replace(str(design), "").replace("matched case-control", "")
    assert not any(name in advice for name in DESIGNS)


@pytest.mark.parametrize(
    ("changes", "warnings"),
    [
        ({"dropout": 0.2, "ratio": 4, "sides": 1, "alpha": 0.025}, ()),
        ({"power": 0.7}, ("low_power",)),
        ({"sides": 1}, ("high_alpha",)),
        ({"dropout": 0.21}, ("high_dropout",)),
        ({"ratio": 0.2}, ("uneven_allocation",)),
        ({"p1": 0.99}, ("small_cells",)),
    ],
)
def test_warnings(changes, warnings):
    assert size("two-proportions", **changes).warnings == warnings


@pytest.mark.parametrize(
    ("design", "changes", "warnings"),
    [
        ("anova", {}, ("overall_test_only",)),
        ("anova", {"alpha": 0.1}, ("high_alpha", "overall_test_only")),
        ("noninferiority-means", {}, ()),
        ("noninferiority-means", {"alpha": 0.05}, ("high_alpha",)),
        ("noninferiority-proportions", {"p1": 0.99, "p0": 0.99}, ("small_cells",)),
        ("simon", {"alpha": 0.1}, ()),
        ("logrank", {"hr": 0.5}, ()),
        ("logrank", {"hr": 2.1}, ("extreme_hazard_ratio",)),
        ("logrank-accrual", {"ratio": 2}, ("unequal_logrank",)),
        ("case-control", {"controls_per_case": 5}, ("uneven_allocation",)),
        ("cohort", {"rr": 20, "p0": 0.01}, ("small_cells",)),
        ("one-proportion", {"p1": 0.97}, ("small_cells",)),
        ("prevalence", {"prevalence": 0.1, "precision": 0.09}, ("small_cells",)),
        ("diagnostic", {}, ()),
        ("diagnostic", {"sensitivity": 0.95}, ("interval_at_bound",)),
        ("cluster-means", {"difference": 3.6, "dropout": 0.1}, ()),
        ("cluster-means", {"difference": 3.6}, ("few_clusters",)),
    ],
)
def test_warnings_of_other_designs(design, changes, warnings):
    assert size(design, **changes).warnings == warnings


@pytest.mark.parametrize("design", DESIGNS)
def test_every_sensitivity_row_can_be_computed_on_its_own(design):
    rows = size(design, dropout=0.1).sensitivity
    assert len(rows) == 3
    assert all(row.size_json() == size(design, dropout=0.1, **{row.input: row.value}).size_json() for row in rows)
    assert rows[0].total > rows[1].total


def test_sensitivity_is_the_same_calculation_under_other_effects():
    rows = size("two-means", dropout=0.1).sensitivity
    assert [(row.effect, row.value) for row in rows] == [("weaker", 4), ("expected", 5), ("stronger", 6)]
    assert all(row.groups == size("two-means", dropout=0.1, difference=row.value).groups for row in rows)


@pytest.mark.parametrize(("p1", "values"), [(0.98, [0.884, 0.98, 0.99]), (0.02, [0.116, 0.02, 0.01])])
def test_sensitivity_stays_between_zero_and_one(p1, values):
    assert [row.value for row in size("two-proportions", p1=p1, p0=0.5).sensitivity] == values


def test_a_scenario_past_the_limit_is_left_out():
    assert [row.effect for row in size("two-means", difference=0.02).sensitivity] == ["expected", "stronger"]


def test_stored_json_gives_the_result_back():
    keys = set()
    for design in DESIGNS:
        result = size(design, dropout=0.25)
        assert Result.from_json(json.loads(json.dumps(result.to_json()))) == result
        keys |= set(result.to_json())
    assert keys == RESULT_KEYS | {"design", "inputs"}
