import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from cra_agent.engine.functions import FUNCTIONS
from cra_agent.engine.outcomes import Outcome
from cra_agent.engine.plan import check_rule
from cra_agent.engine.reasons import BROKEN
from tests.cra_agent.engine.studies import FIELDS, as_branching, as_requirement, design, field, outcomes, rule, run


def letters(truths):
    return "".join({True: "T", False: "F", None: "?"}[truth] for truth in truths)


# Each letter is the answer when x is: 5, zero, blank, a missing-data code, unreadable.
@pytest.mark.parametrize(
    ("logic", "in_branching", "in_a_rule"),
    [
        ("[x] = 5", "TFFF?", "TF???"),
        ("[x] = 0", "FT?F?", "FT???"),
        ("[x] <> 5", "FTTT?", "FT???"),
        ("[x] < 5", "FT???", "FT???"),
        ("[x] <= 5", "TT???", "TT???"),
        ("[x] > 0", "TFF??", "TF???"),
        ("[x] >= 0", "TT???", "TT???"),
        ("4 < [x]", "TFF??", "TF???"),
        ("[x] = ''", "FFTFF", "FFTFF"),
        ('[x] != ""', "TTFTT", "TTFTT"),
        ("[x] = 'UNK'", "FFFTF", "FF?TF"),
        ("[x] > '10'", "?FF??", "FF???"),
        ("[x] + 1 = 6", "TFFF?", "TF???"),
        ("[x] - 1 = ''", "FFTT?", "FFT??"),
        ("[x] * 2 > 9", "TFFF?", "TF???"),
        ("10 / [x] = 2", "TFFF?", "T????"),
        ("([x])^(2) = 25", "TFFF?", "TF???"),
        ("[x] = '' or [x] > 1", "TFT??", "TFT??"),
        ("[x] <> '' AND [x] > 1", "TFF??", "TFF??"),
        ("not([x] > 1)", "FTT??", "FT???"),
        ("[x]", "TFFF?", "TF???"),
        ("isblankormissingcode([x])", "FFTTF", "FFTTF"),
        ("ismissingcode([x])", "FFFTF", "FFFTF"),
        ("hasmissingcode([x], 'NI, UNK')", "FFFTF", "FFFTF"),
        ("isnumber([x])", "TTFFF", "TT??F"),
        ("sum([x], 1) = 1", "FTTT?", "FT???"),
        ("max([x], 1) < 3", "FTTT?", "FT???"),
    ],
)
def test_operators(logic, in_branching, in_a_rule):
    rows = [{"x": x} for x in ("5", "0", "", "UNK", "abc")]
    assert letters(as_branching(logic, rows)) == in_branching
    assert letters(as_requirement(logic, rows)) == in_a_rule


# Each letter is the answer when c is: 1, 0, blank, a missing-data code, a code that was never offered.
@pytest.mark.parametrize(
    ("logic", "in_branching", "in_a_rule"),
    [
        ("[c] = '1'", "TFFFF", "TF???"),
        ("[c] = 1", "TFFFF", "TF???"),
        ("[c] = '0'", "FTFFF", "FT???"),
        ("[c] = 0", "FT?FF", "FT???"),
        ("[c] <> '1'", "FTTTT", "FT???"),
        ("[c] + 1 > 1", "TFFF?", "TF???"),
        ("[c] = '1' and [user-name] = 'a'", "?FFFF", None),
    ],
)
def test_choices(logic, in_branching, in_a_rule):
    rows = [{"c": c} for c in ("1", "0", "", "UNK", "7")]
    assert letters(as_branching(logic, rows)) == in_branching
    assert in_a_rule is None or letters(as_requirement(logic, rows)) == in_a_rule


