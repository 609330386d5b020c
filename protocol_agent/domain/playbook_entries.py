"""Each stage, prompt and intent rule as named values: the built-in ones, with an administrator's edits laid over them.

Only values that differ are stored, so the rest follow the release that is running.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from pydantic import TypeAdapter, ValidationError

from core.errors import InputError
from core.text import LANGUAGES, Text
from protocol_agent.domain import playbook_stages
from protocol_agent.domain.fields import visible_length
from protocol_agent.domain.intent_checks import check_rule
from protocol_agent.domain.intent_rules import BUILT_IN_RULES, RULE_TITLES, IntentRule
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.prompts import PROMPT_TITLES, built_in_prompt
from protocol_agent.domain.stages import STAGES, Stage

Values = dict[str, Any]

MAX_PROMPT_LENGTH = 8000
ADDED = "added-"  # starts the key of a rule that is not built in
_BLANK_RULE = {"name": "", "intent": "", "pattern": "", "unless": "", "priority": 5, "only_in": "", "enabled": True}
_LISTS: dict[str, TypeAdapter[Any]] = {"requires": TypeAdapter(list[str]), "wants": TypeAdapter(list[list[str]])}


class Part(StrEnum):
    STAGE = auto()
    PROMPT = auto()
    RULE = auto()


@dataclass(frozen=True)
class Entry:
    part: Part
    key: str
    label: Text
    default: Values  # empty when this release no longer has it
    edits: Values = field(default_factory=dict)
    number: int = 0  # of its latest version
    problem: Text | None = None  # why the edits are not in use

    @property
    def values(self) -> Values:
        return self.default | self.edits

    @property
    def in_use(self) -> Values:
        """Empty for an added rule that cannot be used, which has nothing to fall back to."""
        if not self.problem:
            return self.values
        return {} if self.is_added else self.default

    @property
    def is_added(self) -> bool:
        return self.part is Part.RULE and self.key.startswith(ADDED)

    @property
    def title(self) -> Text:
        return Text.verbatim(str(self.edits["name"])) if self.is_added and "name" in self.edits else self.label

    def edits_for(self, values: Values) -> Values:
        """An added rule has no default to follow, so all of it is kept."""
        if self.is_added:
            return self.default | values
        return {name: value for name, value in values.items() if value != self.default.get(name)}


@dataclass(frozen=True)
class Edition:
    """The playbook in use, and the entries that it was made from."""

    playbook: Playbook
    entries: Mapping[tuple[str, str], Entry]  # by part and key

    def of(self, part: Part) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.part is part]

    @property
    def unusable(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.problem]

    def check(self, entry: Entry) -> None:
        """Refuses edits that could not be used beside the rest."""
        _check(replace(entry, problem=None), self.playbook.stages, timed=True)

    def with_entry(self, entry: Entry) -> "Edition":
        return _assembled({**self.entries, (entry.part, entry.key): entry}.values())


def new_rule(key: str) -> Entry:
    return Entry(Part.RULE, key, Text("New rule"), _BLANK_RULE)


def edition_of(latest: Iterable[tuple[str, str, int, Values]]) -> Edition:
    """Takes the part, key, number and edits of each entry's latest version."""
    entries = {(str(entry.part), entry.key): entry for entry in _built_in()}
    for part, key, number, edits in latest:
        if (part, key) in entries:
            entries[part, key] = replace(entries[part, key], edits=edits, number=number)
        elif edits:
            entry = Entry(Part(part), key, Text.verbatim(key), {})
            entries[part, key] = replace(new_rule(key) if entry.is_added else entry, edits=edits, number=number)
    return _assembled(entries.values())


def rule_from(entry: Entry) -> IntentRule:
    values: Values = {"name": entry.key} | entry.in_use
    del values["enabled"]
    return IntentRule(**values)


def _built_in() -> Iterable[Entry]:
    for code, stage in STAGES.items():
        yield Entry(Part.STAGE, code, stage.title, playbook_stages.values_of(stage))
    for name, title in PROMPT_TITLES.items():
        for language, language_name in LANGUAGES.items():
            label = Text("%(prompt)s (%(language)s)", prompt=title, language=language_name)
            yield Entry(Part.PROMPT, f"{name}.{language}", label, {"text": built_in_prompt(name, language)})
    for rule in BUILT_IN_RULES:
        values = asdict(rule) | {"intent": str(rule.intent), "enabled": True}
        del values["name"]
        yield Entry(Part.RULE, rule.name, RULE_TITLES[rule.name], values)


def _assembled(candidates: Iterable[Entry]) -> Edition:
    entries = {(str(entry.part), entry.key): replace(entry, problem=_problem(entry)) for entry in candidates}
    stages = _stages(entries)
    prompts, rules = {}, []
    for entry in entries.values():
        if entry.part is Part.PROMPT and entry.edits and not entry.problem:
            name, _, language = entry.key.rpartition(".")
            prompts[name, language] = entry.values["text"]
        if entry.part is Part.RULE and entry.in_use.get("enabled"):
            rules.append(rule_from(entry))
    return Edition(Playbook(stages, prompts, tuple(rules)), entries)


def _stages(entries: dict[tuple[str, str], Entry]) -> dict[str, Stage]:
    """Edits that are sound one by one can still form a cycle with a new release's defaults. Marks those it drops."""
    edited = {code: entry for code in STAGES if (entry := entries[Part.STAGE, code]).edits and not entry.problem}
    stages = STAGES | {code: playbook_stages.stage_from(code, entry.values) for code, entry in edited.items()}
    while cycle := playbook_stages.cycle_in(stages):
        code = next(code for code in cycle if playbook_stages.depends_differently(stages[code]))
        entries[Part.STAGE, code] = replace(edited[code], problem=playbook_stages.cycle_refusal(stages, cycle))
        stages[code] = STAGES[code]
    return stages


def _problem(entry: Entry) -> Text | None:
    """Speed is not tried again: on a busy server that would drop a sound rule. Cycles are left to `_stages`."""
    independent = {code: replace(stage, requires=(), wants=()) for code, stage in STAGES.items()}
    try:
        _check(replace(entry, problem=None), independent, timed=False)
    except InputError as error:
        return error.reason
    return None


def _check(entry: Entry, stages: Mapping[str, Stage], *, timed: bool) -> None:
    _check_shape(entry)
    if entry.part is Part.STAGE and entry.default:
        playbook_stages.check_stage(playbook_stages.stage_from(entry.key, entry.values), stages)
    elif entry.part is Part.PROMPT and entry.edits:
        _check_prompt(entry.values["text"])
    elif entry.part is Part.RULE and (entry.edits or entry.is_added):
        check_rule(rule_from(entry), timed=timed and not entry.edits.keys().isdisjoint(("pattern", "unless")))


def _check_shape(entry: Entry) -> None:
    if entry.edits and not entry.default:
        raise InputError(Text("This release of Trialwright no longer has it."))
    for name, value in entry.edits.items():
        unusable = InputError(Text("“%(name)s” is not a setting here, or its value is of the wrong kind.", name=name))
        if name not in entry.default or not isinstance(value, type(entry.default[name])):
            raise unusable
        try:
            if name in _LISTS:
                _LISTS[name].validate_python(value, strict=True)
        except ValidationError as error:
            raise unusable from error


def _check_prompt(text: str) -> None:
    if len(text) > MAX_PROMPT_LENGTH:
        raise InputError(Text("A prompt can have at most %(count)s characters.", count=MAX_PROMPT_LENGTH), field="text")
    if not visible_length(text):
        raise InputError(Text("Write the prompt, or reset it to the default."), field="text")
