"""Rules files: a YAML or JSON list, or the CSV of REDCap's Data Quality rules."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from core.errors import InputError
from core.text import Text
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.engine.data_quality import rule_from_data_quality
from cra_agent.engine.design import Design
from cra_agent.engine.rules import Rule, parse_rule
from cra_agent.redcap.formats.files import MEGABYTE, File, Source
from cra_agent.redcap.formats.kinds import is_xml
from cra_agent.redcap.formats.tables import is_workbook, read_grid

MAX_RULES_BYTES = 5 * MEGABYTE
_MAX_DEPTH = 8
_DATA_QUALITY_COLUMNS = ("rule_name", "rule_logic")
# The base loader leaves every value as text, so that `007` and `no` stay as typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_Entry = tuple[int | None, object]  # a rule's line, where known, and what was written for it


def read_rules(file: File, design: Design, encoding: str | None = None) -> tuple[Rule, ...]:
    """Refuses a malformed file. Whether a rule's logic can work is left to the engine, where it spoils only itself."""
    source = Source(file, "rules", encoding)
    source.limit_size(MAX_RULES_BYTES)
    rules: dict[str, Rule] = {}
    for number, (line, entry) in enumerate(_entries(source, design), start=1):
        try:
            rule = entry if isinstance(entry, Rule) else parse_rule(entry)
        except InputError as error:
            raise source.refusal(Text("Rule %(number)s: %(cause)s", number=number, cause=error.reason), line) from None
        if rule.id in rules:
            raise source.refusal(Text("Two rules have the id “%(id)s”.", id=rule.id), line)
        rules[rule.id] = rule
    return tuple(rules.values())


def _entries(source: Source, design: Design) -> Iterator[_Entry]:
    name, content = source.file.name.lower(), source.file.content
    if is_workbook(content) or is_xml(content) or name.endswith((".csv", ".tsv")):
        return _data_quality(source, design)
    text = source.text()
    if name.endswith(".json"):
        return _json(source, text)
    if re.match(r'(?i)\s*"?rule_name\b', text):
        return _data_quality(source, design)
    return _yaml(source, text)


def _data_quality(source: Source, design: Design) -> Iterator[_Entry]:
    """These rules have no ids. Their names serve, since a position would change whenever one is added."""
    taken = set(BUILTIN_CHECKS)
    for line, entry in read_grid(source, _DATA_QUALITY_COLUMNS, hand_edited=False).entries(_DATA_QUALITY_COLUMNS):
        if "rulelogic" not in entry:
            raise source.refusal(Text("%(column)s is blank.", column="rule_logic"), line)
        name = entry.get("rulename", entry["rulelogic"])
        stem = " ".join(name.split())[:90].strip() or "rule"
        rule_id, copies = stem, 1
        while rule_id.lower() in taken:
            copies += 1
            rule_id = f"{stem} ({copies})"
        taken.add(rule_id.lower())
        yield line, rule_from_data_quality(rule_id, name, entry["rulelogic"], design)


def _json(source: Source, text: str) -> Iterator[_Entry]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in pairs:
            if key in mapping:
                raise source.refusal(_repeated(key))
            mapping[key] = value
        return mapping

    try:
        entries = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        cause = Text("This is not valid JSON at column %(column)s: %(problem)s.", column=error.colno, problem=error.msg)
        raise source.refusal(cause, error.lineno) from None
    except RecursionError:
        raise source.refusal(_not_a_list()) from None
    if not isinstance(entries, list):
        raise source.refusal(_not_a_list())
    return ((None, entry) for entry in entries)


def _yaml(source: Source, text: str) -> Iterator[_Entry]:
    root = _compose(source, text)
    if root is None:
        raise source.refusal(Text("The file is empty."))
    if not isinstance(root, yaml.SequenceNode):
        raise source.refusal(_not_a_list(), root.start_mark.line + 1)
    earlier: dict[int, dict[str, object]] = {}
    for node in root.value:
        if isinstance(node, yaml.MappingNode):
            earlier[id(node)] = _mapping(source, node, earlier)
        yield node.start_mark.line + 1, earlier.get(id(node))


def _compose(source: Source, text: str) -> yaml.Node | None:
    """Nodes rather than values: they know their lines, and an alias stays one shared node however often it is used."""
    try:
        depth = 0
        for event in yaml.parse(text, _LOADER):  # the composer recurses in C, where deep nesting would crash it
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise source.refusal(_not_a_list())
        root: yaml.Node | None = yaml.compose(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = Text(
            "This is not valid YAML at column %(column)s: %(problem)s. Put logic and messages in double quotes.",
            column=mark.column + 1 if mark else 1,
            problem=error.problem or "",
        )
        raise source.refusal(cause, mark.line + 1 if mark else None) from None
    except yaml.YAMLError:
        raise source.refusal(Text("The file holds control characters, which YAML does not allow.")) from None
    return root


def _mapping(source: Source, node: yaml.Node, earlier: dict[int, Any]) -> dict[str, object]:
    own: dict[str, object] = {}
    inherited: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise source.refusal(_not_a_list(), key.start_mark.line + 1)
        if key.value in own:
            raise source.refusal(_repeated(key.value), key.start_mark.line + 1)
        if key.value == "<<" and isinstance(earlier.get(id(value)), dict):
            inherited = earlier[id(value)]
        else:
            own[key.value] = _value(source, value, earlier)
    return inherited | own


def _value(source: Source, node: yaml.Node, earlier: dict[int, Any]) -> object:
    if isinstance(node, yaml.ScalarNode):
        return "" if not node.style and node.value in ("~", "null") else node.value
    if id(node) not in earlier:
        earlier[id(node)] = []  # what a node that holds itself finds
        is_mapping = isinstance(node, yaml.MappingNode)
        earlier[id(node)] = (
            _mapping(source, node, earlier) if is_mapping else [_value(source, each, earlier) for each in node.value]
        )
    return earlier[id(node)]


def _not_a_list() -> Text:
    return Text("A rules file must be a YAML or JSON list of rules, or REDCap's Data Quality rules CSV.")


def _repeated(key: str) -> Text:
    return Text("A rule has the key “%(key)s” twice.", key=key[:60])
