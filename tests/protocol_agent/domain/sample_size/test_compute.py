import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special

from core.errors import InputError
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.result import Result

USUAL = {"two-means": {"difference": 5, "sd": 10}, "two-proportions": {"p1": 0.85, "p0": 0.7}}


def size(design, **changes):
    return compute(design, {**USUAL[design], **changes})


def refusal(design, **changes):
    with pytest.raises(InputError) as caught:
        size(design, **changes)
    return caught.value


def test_every_reference_case_matches_r(test_data):
    cases = json.loads((test_data / "sample-size/cases.json").read_text(encoding="utf-8"))
    ours = [case for case in cases if case["design"] in DESIGNS]
    assert {case["design"] for case in ours} == set(DESIGNS)
    for case in ours:
        result = compute(case["design"], case["inputs"]).to_json()
        assert {key: result[key] for key in case["expect"]} == case["expect"], case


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
    ],
)
def test_a_refusal_names_the_input(design, name, values):
    for value in values:
        error = refusal(design, **{name: value})
        assert error.field == name, value
        assert name in str(error)
        assert name in error.reason.render("zh-hans")


@pytest.mark.parametrize(("name", "typed", "meant"), [("p1", 80, "0.8"), ("power", "90%", "0.9"), ("alpha", 5, "0.05")])
def test_a_percentage_gets_a_suggestion_and_is_not_converted(name, typed, meant):
    assert str(refusal("two-proportions", **{name: typed})).endswith(f"enter {meant}.")


@pytest.mark.parametrize("design", ["crossover", "paired-proportions", ["two-means"]])
def test_a_design_with_no_method_is_refused_without_a_look_alike(design):
    with pytest.raises(InputError, match="has no method") as caught:
        compute(design, USUAL["two-means"])
    assert caught.value.field == "design"
    assert not any(name in str(caught.value).replace(str(design), "") for name in DESIGNS)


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
    result = size("two-proportions", correction="Fleiss", power=0.7, dropout=0.1)
    assert Result.from_json(json.loads(json.dumps(result.to_json()))) == result


def power_by_integration(effect, per_group, tail):
    """Averages the normal's power over the sample SD, without SciPy's noncentral t."""
    df = 2 * per_group - 2
    shift, critical = effect * math.sqrt(per_group / 2), -special.stdtrit(df, tail)
    return integrate.quad(
        lambda z: (
            special.ndtr(shift - critical * math.sqrt(special.chdtri(df, special.ndtr(z)) / df))
            * math.exp(-z * z / 2)
            / math.sqrt(2 * math.pi)
        ),
        -8,
        8,
    )[0]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(-2, 1.7), st.floats(-8, -0.5), st.floats(0.5, 0.9999))
def test_the_size_is_the_smallest_with_enough_power(log_effect, log_alpha, power):
    effect, alpha = 10**log_effect, 10**log_alpha
    per_group = compute("two-means", {"difference": effect, "sd": 1, "alpha": alpha, "power": power}).groups[0]
    assert power_by_integration(effect, per_group, alpha / 2) > power - 1e-8
    assert per_group == 2 or power_by_integration(effect, per_group - 1, alpha / 2) < power + 1e-8


def between(low, high):
    return st.floats(low, high, exclude_min=True, exclude_max=True)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.one_of(
        st.tuples(st.just("two-means"), st.fixed_dictionaries({"difference": st.floats(), "sd": between(0, math.inf)})),
        st.tuples(st.just("two-proportions"), st.fixed_dictionaries({"p1": between(0, 1), "p0": between(0, 1)})),
    ),
    st.fixed_dictionaries(
        {},
        optional={
            "alpha": between(0, 0.5),
            "power": between(0.5, 1),
            "ratio": between(0, math.inf),
            "dropout": between(0, 1),
        },
    ),
)
def test_any_numbers_give_a_size_within_the_limits_or_a_refusal(design_and_effect, others):
    design, effect = design_and_effect
    try:
        outcome = compute(design, effect | others)
    except InputError as error:
        outcome = error.field
    if isinstance(outcome, Result):
        assert min(outcome.groups_before_dropout) >= 2
        assert outcome.total_before_dropout <= outcome.total <= 10_000_000
        json.dumps(outcome.to_json(), allow_nan=False)
    else:
        assert outcome in [item.name for item in DESIGNS[design].inputs]
