import pytest

from cra_agent.engine.outcomes import Outcome
from tests.cra_agent.engine.studies import design, field, found, outcomes, run

PASS, FAIL, UNKNOWN, NOT_APPLICABLE = Outcome.PASS, Outcome.FAIL, Outcome.UNKNOWN, Outcome.NOT_APPLICABLE
GATE = field("gate", codes="0 1")


@pytest.mark.parametrize(
    ("validation", "good", "bad"),
    [
        ("integer", ["0", "-3", "+4", "007"], ["1.5", "1e3", "x"]),
        ("number", [".34", "1,54", "-2", "1e3"], ["nan", "inf", "1.2.3", "<5"]),
        ("number_1dp_comma_decimal", ["1,5", "2"], ["1,55"]),
        ("date_dmy", ["2024-02-29"], ["2023-02-29", "24-01-05", "2024-03", "2024-01-05 10:00"]),
        ("datetime_ymd", ["2024-01-05 09:30", "2024-01-05 9:30"], ["2024-01-05", "2024-01-05 25:00"]),
        ("datetime_seconds_mdy", ["2024-01-05 09:30:15"], ["2024-13-05 09:30:15"]),
        ("time", ["00:00", "9:05"], ["24:00", "9"]),
        ("time_mm_ss", ["59:59"], ["60:00"]),
        ("email", ["a.b@example.org"], ["a@b", "a b@example.org"]),
        ("phone", ["(415) 555-1212"], ["12345"]),
        ("zipcode", ["01234", "01234-5678"], ["1234"]),
        ("a_type_of_the_site", ["anything"], []),
    ],
)
def test_validations(validation, good, bad):
    evaluation = run(design(field("v", validation)), [{"v": value} for value in good + bad])
    assert [(failure.target.check, failure.value) for failure in evaluation.failures] == [("type", v) for v in bad]


@pytest.mark.parametrize(
    ("limits", "inside", "outside"),
    [
        ({"validation": "number", "minimum": "0,5", "maximum": "2"}, ["0.5", "2"], ["0", "2.01"]),
        ({"type": "slider"}, ["0", "100"], ["101"]),
        ({"validation": "date_ymd", "maximum": "today"}, ["2026-01-31"], ["2026-02-01"]),
        ({"validation": "datetime_ymd", "maximum": "today"}, ["2026-01-31 23:00"], ["2026-02-01 00:00"]),
        ({"validation": "datetime_ymd", "maximum": "now"}, ["2026-01-31 08:30"], ["2026-01-31 08:31"]),
        ({"validation": "time", "minimum": "08:00"}, ["10:00"], ["7:59"]),
        ({"validation": "integer", "minimum": "[other]"}, ["5"], ["4"]),
    ],
)
def test_limits(limits, inside, outside):
    rows = [{"v": value, "other": "5"} for value in inside + outside]
    expected = [PASS] * len(inside) + [FAIL] * len(outside)
    assert outcomes(design(field("v", **limits), field("other", "integer")), rows, "range", "v") == expected


def test_a_minimum_of_today_cannot_condemn_a_past_date():
    project, rows = design(field("v", "date_ymd", minimum="today")), [{"v": "2026-02-01"}, {"v": "2025-06-01"}]
    assert outcomes(project, rows, "range", "v") == [PASS, UNKNOWN]
    assert [(entry.check, entry.rows) for entry in run(project, rows).unevaluated] == [("range", 1)]


def test_only_a_real_correction_answers_a_range_finding():
    study = design(GATE, field("v", "integer", maximum="9", branching="[gate] = '1'"), missing_codes=("99",))
    rows = [{"gate": "1", "v": value} for value in ("10", "9", "", "99", "ten")] + [{"gate": "0"}]
    assert outcomes(study, rows, "range", "v") == [FAIL, PASS, UNKNOWN, NOT_APPLICABLE, UNKNOWN, NOT_APPLICABLE]
    assert found(run(study, rows)) == [("0", "v", "range"), ("4", "v", "type")]
    assert run(study, rows).unevaluated == []


def test_hidden_values():
    study = design(GATE, field("v", branching="[gate] = '1'"), missing_codes=("UNK",))
    rows = [{"gate": "0", "v": value} for value in ("a", "", "UNK")]
    assert outcomes(study, rows, "hidden", "v") == [FAIL, PASS, NOT_APPLICABLE]


