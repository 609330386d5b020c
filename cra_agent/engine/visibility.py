"""Where a field is on the screen: its branching logic, the field that it is embedded in, and its action tags."""

import re
from collections.abc import Iterable

from core.text import Text
from cra_agent.engine.design import Design, Field
from cra_agent.engine.logic import Compiler, Logic
from cra_agent.engine.reasons import Reasons, explain
from cra_agent.engine.rowsets import RowSet
from cra_agent.engine.syntax import is_empty, is_lost
from cra_agent.engine.table import Table
from cra_agent.engine.tags import tag_condition
from cra_agent.engine.values import Mode


def embedding_hosts(design: Design) -> dict[str, Field]:
    """For each field that another shows as `{field}`, that other field."""
    hosts: dict[str, Field] = {}
    for host in design.fields:
        wording = " ".join((host.label, host.note, *(choice.label for choice in host.choices)))
        for name in re.findall(r"\{(\w+)(?::icons)?\}", wording):
            if name != host.name and name in design.by_name and design.by_name[name].form == host.form:
                hosts.setdefault(name, host)
    return hosts


class Conditions:
    """Pieces of REDCap logic that must all hold."""

    def __init__(self, compiler: Compiler, form: str, pieces: Iterable[str]) -> None:
        self.logics: list[Logic] = [compiler.condition(piece, form, Mode.REDCAP) for piece in pieces]
        self.problems: list[Text] = [problem for logic in self.logics for problem in logic.problems[:1]]

    def split(self, table: Table) -> tuple[RowSet, RowSet]:
        """The rows on which they hold and those on which they do not. The others are unknown."""
        holds, fails = table.everything, 0
        for logic in self.logics:
            true, false = table.answers[logic.output]
            holds, fails = holds & true, fails | false
        return holds, fails

    def explain(self, table: Table, rows: RowSet) -> Reasons:
        reasons: list[tuple[Text | None, RowSet]] = []
        for logic in self.logics if rows else ():
            true, false = table.answers[logic.output]
            reasons += explain(table, logic, rows & ~(true | false))
            rows &= true | false
        return reasons


class Visibility:
    def __init__(self, field: Field, hosts: dict[str, Field]) -> None:
        chain = {field.name: field}
        while (host := hosts.get(field.name)) and host.name not in chain:
            chain[host.name] = field = host
        self.branching = [each.branching for each in chain.values() if not is_empty(each.branching)]
        self.lost_tags = next((each.annotation for each in chain.values() if is_lost(each.annotation)), "")
        self._annotations = " ".join(each.annotation for each in chain.values())

    def tagged(self, *tags: str) -> str:
        """Logic that is true where one of the tags applies to the field or its hosts, or "" for nowhere."""
        return tag_condition(self._annotations, *tags)
