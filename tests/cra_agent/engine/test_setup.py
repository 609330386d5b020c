import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from cra_agent.engine.design import Choice, Design, Event, Field
from cra_agent.engine.guesses import guess_setup
from cra_agent.engine.setup import Setup, check_setup, parse_setup, setup_mistakes
from tests.cra_agent.engine.scheduled import LOGS, SETUP, STUDY, WEEK_4, WEEK_8


def visit(**keys):
    return {"visits": [{"event": WEEK_4, "date": "seen", "day": 28} | keys]}


def test_a_set_up_survives_being_stored():
    setup = parse_setup(SETUP)
    check_setup(STUDY, setup)
    assert Setup.model_validate_json(setup.model_dump_json()) == setup


@pytest.mark.parametrize(
    ("changes", "path", "words"),
    [
        ({"consent": "consent"}, "consent", "no such key"),
        ({"consent_date": "consnt"}, "consent_date", "Did you mean “consent”"),
        ({"consent_date": "weight"}, "consent_date", "does not hold a date"),
        ({"consent_date": ["consent"]}, "consent_date", "one name"),
        ({"enrolled": "randomised"}, "enrolled", "keys and values"),
        ({"enrolled": {"codes": "1"}}, "enrolled.field", "missing or empty"),
        ({"enrolled": {"field": "randomised", "codes": "Yes"}}, "enrolled", "Its codes are: 0, 1"),
        ({"anchor_day": 2}, "anchor_day", "at most 1"),
        ({"grace_days": "a week"}, "grace_days", "whole number"),
        ({"enrolment_date": ""}, "anchor_date", "a date to count from"),
        ({"anchor_events": [WEEK_4]}, "anchor_events", "not used at the event"),
        ({"always_due": "exits"}, "always_due", "no form “exits”"),
        ({"adverse_events": {"onset": "sex"}}, "adverse_events.onset", "does not hold a date"),
        ({"visits": "weekly"}, "visits", "a list"),
        (visit(label="a\0b"), "visits.0.label", "null or broken character"),
        (visit(before=-3), "visits.0.before", "at least 0"),
        (visit(date=""), "visits.0.date", "missing or empty"),
        (visit(event=""), "visits.0.event", "missing or empty"),
        (visit(event="w5_arm_1"), "visits.0.event", "no event"),
        (visit(event=LOGS), "visits.0.date", "not used at the event"),
        (visit(event=WEEK_8, forms=["labs", "visit"]), "visits.0.forms", "not used at the event"),
        (visit(day=0) | {"anchor_day": 1}, "visits.0.day", "no day 0"),
        ({"visits": visit()["visits"] * 2}, "visits.1.event", "listed twice"),
    ],
)
def test_a_mistake_is_refused_at_its_path(changes, path, words):
    with pytest.raises(InputError, match=words) as refusal:
        check_setup(STUDY, parse_setup(SETUP | changes))
    assert refusal.value.field == path


def dictionary(forms, **more):
    """Each field is "name|label", then "|date" or its choices."""

    def described(form, line):
        name, label, *kind = line.split("|")
        if kind in ([], ["date"]):
            return Field(name=name, form=form, type="text", label=label, validation="date_ymd" * len(kind))
        choices = tuple(Choice(code=str(code), label=words) for code, words in enumerate(kind, start=1))
        return Field(name=name, form=form, type="radio", label=label, choices=choices)

    return Design(fields=tuple(described(form, line) for form, lines in forms.items() for line in lines), **more)


