"""What a section's prose rests on: the facts that a model is shown, and whose change makes the prose stale."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from core.text import LANGUAGES, Text
from protocol_agent.document.facts import Facts
from protocol_agent.document.outline import Section
from protocol_agent.document.todo import CATALOGUE
from protocol_agent.domain.display import rows
from protocol_agent.domain.stages import STAGES

ANSWER = "answer"
# Without these, prose about any part of a study would be written blind.
_FOR_ALL_PROSE = (
    "scientific_question.content",
    "pico.population",
    "pico.intervention",
    "pico.comparison",
    "pico.outcome",
    "study_design.study_type",
)


@dataclass(frozen=True)
class Basis:
    """`values` holds the words of each `stage.field` and `answer.key` that is not empty."""

    language: str
    values: Mapping[str, str]
    fingerprint: str


@dataclass(frozen=True)
class Shift:
    label: Text
    before: str = ""
    after: str = ""


def basis_of(section: Section, facts: Facts) -> Basis:
    paths = {*section.paths, *(_FOR_ALL_PROSE if section.brief else ())}
    return Basis(facts.language, values_at(paths, section.answers, facts), section.fingerprint)


def values_at(paths: Iterable[str], answers: Iterable[str], facts: Facts) -> dict[str, str]:
    """A stage's code alone stands for all its fields."""
    wanted = set(paths)
    values = {
        f"{code}.{row.name}": "\n".join(row.words)
        for code, stage in STAGES.items()
        for row in rows(stage, facts.stages.get(code, {}), facts.language)
        if row.name in stage.all_fields and wanted & {code, f"{code}.{row.name}"}
    }
    return values | {f"{ANSWER}.{key}": facts.answer(key) for key in answers if facts.answer(key)}


def label_of(path: str) -> Text:
    owner, _, name = path.partition(".")
    if owner == ANSWER:
        return CATALOGUE[name].label
    return Text("%(stage)s (%(fields)s)", stage=STAGES[owner].title, fields=STAGES[owner].all_fields[name].label)


def shifts(old: Basis, new: Basis) -> list[Shift]:
    """Empty only when nothing under the prose has changed."""
    if old.language != new.language:
        return [Shift(Text("Language"), LANGUAGES[old.language], LANGUAGES[new.language])]
    found = [
        Shift(label_of(path), old.values.get(path, ""), new.values.get(path, ""))
        for path in {**new.values, **old.values}
        if old.values.get(path) != new.values.get(path)
    ]
    return found or [Shift(Text("The facts printed in this section"))] * (old.fingerprint != new.fingerprint)
