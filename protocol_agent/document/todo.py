"""The to-do list: what a protocol needs and the six stages do not hold."""

from dataclasses import dataclass

from core.text import Text
from protocol_agent.document.abbreviations import unexplained
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import has_blank
from protocol_agent.document.topics import administration, analysis, board, conduct, design
from protocol_agent.document.topics.topic import ItemKind, Topic
from protocol_agent.domain.stages import STAGES

# Every key that `Facts.answers` can hold, whatever the kind of study.
CATALOGUE: dict[str, Topic] = {
    topic.key: topic for module in (design, analysis, conduct, administration) for topic in module.TOPICS
}

_SECTION_OF_STAGE = {
    "scientific_question": "objectives",
    "pico": "population",
    "topic_evaluation": "rationale",
    "study_design": "design",
    "endpoints": "endpoints",
    "sample_size": "sample_size",
}


@dataclass(frozen=True)
class Item:
    """One thing to settle for this study.

    An "ask" is a study decision, with any `options` that fit this study. A "blank" is a fact about the world and has
    none. Both are answered with text under `key`. A "board" item is settled on the board, at `stage` and `field`
    (empty when the whole stage is to confirm). `section` is an outline code, or "cover".
    """

    key: str
    kind: ItemKind
    label: Text
    question: Text
    section: str
    is_answered: bool
    options: tuple[Text, ...] = ()
    answer: str = ""
    stage: str = ""
    field: str = ""


def items(facts: Facts) -> list[Item]:
    """What applies to this study, answered or not: the board first, since its design decides the rest."""
    return [
        *(_stage_item(code, facts) for code in STAGES),
        *(
            _field_item(topic, facts)
            for topic in board.TOPICS
            if topic.key.partition(".")[0] in facts.stages and topic.applies(facts)
        ),
        *(_item(topic, facts) for topic in CATALOGUE.values() if topic.applies(facts)),
    ]


def open_items(facts: Facts) -> list[Item]:
    return [item for item in items(facts) if not item.is_answered]


def _stage_item(code: str, facts: Facts) -> Item:
    in_review = facts.is_in_review(code)
    question = (
        Text("A stage that this rests on changed after it was confirmed.")
        if in_review
        else Text("Complete this stage and confirm it.")
    )
    is_settled = code in facts.stages and not in_review
    return Item(f"stage.{code}", "board", STAGES[code].title, question, _SECTION_OF_STAGE[code], is_settled, stage=code)


def _field_item(topic: Topic, facts: Facts) -> Item:
    stage, _, name = topic.key.partition(".")
    is_filled = board.is_filled(topic.key, facts)
    return Item(topic.key, "board", topic.label, topic.question, topic.section, is_filled, stage=stage, field=name)


def _item(topic: Topic, facts: Facts) -> Item:
    answer = facts.answer(topic.key)
    options = tuple(option.wording for option in topic.options if option.applies(facts))
    is_answered = bool(answer) and not has_blank(answer)
    question = topic.question
    if topic.key == "abbreviations":
        question = Text(question.template, found=", ".join(unexplained(facts)))
    return Item(topic.key, topic.kind, topic.label, question, topic.section, is_answered, options, answer)
