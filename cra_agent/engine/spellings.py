"""Finds comparisons with a code or a name that the project does not have, which could never be equal."""

import textwrap
from collections.abc import Collection

from core.text import Text
from cra_agent.engine.comparisons import codes_like
from cra_agent.engine.layout import CLASSIC_EVENT, SITE_VARIABLE, UNIQUE_NAME
from cra_agent.engine.names import RELATIVE_EVENTS, Names, not_found
from cra_agent.engine.syntax import Constant, Node, Reference, SmartVariable, ungrouped
from cra_agent.engine.values import constant_text


def misspelling(names: Names, operands: tuple[Node, ...], *, zero_may_be_blank: bool) -> Text | None:
    match sorted(map(ungrouped, operands), key=lambda node: isinstance(node, Constant)):
        case [SmartVariable(variable), Constant(str(name))] if name:
            return _of_name(names, variable, name)
        case [Reference(field), Constant(code)] if code != "" and not (zero_may_be_blank and code == 0):
            return _of_code(names, field, constant_text(code))
    return None


def _of_code(names: Names, field: str, code: str) -> Text | None:
    column = next(iter(names.columns_of.get(field, {}).values()), None)
    if column is None:
        return None
    format = names.columns[column].format
    if not format.codes or code in format.codes or code in format.missing_codes or codes_like(code, format.codes):
        return None
    if format.is_checkbox:
        return Text("An option of “%(name)s” is 0 or 1, but is compared with “%(code)s”.", name=field, code=code)
    return Text(
        "“%(name)s” is compared with “%(code)s”, which is neither one of its codes (%(codes)s) nor a declared "
        "missing-data code.",
        name=field,
        code=code,
        codes=textwrap.shorten(", ".join(choice.code for choice in names.fields[field].choices), 80, placeholder=" …"),
    )


def _of_name(names: Names, variable: str, name: str) -> Text | None:
    design = names.design
    labels = [event.label for event in design.events]
    if variable in ("event-name", *RELATIVE_EVENTS):
        if names.events:
            return _unless_among(names.events, name, Text("The project has no event “%(name)s”.", name=name))
        if design.coverage.events is not None:
            reason = Text("The event “%(name)s” is not in the export, and no list of events was given.", name=name)
            return _unless_among(design.coverage.events or [CLASSIC_EVENT.name], name, reason)
    elif variable.endswith("event-label") and labels and all(labels):
        return _unless_among(labels, name, Text("The project has no event “%(name)s”.", name=name))
    elif variable == "instrument-name":
        return _unless_among(design.forms, name, Text("The data dictionary has no form “%(name)s”.", name=name))
    elif variable == SITE_VARIABLE and not UNIQUE_NAME.fullmatch(name):
        return Text("“%(name)s” is not a group's unique name, which has only a–z, digits and underscores.", name=name)
    return None


def _unless_among(known: Collection[str], name: str, reason: Text) -> Text | None:
    return None if name in known else not_found(reason, name, known).reason
