"""Whether the endpoints answer the question, are fully defined, and fall within follow-up."""

from math import isclose

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.measures import name_key
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import durations_in
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, is_undecided
from protocol_agent.review.reading.endpoints import possible_types
from protocol_agent.review.reading.names import appears_in, is_same
from protocol_agent.review.reading.times import (
    ACCRUAL,
    FOLLOW_UP,
    Days,
    follow_up_length,
    period_of,
    time_points,
    time_points_in_name,
)
from protocol_agent.review.subject import Subject

_EVERY_ONE = pattern(r"<(?:each|both|all|every|endpoints|outcomes)>|各|两个|两项|所有|均(?![值数])|每[个项]")
_OVER_A_PERIOD = pattern(r"<(?:within|by|during|through(?:out)?|up to|until|over)>|内|期间|全程")
_MONTHS_IN = (1, 12, 7 / 30.44, 1 / 30.44)  # a month, a year, a week and a day
_NO_FOLLOW_UP = Text("The study has no follow-up.")


def _pico_outcome_is_primary(subject: Subject) -> Found:
    outcome, primaries = given(subject.field("pico.outcome")), study.primaries(subject)
    meant = study.endpoints_named(subject, outcome)
    if set(meant) & set(primaries) or any(appears_in(outcome.words, primary.words) for primary in primaries):
        return
    # "Blood pressure" may mean the primary "SBP", though only a secondary endpoint holds those words.
    if not any(is_same(outcome.words, endpoint.words) for endpoint in meant):
        raise UnreadError(outcome, study.NAME_EXACTLY)
    yield Flaw(
        "pico",
        Text("The outcome in PICO is listed as an endpoint, but not as a primary one."),
        Text("Make the outcome that the question is about the primary endpoint, or correct PICO."),
        outcome,
        subject.field("endpoints.primary"),
    )


def _question_has_an_endpoint(subject: Subject) -> Found:
    question = given(subject.field("scientific_question.content"))
    names = [subject.field("pico.outcome"), *study.primaries(subject), *study.other_endpoints(subject)]
    if not any(appears_in(question.words, name.words) for name in names):
        yield Gap(question, Text("Name the outcome in the question as PICO or the endpoints word it."))


def _primaries_have_an_analysis(subject: Subject) -> Found:
    primaries, analysis = study.primaries(subject), given(subject.answer("analysis"))
    fix = Text("Say by which method each primary endpoint is analysed.")
    is_for_all = len(primaries) == 1 or _EVERY_ONE.search(folded(analysis.words))
    if is_nothing(analysis.words) or is_undecided(analysis.words):
        problem = Text("The primary endpoint has no analysis.")
        yield Flaw("analysis", problem, fix, subject.field("endpoints.primary"), analysis)
    elif not is_for_all and not all(appears_in(analysis.words, primary.words) for primary in primaries):
        yield Gap(analysis, fix)


def _primaries_are_defined(subject: Subject) -> Found:
    for endpoint in study.primaries(subject):
        metric, kind, time = (subject.measure(endpoint, column) for column in ("metric", "type", "time_point"))
        has_time = time or any(durations_in(value.words) for value in (endpoint, metric))
        unsettled = [value for value in (metric, time) if is_undecided(value.words)]
        # Blank columns may only be waiting their turn, unless the rest of the row is done.
        if (
            metric
            and not has_time
            and kind.raw in ("continuous", "binary")
            and when.follows_participants(subject.facts)
        ):
            unsettled.append(time)
        if unsettled:
            yield Flaw(
                "open",
                Text("A primary endpoint's definition or time point is not settled."),
                Text("Fix what is measured, and when, before the study starts."),
                endpoint,
                *unsettled,
                about=endpoint.words,
            )
        else:
            known = ((metric, metric), (kind, kind or len(possible_types(endpoint.words)) == 1), (time, has_time))
            yield from (Gap(value) for value, is_known in known if not is_known)


def _primaries_are_listed_once(subject: Subject) -> Found:
    secondaries = {name_key(endpoint.words): endpoint for endpoint in subject.each("endpoints.secondary")}
    for primary in study.primaries(subject):
        if secondary := secondaries.get(name_key(primary.words)):
            problem = Text("A primary endpoint is also listed as secondary.")
            yield Flaw("twice", problem, Text("Keep it in one list."), primary, secondary, about=primary.words)


