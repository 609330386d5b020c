"""A first visit schedule, from the project's events or from date fields that name a study day."""

import re
from itertools import pairwise
from typing import Any

from cra_agent.engine.design import Design, Event, Field
from cra_agent.engine.due import log_forms
from cra_agent.engine.setup import MOST_DAYS, MOST_VISITS, Setup
from cra_agent.engine.vocabulary import Words, is_date, plain, says

_VISIT = r"visit|\bvis\b|\bsvstd|follow ?up|访视|随访|就诊"
_NOT_A_VISIT = (
    r"birth|\bdob\b|next|previous|last|planned|scheduled|onset|diagnos|start|stop"
    r"|出生|下次|上次|计划|发病|诊断|开始|结束"
)
_VISIT_DATE = Words((_VISIT, r"assess|exam|评估|检查", r"^date$|^日期$|collect|sampl|采样|采血"), _NOT_A_VISIT)
_SCREENING = r"screen|筛选|筛查"
_BASELINE = r"baseline|randomi[sz]|基线|随机"
_UNSCHEDULED = r"unsched|unplanned|early term|as needed|\blogs?\b|计划外|提前|非计划"
_UNITS = {r"days?|d|天|日": 1.0, r"weeks?|wks?|w|周": 7.0, r"months?|mos?|m|个?月": 365.25 / 12, r"years?|年": 365.25}


def _named_day(*texts: str) -> int | None:
    """Of "Week 4", "4 weeks" or "第4周"."""
    for text in map(plain, texts):
        for number_first in (False, True):
            for unit, days in _UNITS.items():
                pattern = (
                    rf"(?<![\d±.])(\d{{1,3}}) ?(?:{unit})(?![a-z])" if number_first else rf"\b(?:{unit}) ?(\d{{1,3}})\b"
                )
                if (found := re.search(pattern, text, re.ASCII)) and (day := round(int(found[1]) * days)) <= MOST_DAYS:
                    return day
    return None


def guess_schedule(design: Design, known: Setup) -> dict[str, Any]:
    logs = log_forms(design, known)
    dates = [field for field in design.fields[1:] if is_date(field) and field.form not in logs]
    if len(design.designations or ()) > 1:
        guessed = _from_events(design, known, dates)
    else:
        guessed = {"visits": [] if len(design.events) > 1 else _from_fields(dates)}
    visits = guessed["visits"][:MOST_VISITS]
    if not (guessed.get("anchor_date") or known.enrolment_date):
        visits = [visit | {"day": None} for visit in visits]
    return guessed | {"visits": visits}


def _from_fields(dates: list[Field]) -> list[dict[str, Any]]:
    named = ((field, _named_day(field.label, field.name, field.form)) for field in dates if _VISIT_DATE.find([field]))
    firsts = {
        day: field for field, day in reversed(list(named)) if day and says(_VISIT, field.label, field.name, field.form)
    }
    return [{"date": firsts[day].name, "day": day} for day in sorted(firsts)]


def _from_events(design: Design, known: Setup, dates: list[Field]) -> dict[str, Any]:
    designations, repeats = design.designations or {}, design.known_repeats
    listed = design.events or [Event(name=name, arm=_arm_of(name)) for name in designations]

    def date_at(event: Event) -> str:
        forms = [form for form in designations.get(event.name, ()) if (event.name, form) not in repeats]
        own = [field for field in dates if field.form in forms]
        entry = [field.name for field in own if field.name in (known.enrolment_date, known.consent_date)]
        others = [field.name for field in own if not says(_NOT_A_VISIT, field.label, field.name)]
        return _VISIT_DATE.name_in(own) or next(iter(entry + others), "")

    def holds_enrolment(event: Event) -> bool:
        return bool(known.enrolment_date) and design.by_name[known.enrolment_date].form in designations[event.name]

    planned = [each for each in listed if (each.name, "") not in repeats and not says(_UNSCHEDULED, *_names(each))]
    dated = {event.name: date for event in planned if (date := date_at(event))}
    visits, anchors = [], {}
    for arm in ([event for event in listed if event.arm == number] for number in sorted({each.arm for each in listed})):
        if not (events := [event for event in arm if event.name in dated]):
            continue
        after_screening = [event for event in events if not says(_SCREENING, *_names(event))]
        baselines = (event for event in events if says(_BASELINE, *_names(event)))
        origin = next(baselines, None) or next(filter(holds_enrolment, events), None) or (after_screening or events)[0]
        anchors[origin.name] = known.enrolment_date if holds_enrolment(origin) else dated[origin.name]
        for number, event in enumerate(events):
            screening = number < events.index(origin) or event not in after_screening
            timing = {} if screening else _timing(event, origin, _offsets_are_days(arm))
            visits.append({"event": event.name, "date": dated[event.name], "screening": screening} | timing)
    anchor = next(iter(anchors.values()), "")
    return {"visits": visits, "anchor_date": anchor, "anchor_events": [e for e in anchors if anchors[e] == anchor]}


def _arm_of(event: str) -> int:
    found = re.search(r"_arm_(\d{1,3})[a-z]*$", event)
    return int(found[1]) if found else 1


def _names(event: Event) -> tuple[str, str]:
    return event.label, event.name.rpartition("_arm_")[0]


def _offsets_are_days(arm: list[Event]) -> bool:
    """Unless REDCap's scheduling is on, it numbers the events 1, 2, 3 in the same column."""
    offsets = [event.day_offset for event in arm if event.day_offset is not None]
    return len(offsets) == len(arm) and any(later - earlier > 1 for earlier, later in pairwise(offsets))


def _timing(event: Event, origin: Event, by_offset: bool) -> dict[str, int | None]:
    def days(amount: float | None) -> int:
        return round(min(abs(amount or 0), MOST_DAYS))

    if event == origin:
        return {"day": 0}
    if by_offset:
        day = days((event.day_offset or 0) - (origin.day_offset or 0))
        return {"day": day, "before": days(event.offset_min), "after": days(event.offset_max)}
    named = _named_day(*_names(event))
    margin = re.search(r"(?:±|\+/-) ?(\d{1,3})(?! ?(?:w|周|\d))", event.label)
    either_side = int(margin[1]) if margin else 0
    return {"day": named and named - (_named_day(*_names(origin)) == 1), "before": either_side, "after": either_side}
