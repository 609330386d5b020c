from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cra_agent.engine import row_by_row
from tests.cra_agent.engine.studies import as_branching, as_requirement

ROWS = [{"x": x, "y": y} for x, y in product(["", "0", "2", "-1.5", "0,5", "UNK", "abc"], repeat=2)]
FIELDS = st.sampled_from(["[x]", "[y]"])
CONSTANTS = st.sampled_from(["0", "1", "2", "-2", "0.5"])


def numbers(depth):
    if depth == 0:
        return FIELDS
    inner = numbers(depth - 1)
    return st.one_of(
        FIELDS,
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner | CONSTANTS),
        st.builds("abs({})".format, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max", "mean"]), inner, inner | CONSTANTS),
        st.builds("if({}, {}, {})".format, comparisons(depth - 1), inner, CONSTANTS | st.just("''")),
    )


def comparisons(depth):
    return st.one_of(
        st.builds("{} {} {}".format, numbers(depth), st.sampled_from(["=", "<", "<=", ">", ">="]), CONSTANTS),
        st.builds("{} {} {}".format, numbers(depth), st.sampled_from(["<", ">="]), numbers(depth)),
        st.builds("{} {} ''".format, numbers(depth), st.sampled_from(["=", "<>"])),
    )


LOGIC = st.recursive(
    comparisons(2),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
        | st.builds("not({})".format, inner)
    ),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(LOGIC)
def test_polars_agrees_with_the_row_by_row_evaluator(logic):
    assert as_requirement(logic, ROWS) == [row_by_row.requirement(logic, row) for row in ROWS]
    assert as_branching(logic, ROWS) == [row_by_row.branching(logic, row) for row in ROWS]