def _timed(subject: Subject) -> list[tuple[Value, Value, list[Days]]]:
    """Each endpoint, the value that gives its time points, and those time points."""
    study.kind(subject)
    if not when.follows_participants(subject.facts):
        raise ExemptError(_NO_FOLLOW_UP)
    timed = []
    for endpoint in (*study.primaries(subject), *study.other_endpoints(subject)):
        typed = subject.measure(endpoint, "time_point")
        points = time_points(typed.words) if typed else time_points_in_name(endpoint.words)
        timed.append((endpoint, typed or endpoint, points))
    return timed


def _is_time_to_event(subject: Subject, endpoint: Value) -> bool:
    typed = subject.measure(endpoint, "type")
    return typed.raw == "time_to_event" if typed else possible_types(endpoint.words)[:1] == ("time_to_event",)


def _within_follow_up(subject: Subject) -> Found:
    timed, primaries = _timed(subject), study.primaries(subject)
    months, words = subject.field("study_design.follow_up_months"), subject.field("endpoints.follow_up")
    end = Days.of_months(months.raw) if months else follow_up_length(words.words)
    if end is None:
        raise UnreadError(months)
    late = []
    for endpoint, source, points in timed:
        is_late = any(point.is_after(end) for point in points)
        if is_late and "accrual" in subject.inputs and _is_time_to_event(subject, endpoint):
            yield Gap(source)  # those enrolled early are followed for longer
        elif is_late:
            late.append(source)
        elif not points and endpoint in primaries and not _is_time_to_event(subject, endpoint):
            yield Gap(subject.measure(endpoint, "time_point"))
    if late:
        problem = Text("An endpoint is measured after follow-up has ended.")
        yield Flaw(
            "late", problem, Text("Lengthen follow-up, or measure the endpoint earlier."), *late, months or words
        )


def _at_a_visit(subject: Subject) -> Found:
    timed = _timed(subject)
    if when.retrospective(subject.facts):
        raise ExemptError(_NO_FOLLOW_UP)
    visits = given(subject.field("endpoints.visits"))
    if not all("day" in visit for visit in visits.raw):
        raise UnreadError(visits, Text("Give each visit its day."))
    windows = [(v["day"] - v.get("days_before", 0), v["day"] + v.get("days_after", 0)) for v in visits.raw]
    missed = []
    for endpoint, source, points in timed:
        # Whether an event has happened by some day can be learnt at any later visit.
        is_event = subject.measure(endpoint, "type").raw in ("time_to_event", "count") or (
            "time_to_event" in possible_types(endpoint.words) or _OVER_A_PERIOD.search(folded(source.words))
        )
        spans = [(0, max(last for _, last in windows))] if is_event else windows
        if any(not any(point.meets(*span) for span in spans) for point in points):
            missed.append(source)
    if missed:
        fix = Text("Add the visit, or move the time point to one that is scheduled.")
        yield Flaw("visit", Text("No visit falls at an endpoint's time point."), fix, *missed, visits)


def _periods_match(subject: Subject) -> Found:
    if "accrual" not in subject.inputs:
        raise ExemptError(_NO_FOLLOW_UP)
    words, periods = subject.field("endpoints.follow_up"), []
    for field, name, used in (("accrual_months", ACCRUAL, "accrual"), ("follow_up_months", FOLLOW_UP, "follow-up")):
        typed = subject.field(f"study_design.{field}")
        # Beside no accrual period, a length of follow-up may be the least or the most that anyone gets.
        months = typed.raw if typed else period_of(ACCRUAL, words.words) and period_of(name, words.words)
        if months is None:
            yield Gap(typed)
        else:
            periods.append((months, typed or words, subject.inputs[used]))
    # The method takes any one unit for its times.
    if not any(all(isclose(used.raw * unit, m, rel_tol=0.03) for m, _, used in periods) for unit in _MONTHS_IN):
        yield Flaw(
            "periods",
            Text("Recruitment and follow-up in the sample size are not those of the design, in any unit of time."),
            Text("Use the same periods in both, with one unit for all of the sample size's times."),
            *dict.fromkeys(value for _, *values in periods for value in values),
        )


CHECKS = (
    Check(
        14,
        "objective",
        Level.WARNING,
        Text("Question, endpoints and analysis line up"),
        (_pico_outcome_is_primary, _question_has_an_endpoint, _primaries_have_an_analysis),
    ),
    Check(
        15,
        "primary",
        Level.ERROR,
        Text("Each primary endpoint is fully defined"),
        (_primaries_are_defined, _primaries_are_listed_once),
    ),
    Check(
        16,
        "timing",
        Level.ERROR,
        Text("Time points, visits and follow-up agree"),
        (_within_follow_up, _at_a_visit, _periods_match),
    ),
)
