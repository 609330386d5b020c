"""Expressions of one shape are worked out as one, and each must still get its own answer."""

from itertools import permutations, product

import pytest

from tests.cra_agent.engine.studies import design, field, found, rule, run

NAMES = "abc"
STUDY = design(*(field(name, "number") for name in NAMES), missing_codes=("UNK",))
ROWS = [dict(zip(NAMES, values, strict=True)) for values in product(["", "1", "2", "5", "UNK", "x"], repeat=3)]


@pytest.mark.parametrize(
    "shapes",
    [
        ["[{0}] > [{1}]", "[{0}] > 1", "[{0}] > 2", "[{0}] = ''"],
        ["[{0}] + [{1}] > [{0}] * 2", "[{0}] + [{1}] > [{1}] * 2", "[{0}] + [{1}] > [{2}] * 2"],
        ["if([{0}] > 1, [{1}], [{2}]) = 2", "round(max([{0}], [{1}]) / [{2}], 0) >= 2", "1 = 2"],
    ],
)
def test_rules_give_together_what_they_give_alone(shapes):
    logic = [shape.format(*names) for shape in shapes for names in permutations(NAMES)]
    rules = [rule(each, "a", id=f"R{number}") for number, each in enumerate(logic)]
    together = run(STUDY, ROWS, *rules)
    for each in rules:
        alone = run(STUDY, ROWS, each)
        failing = [finding for finding in found(alone) if finding[2] == each.id]
        assert failing
        assert [finding for finding in found(together) if finding[2] == each.id] == failing
        assert set(alone.unevaluated) <= set(together.unevaluated)
