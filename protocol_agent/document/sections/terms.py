"""The names and short phrases that several sections share, in the words of each kind of study."""

import re

from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.pen import Pen
from protocol_agent.domain.fields import Data


def studied(pen: Pen) -> Text:
    """What PICO's I is called."""
    if pen.holds(when.interventional):
        return Text("Study intervention")
    if pen.holds(when.diagnostic):
        return Text("Index test")
    return Text("Exposure") if pen.holds(when.observational) else Text("Intervention or exposure")


def compared(pen: Pen) -> Text:
    """What PICO's C is called."""
    if pen.holds(when.diagnostic):
        return Text("Reference standard or comparison")
    # In Chinese, the usual word would be read as the controls.
    return Text("Reference level of exposure") if pen.holds(when.case_control) else Text("Comparison")


def ratio(pen: Pen) -> str:
    """With the arms that it refers to, where their order matters."""
    given, arms = pen.text("study_design.allocation_ratio"), pen.get("study_design.arms") or ()
    shares = re.split(r"\s*[:：∶]\s*", given.strip())
    if len(shares) == len(arms) and len(set(shares)) > 1 and all(map(str.isdecimal, shares)):
        return pen.say(Text("%(ratio)s (%(arms)s)", ratio=given, arms=" : ".join(arm["name"] for arm in arms)))
    return given


def joined(pen: Pen, parts: list[str]) -> str:
    return ("；" if pen.language == "zh-hans" else "; ").join(part for part in parts if part)


def follow_up(pen: Pen) -> str:
    """Empty where the board says that there is none."""
    words = pen.text("endpoints.follow_up") if pen.holds(when.has_follow_up) else ""
    months = pen.get("study_design.follow_up_months")
    return words or (pen.say(Text("Months of follow-up: %(months)s", months=f"{months:g}")) if months else "")


def visits(pen: Pen) -> list[Data]:
    """In order of time, if every visit has a day."""
    rows: list[Data] = pen.get("endpoints.visits") or []
    return sorted(rows, key=lambda visit: visit["day"]) if all("day" in visit for visit in rows) else rows


def day(pen: Pen, visit: Data) -> str:
    return pen.say(Text("Day %(day)s", day=f"{visit['day']:g}".replace("-", "−"))) if "day" in visit else ""


def window(pen: Pen, visit: Data) -> str:
    before, after = visit.get("days_before"), visit.get("days_after")
    if not before and not after:
        return ""
    sides = [f"{sign}{days:g}" for sign, days in (("−", before), ("+", after)) if days is not None]
    return pen.say(Text("(%(days)s d)", days=f"±{before:g}" if before == after else "/".join(sides)))
