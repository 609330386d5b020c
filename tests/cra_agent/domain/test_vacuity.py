from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cra_agent.domain.vacuity import can_fire
from tests.cra_agent.engine.studies import design, field, rule, run

STUDY = design(field("x", "number"), field("y", "number"), missing_codes=("UNK",))
ROWS = [{"x": x, "y": y} for x, y in product(["", "UNK", "-1", "0", "0.5", "1", "1.5", "2", "3"], repeat=2)]
TESTS = st.builds(
    "{} {} {}".format,
    st.sampled_from(["[x]", "[x]", "[x]", "[y]"]),
    st.sampled_from(["=", "<>", "<", "<=", ">", ">="]),
    st.sampled_from(["0", "1", "'1'", "2", "[y]"]),
) | st.sampled_from(["[x] = ''", "[x] <> ''", "[y] <> ''", "1 < [x]", "[x] + [y] > 2"])
LOGIC = st.recursive(
    TESTS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
        | st.builds("not({})".format, inner)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("when", "require", "expected"),
    [
        ("", "[x] >= 18 or [x] <= 65", False),
        ("", "[x] >= 18 and [x] <= 65", True),
        ("", "[x] <> '1' or [x] <> '2'", False),
        ("", "[x] < 5 or [x] > 5", True),
        ("[x] = '1' and [x] = '2'", "[y] > 0", False),
        ("[x] > 60", "[x] > 18", False),
        ("[x] > 18", "[x] > 60", True),
        ("", "[x] <> '' or not([x] <> '')", False),
        ("", "true", False),
        ("", "[x] >", True),
    ],
)
def test_logic_that_no_value_could_fail_is_noticed(when, require, expected):
    assert can_fire(rule(require, "x", when)) is expected


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.just("") | LOGIC, LOGIC, st.booleans())
def test_a_rule_said_never_to_fire_never_does(when, require, data_quality):
    tried = rule(require, "x", when).model_copy(update={"data_quality": data_quality})
    assert can_fire(tried) or run(STUDY, ROWS, tried).failures == []