@pytest.mark.parametrize("check", ["required", "type", "range", "hidden"])
def test_a_column_that_was_not_exported_is_not_blank(check):
    study = design(GATE, field("v", "integer", maximum="9", required=True, branching="[gate] = '1'"))
    rows = [{"gate": "0" if check == "hidden" else "1"}]
    assert outcomes(study, rows, check, "v") == [UNKNOWN]
    assert ("v", check, 1) in [(entry.field, entry.check, entry.rows) for entry in run(study, rows).unevaluated]


def test_checkboxes():
    study = design(GATE, field("box", codes="1 -2", type="checkbox", required=True), missing_codes=("UNK",))
    empty = {"gate": "1", "box___1": "0", "box____2": "0", "box___unk": "0"}
    rows = [empty, empty | {"box____2": "1"}, empty | {"box___unk": "1"}, empty | {"gate": ""}]
    assert outcomes(study, rows, "required", "box") == [FAIL, PASS, PASS, NOT_APPLICABLE]
    partly = [{"gate": "1", "box___1": "0"}, {"gate": "1", "box___1": "1"}]
    assert outcomes(study, partly, "required", "box") == [UNKNOWN, PASS]


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("@HIDDEN", []),
        ("@HIDDEN-SURVEY", []),
        ("@HIDDEN-PDF", ["0", "1"]),
        ("@DEFAULT='@HIDDEN'", ["0", "1"]),
        ("@IF([gate] = '1', @READONLY @HIDDEN, '')", ["0"]),
    ],
)
def test_action_tags_excuse_a_required_field(annotation, expected):
    study = design(GATE, field("v", required=True, annotation=annotation))
    assert [subject for subject, *_ in found(run(study, [{"gate": "0", "v": ""}, {"gate": "1"}]))] == expected


def test_nomissing_makes_a_code_ordinary_data():
    study = design(field("v", "integer", maximum="9", annotation="@NOMISSING"), missing_codes=("99",))
    assert found(run(study, [{"v": "99"}])) == [("0", "v", "range")]


def test_an_embedded_field_is_hidden_with_its_host():
    host = field("host", type="descriptive", label="Dose: {v}", branching="[gate] = '1'")
    rows = [{"gate": "0"}, {"gate": "1"}, {"gate": "0", "v": "a"}]
    assert found(run(design(GATE, host, field("v", required=True)), rows)) == [
        ("1", "v", "required"),
        ("2", "v", "hidden"),
    ]


@pytest.mark.parametrize(
    ("calculated", "source", "right", "wrong"),
    [
        ({"type": "calc", "calculation": "round([v], 1)"}, "31.25", ["31.3", "31.2"], ["31.4", "", "x"]),
        ({"type": "calc", "calculation": "[v] / 3"}, "1", ["0.33333333333333"], ["0.33"]),
        ({"type": "calc", "calculation": "sum([v])"}, "", ["", "0"], ["4"]),
        ({"annotation": "@CALCTEXT(if([v] > 1, 'a, (b', ''))"}, "2", ["a, (b"], ["a", ""]),
        (
            {"annotation": "@CALCDATE([v], 1, 'M')", "validation": "date_ymd"},
            "2024-01-01",
            ["2024-01-31"],
            ["2024-02-02"],
        ),
    ],
)
def test_calculations(calculated, source, right, wrong):
    rows = [{"gate": "1", "v": source, "z": value} for value in right + wrong]
    expected = [PASS] * len(right) + [FAIL] * len(wrong)
    assert outcomes(design(GATE, field("v"), field("z", **calculated)), rows, "calculation", "z") == expected


def test_an_unreadable_input_is_one_finding():
    study = design(field("v", "number"), field("z", type="calc", calculation="[v] * 2"))
    assert found(run(study, [{"v": "7O", "z": "140"}])) == [("0", "v", "type")]


def test_messages_never_quote_an_identifier():
    born = field("born", "date_ymd", maximum="today", identifier=True)
    study = design(born, field("z", type="calc", calculation="year([born])"))
    failures = run(study, [{"born": "2931-05-06", "z": "1931"}]).failures
    assert len(failures) == 2
    assert not any("931" in str(failure.message) for failure in failures)