@pytest.mark.parametrize(
    "logic",
    [
        "round([x], 1) = 31.3 and round(1.005, 2) = 1.01 and round(1250, -2) = 1300",
        "roundup(14.384, 1) = 14.4 and rounddown(14.384, 1) = 14.3 and rounddown(0.29 * 100) = 29",
        "0.1 + 0.2 = 0.3 and 2 + 3 * 4 = 14 and 2^-1 = .5 and -[x] < 0 and 1 / 0 = ''",
        "sum(1, 2) = 3 and mean(1, 2) = 1.5 and median(1, 9, 2) = 2 and stdev(1, 2, 3) = 1",
        "min([x], 3) = 3 and max([y], [y]) = '' and abs(-2) = 2 and sqrt(9) = 3 and sqrt(-1) = ''",
        "mod(7, 3) = 1 and log(100, 10) = 2 and log(exponential(2)) = 2 and isinteger(4)",
        "rounddown(datediff([d], '2018-03-01', 'y')) = 17 and age_at_date([d], '2018-03-01') = 18",
        "age_at_date([d], '2018-09-01', true) > 18.5 and age_at_date([d], '2018-02-28') = 17",
        "datediff([e], [d], 'h') = 36.5 and datediff([e], [d], 'm', true) = -2190",
        "datediff('02-03-2000', [d], 'd', 'dmy', 'true') = -1 and datediff('08:00', '09:30', 'h') = 1.5",
        "datediff('today', 'now', 'h') = 8.5 and [d] < 'today' and [d] < [e] and [d] = '2000-03-01'",
        "year([d]) = 2000 and month([d]) = 3 and day([e]) = 2 and dayoftheweek([d]) = 3",
        "contains([t], 'PAIN') and not_contain([t], '.') and starts_with([t], 'ch') and ends_with([t], 'in')",
        "find('pain', [t]) = 7 and find('z', [t]) = 0 and length([t]) = 10 and length(trim(' 头痛 ')) = 2",
        "left([t], 2) = 'Ch' and right([t], 4) = 'pain' and mid([t], 2, 3) = 'hes' and left([d], 4) = 2000",
        "upper([t]) = 'CHEST PAIN' and lower([t]) = 'chest pain' and replace_text([t], ' ', '-') = 'Chest-pain'",
        "concat([x] * 4, [y], 'g') = '125g' and concat_ws('/', 'a', [y], 'b') = 'a/b'",
        "if([x] > 30, 'high', 'low') = 'high' and if([x] > 40, 1, '') = '' and ([x] > 1) + 1 = 2",
        "# it's a comment (\n[t] <> '#1' // and another\n && [t] <> 'it\\'s' && [t] == “Chest pain”",
        "[record-name] = '0' and [instrument-name] = 'main' and [event-name] = 'event_1_arm_1'",
        pytest.param("if([x] = 0, 0, " * 60 + "1" + ")" * 60 + " = 1", id="deep"),
        pytest.param("round(" * 60 + "1.2" + ")" * 60 + " = 1", id="deep constant"),
        pytest.param(" + ".join(["[x]"] * 1000) + " = 31250", id="long"),
    ],
)
def test_functions(logic):
    row = {"x": "31,25", "t": "Chest pain", "d": "2000-03-01", "e": "2000-03-02 12:30"}
    assert as_requirement(logic, [row]) == [True]
    assert as_requirement(f"not({logic}\n)", [row]) == [False]


def test_a_difference_in_case_alone_is_in_doubt():
    assert letters(as_branching("[t] = 'yes'", [{"t": "yes"}, {"t": "Yes"}, {"t": "no"}])) == "T?F"


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("[c] = '1'", [Outcome.FAIL, Outcome.NOT_APPLICABLE, Outcome.UNKNOWN, Outcome.UNKNOWN]),
        ("[c] <> '1'", [Outcome.NOT_APPLICABLE, Outcome.FAIL, Outcome.FAIL, Outcome.UNKNOWN]),
    ],
)
def test_a_condition_that_cannot_be_decided_is_unknown(when, expected):
    rows = [{"c": c, "x": "1"} for c in ("1", "0", "", "UNK")]
    assert outcomes(design(*FIELDS, missing_codes=("UNK",)), rows, "R", "x", rule("[x] > 1", "x", when)) == expected


@pytest.mark.parametrize(
    ("logic", "says"),
    [
        ("[agee] > 1", "Did you mean “age”?"),
        ("[visit_arm_2][age] > 1", "Did you mean “visit_arm_1”?"),
        ("[box(3)] = 1", "has no option “3”"),
        ("[box] = 1", "as in [box(1)]"),
        ("[box___2] = 1", "Did you mean “box(2)”?"),
        ("rond([age]) > 1", "Did you mean “round”?"),
        ("abs(1, 2) > 1", "must be 1, not 2"),
        ("[age] > > 1", "at character 9"),
        ("([age] > 1", "ends too early"),
        ("1 < [age] < 5", "two ways"),
        ("[age] > 'old'", "used as a number"),
        ("datediff([age], 'today', 'Y') > 1", "unit of time"),
        pytest.param("(" * 500 + "1" + ")" * 500, "nested more than", id="too deep"),
        pytest.param("1+" * 20_000 + "1", "longer than", id="too long"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_with_the_cause(logic, says):
    box = field("box", codes="1 2", type="checkbox")
    study = design(field("age", "integer"), box, designations={"visit_arm_1": ("main",)})
    with pytest.raises(InputError) as refusal:
        check_rule(study, rule(logic, "age"))
    assert says in str(refusal.value)


ARGUMENTS = st.sampled_from(
    ["[x]", "[c]", "[t]", "[d]", "''", "'d'", "2", "-1e300", "'today'", "([x] > 1)", "([x] / 0)", "[event-name]"]
)


@pytest.mark.parametrize("name", [*FUNCTIONS, "=", "<", "^", "/"])
@settings(derandomize=True, max_examples=6, deadline=None)
@given(data=st.data())
def test_every_function_takes_any_kind_of_argument(name, data):
    if name in FUNCTIONS:
        fewest, most, _ = FUNCTIONS[name]
        logic = f"{name}({', '.join(data.draw(st.lists(ARGUMENTS, min_size=fewest, max_size=most or 3)))})"
    else:
        logic = f"{data.draw(ARGUMENTS)} {name} {data.draw(ARGUMENTS)}"
    study = design(*FIELDS, field("z", annotation=f"@CALCTEXT({logic})"), missing_codes=("UNK",))
    rows = [dict.fromkeys("xctdz", value) for value in ("1", "", "UNK", "2024-02-29", "头")]
    assert BROKEN not in [entry.reason for entry in run(study, rows, rule(logic, "x")).unevaluated]
