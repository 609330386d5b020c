"""The suites `intents` and `extraction`. Each case takes the path that a message takes in the chat."""

import re
import unicodedata
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints, field_validator

from core.text import LANGUAGES
from llm.evaluation import Outcome, Suite
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Kind
from protocol_agent.domain.grounding import Said
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.stages import FIRST_STAGE, STAGES
from protocol_agent.understanding import extract, settle_intent

_HAN = re.compile("[一-鿿]")
_NUMBER = re.compile(r"-?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})")
_NUMBER_IN_TEXT = re.compile(r"(?:(?<![\w%])-)?(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d+)(?:\.\d+)?", re.ASCII)


def _stage(code: str) -> str:
    if code not in STAGES:
        raise ValueError(f"{code!r} is not a stage; use one of {', '.join(STAGES)}")
    return code


def _language(code: str) -> str:
    if code not in LANGUAGES:
        raise ValueError(f"{code!r} is not a language; use one of {', '.join(LANGUAGES)}")
    return code


def _path(path: str) -> str:
    code, _, rest = path.partition(".")
    name, _, key = rest.partition(".")
    kinds = {field.name: field.kind for field in STAGES[_stage(code)].fields}
    if name not in kinds or (key and kinds[name] is not Kind.OBJECT):
        raise ValueError(f"{path!r} is not a field; {code} has {', '.join(kinds)}")
    return path


def _entry(entry: str) -> str:
    if not all(alternative.strip() for alternative in entry.split("|")):
        raise ValueError("an empty alternative would match anything")
    return entry


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Focus = Annotated[str, BeforeValidator(lambda code: code or FIRST_STAGE), AfterValidator(_stage)]
Language = Annotated[str, AfterValidator(_language)]
FieldPath = Annotated[str, AfterValidator(_path)]
Entry = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_entry)]


class IntentCase(BaseModel):
    text: Words
    focus: Focus = FIRST_STAGE
    intent: Intent
    language: Language | None = None


class CaseTurn(BaseModel):
    role: Literal["user", "assistant"]
    text: Words


class ExtractionCase(BaseModel):
    language: Language | None = None
    focus: Focus = FIRST_STAGE
    turns: list[CaseTurn] = Field(min_length=1)
    expect: dict[FieldPath, Annotated[list[Entry], Field(min_length=1)]] = {}
    absent: list[FieldPath] = Field(default=[], validate_default=True)

    @field_validator("absent")
    @classmethod
    def _checks_something(cls, absent: list[str], info: Any) -> list[str]:
        if not absent and not info.data.get("expect"):
            raise ValueError("a case needs `expect` or `absent`, or it could never fail")
        return absent


def suites(playbook: Playbook) -> list[Suite[Any]]:
    return [
        Suite("intents", IntentCase, partial(_judge_intent, playbook)),
        Suite("extraction", ExtractionCase, partial(_judge_extraction, playbook)),
    ]


def language_of(text: str) -> str:
    return "zh-hans" if _HAN.search(text) else "en"


def holds(value: Any, entry: str) -> bool:
    """Whether a draft's value holds one of an entry's alternatives."""
    if isinstance(value, list):
        return any(holds(item, entry) for item in value)
    if isinstance(value, dict):
        return holds(list(value.values()), entry)
    if value is None:
        return False
    text = _plain(format(Decimal(str(value)), "f") if isinstance(value, float) else str(value))
    numbers = {Decimal(number.replace(",", "")) for number in _NUMBER_IN_TEXT.findall(text)}
    alternatives = ("".join(alternative.split()) for alternative in _plain(entry).split("|"))
    return any(
        Decimal(wanted) in numbers if _NUMBER.fullmatch(wanted) else _holds_words(text, wanted)
        for wanted in alternatives
    )


def _holds_words(text: str, wanted: str) -> bool:
    """Spaces aside, and never inside a longer number: "6 months" is not in "36 months"."""
    before = r"(?<!\d)(?<!\d\.)" if wanted[0].isdigit() else ""
    after = r"(?!\.?\d)" if wanted[-1].isdigit() else ""
    return re.search(before + " ?".join(map(re.escape, wanted)) + after, " ".join(text.split())) is not None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _judge_intent(playbook: Playbook, case: IntentCase) -> Outcome:
    language = case.language or language_of(case.text)
    settled = settle_intent(case.text, focus=case.focus, language=language, playbook=playbook)
    correct = settled.intent == case.intent
    return Outcome(language, case.text, case.intent, settled.intent, correct, settled.by == "model", settled.error)


def _judge_extraction(playbook: Playbook, case: ExtractionCase) -> Outcome:
    text = "\n".join(turn.text for turn in case.turns if turn.role == "user")
    language = case.language or language_of(text)
    turns = [Said(number, turn.role, turn.text) for number, turn in enumerate(case.turns, 1)]
    extracted = extract(turns, board=Board(language).with_focus(case.focus), playbook=playbook, stage=case.focus)
    value = extracted.board.value
    missed: dict[str, list[str] | None] = {
        path: entries for path, entries in case.expect.items() if not all(holds(value(path), e) for e in entries)
    }
    missed |= {path: None for path in case.absent if not _is_empty(value(path))}
    got = {path: value(path) for path in missed}
    return Outcome(language, text, missed, got, not missed, extracted.by_model, extracted.error)


def _is_empty(value: Any) -> bool:
    return all(map(_is_empty, value)) if isinstance(value, list) else value in (None, "", {})
