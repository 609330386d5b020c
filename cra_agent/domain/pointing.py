"""Checks logic as it is typed, and points at the place of its first mistake."""

import re
from typing import NamedTuple

from core.text import Text
from cra_agent.engine.design import Coverage, Design, Field
from cra_agent.engine.logic import Compiler
from cra_agent.engine.syntax import parse, references
from cra_agent.engine.values import Mode


class Reading(NamedTuple):
    """With a mistake that has a place, `before + marked + after` is the logic. Without a mistake, `fields` it reads."""

    mistake: Text | None = None
    before: str = ""
    marked: str = ""
    after: str = ""
    fields: tuple[Field, ...] = ()


def read_logic(logic: str, design: Design, field: str = "", *, is_condition: bool = False) -> Reading:
    """As on the form of `field`. `is_condition` says that it is a rule's `when`."""
    compiler = Compiler(design.changed(coverage=Coverage(unlisted_options=design.coverage.unlisted_options)))
    known = compiler.names.fields
    mode = Mode.WHEN if is_condition else Mode.REQUIRE
    compiled = compiler.condition(logic, known.get(field, design.record_id).form, mode)
    for mistake in compiled.faults or compiled.problems:
        if (place := _place(logic, mistake)) is None:
            return Reading(mistake)
        start, end = place
        return Reading(mistake, logic[:start], logic[start:end], logic[end:])
    return Reading(fields=tuple(dict.fromkeys(known[each.field] for each in references(parse(logic)))))


def _place(logic: str, mistake: Text) -> tuple[int, int] | None:
    values = mistake.values
    if isinstance(cause := values.get("reason"), Text):  # the rest is a suggestion, which is not in the logic
        return _place(logic, cause)
    if isinstance(position := values.get("position"), int):
        word = re.match(r"\w+|.?", logic[position - 1 :], re.DOTALL)
        return position - 1, position - 1 + (word.end() if word else 0)
    name, code = (re.escape(str(values.get(key, ""))) for key in ("name", "code"))
    patterns = [rf"\b{name}\b.*?(?<![\w.])({code})(?![\w.])"] if code else []
    patterns += [rf"\[\s*({name})(?![\w-])", rf"\b({name})\s*\(", rf"\b({name})\b"] if name else []
    found = (re.search(pattern, logic, re.IGNORECASE | re.DOTALL) for pattern in patterns)
    return next((each.span(1) for each in found if each), None)
