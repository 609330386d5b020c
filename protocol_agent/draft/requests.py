"""What a model is asked for the document, and what is kept of its reply."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from llm.errors import Fault, ModelError
from llm.messages import Message, Reply
from protocol_agent.document.facts import Facts
from protocol_agent.document.todo import CATALOGUE, Item
from protocol_agent.domain.plain_prose import plain_prose
from protocol_agent.domain.stages import STAGES
from protocol_agent.draft.basis import label_of, values_at
from protocol_agent.draft.manuscript import Passage, Sheet

MAX_PROSE = 6000  # characters; three paragraphs take a third of it
MAX_OPTIONS, MAX_OPTION = 3, 1200
_FIELD_CHARACTERS, _SECTION_CHARACTERS = 1500, 4000
_GROUND_FOR_DECISIONS = ("risks", "intervention_detail")


class Options(BaseModel):
    options: list[str]


def queries(sheet: Sheet) -> tuple[str, str]:
    """For the protocol's own documents, and for the library."""
    facts, section = sheet.facts, sheet.section
    question = facts.get("scientific_question.content") or facts.title
    method = facts.get("study_design.study_type") if "study_design.study_type" in section.paths else section.title
    return f"{section.title} {question}", question if section.code == "background" else method


def prose_request(sheet: Sheet, passages: Sequence[Passage], prompt: str) -> list[Message]:
    section = sheet.section
    instruction, at = (section.brief.instruction, section.brief.at) if section.brief else ("", 0)
    return _messages(
        prompt,
        section=section.title,
        task=instruction,
        printed_above=_cut(replace(section, blocks=section.blocks[:at]).text, _SECTION_CHARACTERS),
        printed_below=_cut(replace(section, blocks=section.blocks[at:]).text, _SECTION_CHARACTERS),
        study=_labelled(sheet.basis.values, sheet.facts),
        passages=[{"document": each.document, "text": each.passage} for each in passages],
    )


def kept_prose(reply: Reply) -> str:
    if reply.finish_reason == "length" or len(reply.text) > MAX_PROSE:
        raise ModelError(Fault.TOO_LONG)
    if text := plain_prose(reply.text):
        return text
    raise ModelError(Fault.EMPTY)


def options_request(item: Item, facts: Facts, prompt: str) -> list[Message]:
    """Of the facts about the world, only those that a decision rests on go: the others name people and places."""
    related = [
        key
        for key, topic in CATALOGUE.items()
        if (topic.section, topic.kind) == (item.section, "ask") and key != item.key
    ]
    return _messages(
        prompt,
        decision=facts.say(item.label),
        question=facts.say(item.question),
        standard_options=[facts.say(option) for option in item.options],
        study=_labelled(values_at(STAGES, [*_GROUND_FOR_DECISIONS, *related], facts), facts),
    )


def kept_options(reply: Options, item: Item, facts: Facts) -> list[str]:
    wordings = dict.fromkeys(plain_prose(option) for option in reply.options if len(option) <= MAX_OPTION)
    if reply.options and not any(wordings):  # which must not read as having nothing to add
        raise ModelError(Fault.INVALID)
    standard = {facts.say(option) for option in item.options}
    return [wording for wording in wordings if wording and wording not in standard][:MAX_OPTIONS]


def _labelled(values: Mapping[str, str], facts: Facts) -> dict[str, str]:
    return {facts.say(label_of(path)): _cut(words, _FIELD_CHARACTERS) for path, words in values.items()}


def _cut(words: str, limit: int) -> str:
    return words if len(words) <= limit else f"{words[:limit]}…"


def _messages(prompt: str, **material: Any) -> list[Message]:
    return [Message("system", prompt), Message("user", json.dumps(material, ensure_ascii=False, indent=1))]
