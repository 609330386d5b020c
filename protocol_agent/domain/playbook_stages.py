"""A stage as an administrator edits it, and what keeps the six of them a board that can be finished."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.errors import InputError
from core.text import LANGUAGES, Text
from protocol_agent.domain.fields import Field, Kind, visible_length
from protocol_agent.domain.stages import SAMPLE_SIZE, STAGES, Stage

MAX_TITLE_LENGTH = 60
MAX_WANTS = 12
PATHS = tuple(f"{code}.{name}" for code, stage in STAGES.items() for name in stage.all_fields)
_MOST_NEEDED = {Kind.TEXT: 500, Kind.LIST: 10, Kind.COUNT: 100_000}


def title_key(language: str) -> str:
    return f"title_{language}"


def needs_key(field: Field) -> str:
    return f"needs_{field.name}"


def most_needed(code: str, field: Field) -> int:
    if (code, field.name) == (SAMPLE_SIZE, "design"):  # chosen from a list, so its length means nothing
        return 1
    return _MOST_NEEDED.get(field.kind, 1)


def values_of(stage: Stage) -> dict[str, Any]:
    return {
        **{title_key(language): stage.title.render(language) for language in LANGUAGES},
        **{needs_key(field): field.needs for field in stage.fields},
        "wants": [list(group) for group in stage.wants],
        "requires": list(stage.requires),
    }


def stage_from(code: str, values: Mapping[str, Any]) -> Stage:
    built_in = STAGES[code]
    titles = {language: values[title_key(language)] for language in LANGUAGES}
    same_title = all(title == built_in.title.render(language) for language, title in titles.items())
    return replace(
        built_in,
        title=built_in.title if same_title else Text.translated(titles),
        fields=tuple(replace(field, needs=values[needs_key(field)]) for field in built_in.fields),
        wants=tuple(map(tuple, values["wants"])),
        requires=tuple(values["requires"]),
    )


def check_stage(stage: Stage, among: Mapping[str, Stage]) -> None:
    """Refuses a stage that could not take its place among the others."""
    _check_titles(stage)
    _check_needs(stage)
    _check_names(stage)
    stages = {**among, stage.code: stage}
    if cycle := cycle_in(stages):
        raise InputError(cycle_refusal(stages, cycle))
    order = list(STAGES)
    for code in stage.requires:
        if order.index(code) > order.index(stage.code):
            reason = Text(
                "%(stage)s comes later on the board, so it cannot be confirmed first.", stage=among[code].title
            )
            raise InputError(reason, field="requires")


def cycle_in(stages: Mapping[str, Stage]) -> list[str]:
    """Stages that wait for each other, with the first repeated last. Empty when some order suits every dependency.

    One field of a soft dependency will do, so it waits only if all of its other stages do.
    """
    waiting = {code: _dependencies(stage) for code, stage in stages.items()}
    while free := [code for code in waiting if not _waits_for(waiting, code)]:
        for code in free:
            del waiting[code]
    if not waiting:
        return []
    path = [next(iter(waiting))]
    while path[-1] not in path[:-1]:
        path.append(_waits_for(waiting, path[-1])[0])
    return path[path.index(path[-1]) :]


def depends_differently(stage: Stage) -> bool:
    built_in = STAGES[stage.code]
    return (stage.requires, stage.wants) != (built_in.requires, built_in.wants)


def cycle_refusal(stages: Mapping[str, Stage], cycle: list[str]) -> Text:
    arrows = {language: " → ".join(stages[code].title.render(language) for code in cycle) for language in LANGUAGES}
    return Text("These dependencies form a cycle: %(stages)s.", stages=Text.translated(arrows))


def _dependencies(stage: Stage) -> list[list[str]]:
    """For each dependency, the other stages that could each meet it."""
    soft = [[code for path in group if (code := path.partition(".")[0]) != stage.code] for group in stage.wants]
    return [*([code] for code in stage.requires), *soft]


def _waits_for(waiting: Mapping[str, list[list[str]]], code: str) -> list[str]:
    return next((codes for codes in waiting[code] if all(other in waiting for other in codes)), [])


def _check_titles(stage: Stage) -> None:
    for language in LANGUAGES:
        title = stage.title.render(language) if stage.title.template else str(stage.title.values[language])
        if not visible_length(title) or len(title) > MAX_TITLE_LENGTH or len(title.splitlines()) > 1:
            reason = Text("A title is one line of at most %(count)s characters.", count=MAX_TITLE_LENGTH)
            raise InputError(reason, field=title_key(language))


def _check_needs(stage: Stage) -> None:
    for field in stage.fields:
        most = most_needed(stage.code, field)
        if not 0 <= field.needs <= most:
            raise InputError(Text("Give a whole number from 0 to %(most)s.", most=most), field=needs_key(field))
        if (stage.code, field.name) == (SAMPLE_SIZE, "total") and not field.needs:
            raise InputError(Text("A sample size always needs its total."), field=needs_key(field))
    if not any(field.needs for field in stage.fields):
        raise InputError(Text("At least one field must be needed, or an empty stage could be confirmed."))


def _check_names(stage: Stage) -> None:
    itself = Text("A stage cannot depend on itself.")
    for code in stage.requires:
        if code not in STAGES:
            raise InputError(Text("“%(stage)s” is not a stage.", stage=code), field="requires")
        if code == stage.code:
            raise InputError(itself, field="requires")
    if len(stage.wants) > MAX_WANTS:
        raise InputError(Text("A stage can have at most %(count)s soft dependencies.", count=MAX_WANTS), field="wants")
    for group in stage.wants:
        for path in group:
            if path not in PATHS:
                reason = Text("“%(field)s” is not a field. Write one such as pico.population.", field=path)
                raise InputError(reason, field="wants")
        if all(path.startswith(f"{stage.code}.") for path in group):
            raise InputError(itself, field="wants")