ENGLISH = {
    "f1": [
        *("id|Number", "a|Date of re-consent|date", "consent|Date informed consent was signed|date"),
        *("born|Date of birth|date", "b|Enrolled in another trial?|Yes|No", "ok|Is the subject eligible?|Yes|No"),
    ],
    "f2": ["in|Was the subject randomized?|Yes|No", "on|Date of randomization|date"],
    "f3": ["c|Date of next visit|date", "done|Was the visit performed?|Yes|No", "seen|Visit date|date"],
    "f4": [
        *("d|AE number", "term|Adverse event term", "from|Start date|date", "to|End date|date"),
        *("grade|Severity|Mild|Severe", "sae|Is the event serious?|No|Yes", "link|Relationship to drug|None|Likely"),
        *("out|Outcome|Recovered|Fatal", "knew|Date site became aware|date", "told|Date reported to sponsor|date"),
    ],
    "f5": [
        *("e|Date study drug was discontinued|date", "status|Final status|Completed|Withdrew|Lost to follow-up"),
        *("left|End of study date|date", "why|Reason for withdrawal"),
    ],
}
CHINESE = {
    "f1": [
        *("id|编号", "a|再次知情同意日期|date", "consent|签署知情同意书日期|date", "born|出生日期|date"),
        *("b|是否曾入组其他试验|是|否", "ok|是否符合入排标准|是|否"),
    ],
    "f2": ["in|是否随机入组|是|否", "on|随机日期|date"],
    "f3": ["c|下次访视日期|date", "done|是否进行本次访视|是|否", "seen|访视日期|date"],
    "f4": [
        *("d|AE编号", "term|不良事件名称", "from|开始日期|date", "to|结束日期|date", "grade|严重程度|轻度|重度"),
        *("sae|是否为严重不良事件|否|是", "link|与研究药物的关系|无关|有关", "out|转归|痊愈|死亡"),
        *("knew|研究者获知日期|date", "told|上报日期|date"),
    ],
    "f5": ["e|中止用药日期|date", "status|最终状态|完成|退出|失访", "left|研究结束日期|date", "why|退出原因"],
}
EVENTS = {"e1": ("f1", "f3"), "e2": ("f2", "f3"), "e3": ("f3",), "e4": ("f3",), "e5": ("f3",), "e6": ("f4", "f5")}


@pytest.mark.parametrize(
    ("forms", "log", "labels"),
    [
        (
            ENGLISH,
            "Adverse events",
            ("Screening", "Baseline", "Visit 3 Week 4 (±3 days)", "6 months", "Unscheduled", "End"),
        ),
        (CHINESE, "不良事件", ("筛选期", "基线", "访视3 第4周（±3天）", "6个月", "计划外访视", "结束")),
    ],
)
def test_guesses_from_labels(forms, log, labels):
    events = [
        Event(name=name, label=label, day_offset=n) for n, (name, label) in enumerate(zip(EVENTS, labels, strict=True))
    ]
    guessed = guess_setup(dictionary(forms, events=events, designations=EVENTS, form_labels={"f4": log}))
    assert guessed == parse_setup(
        {
            **{"consent_date": "consent", "birth_date": "born", "enrolment_date": "on", "anchor_date": "on"},
            **{"withdrawal_date": "left", "withdrawal_reason": "why", "anchor_events": ["e2"]},
            "enrolled": {"field": "in", "codes": [1]},
            "screen_failure": {"field": "ok", "codes": [2]},
            "withdrawn": {"field": "status", "codes": [2, 3]},
            "visit_not_done": {"field": "done", "codes": [2]},
            "adverse_events": {"term": "term", "onset": "from", "end": "to", "severity": "grade", "causality": "link"}
            | {"serious": {"field": "sae", "codes": [2]}, "outcome": "out", "aware_at": "knew", "reported_at": "told"},
            "visits": [
                {"event": "e1", "date": "seen", "screening": True},
                {"event": "e2", "date": "seen", "day": 0},
                {"event": "e3", "date": "seen", "day": 28, "before": 3, "after": 3},
                {"event": "e4", "date": "seen", "day": 183},
            ],
        }
    )


def test_visits_are_guessed_from_date_fields_where_there_are_no_events():
    lines = [
        "id|No.",
        "on|Date of enrolment|date",
        "b|第12周随访日期|date",
        "a|Day 7 visit date|date",
        "c|Day 9 X-ray|date",
    ]
    assert [(each.date, each.day) for each in guess_setup(dictionary({"f": lines})).visits] == [("a", 7), ("b", 84)]


LINES = st.lists(st.sampled_from([line for forms in (ENGLISH, CHINESE) for lines in forms.values() for line in lines]))
LABELS = st.sampled_from(["", "Screening", "Baseline", "Day 1", "Day 0", "Week 999", "999 years", "第4周"])
OFFSETS = st.none() | st.floats(-1e6, 1e6)


@settings(derandomize=True, max_examples=60, deadline=None, phases=[Phase.generate])
@given(st.lists(LINES, min_size=3, max_size=3), st.lists(st.tuples(LABELS, OFFSETS, st.sets(st.sampled_from("abc")))))
def test_a_guess_always_fits_the_dictionary(contents, planned):
    forms = {
        form: [f"{form}{n}{line}" for n, line in enumerate(lines)] for form, lines in zip("abc", contents, strict=True)
    }
    events = [Event(name=f"e{n}", label=label, day_offset=day, arm=n % 2) for n, (label, day, _) in enumerate(planned)]
    designations = {f"e{n}": tuple(sorted(used)) for n, (*_, used) in enumerate(planned)}
    study = dictionary({"first": ["id|Number"]} | forms, events=events, designations=designations)
    assert setup_mistakes(study, guess_setup(study)) == {}
