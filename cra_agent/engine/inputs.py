"""The typed values that a rule template or the study's set-up asks for. A form can be drawn from them."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import Annotated, Any, NamedTuple

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, TypeAdapter

from core.errors import InputError
from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.formats import DATE, DATETIME, Format, Kind
from cra_agent.engine.names import Names, not_found
from cra_agent.engine.syntax import LogicError

STRICT = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)
EMPTY: tuple[object, ...] = (None, "", [], (), {})
_MOST_ITEMS = 500


def _bare(name: Any) -> Any:
    return name.strip().strip("[]").lower() if isinstance(name, str) else "" if name is None else name


def _listed(items: Any) -> Any:
    if isinstance(items, str):
        return [item for item in re.split("[,，、]", items) if item.strip()]
    return [] if items is None else [items] if isinstance(items, int | float) else items


def _distinct(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for item in items if item))


Words = Annotated[str, StringConstraints(max_length=10_000, pattern=r"^[^\x00]*$")]
_Word = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]
Name = Annotated[_Word, BeforeValidator(_bare)]
_LIST = (pydantic.Field(max_length=_MOST_ITEMS), BeforeValidator(_listed), AfterValidator(_distinct))
NameList = Annotated[tuple[Name, ...], *_LIST]
CodeList = Annotated[tuple[_Word, ...], *_LIST]


class Answer(BaseModel):
    """A field holding one of `codes`, or any value when none is listed. For a checkbox, one of them ticked."""

    model_config = STRICT

    field: Annotated[Name, StringConstraints(min_length=1)]
    codes: CodeList = ()


class InputKind(StrEnum):
    FIELD = auto()
    FIELDS = auto()
    ANSWER = auto()  # {"field": …, "codes": […]}
    CODES = auto()  # choices of the rule's own `field`
    FORMS = auto()
    EVENT = auto()
    EVENTS = auto()
    NUMBER = auto()
    TEXT = auto()
    LOGIC = auto()
    OPTION = auto()
    FLAG = auto()


class Holds(StrEnum):
    """Which fields may be picked. Text with no validation may hold a date or a number."""

    ANY = auto()
    DATE = auto()
    NUMBER = auto()
    CHOICE = auto()

    def admits(self, field: Field, format: Format) -> bool:
        is_free = field.type == "text" and format.kind is Kind.TEXT and not format.pattern
        match self:
            case Holds.DATE:
                return is_free or format.pattern in (DATE, DATETIME)
            case Holds.NUMBER:
                is_scale = format.codes and all(code.lstrip("-").isdigit() for code in format.codes)
                return is_free or format.kind is Kind.NUMBER or bool(is_scale and not format.is_checkbox)
            case Holds.CHOICE:
                return bool(field.choices)
        return field.type != "descriptive"


class Input(NamedTuple):
    name: str
    kind: InputKind
    label: Text
    required: bool = True
    default: Any = None  # with one, the input may be left out
    holds: Holds = Holds.ANY
    options: Mapping[str, Text] = {}
    minimum: float | None = None
    help: Text | None = None


def _whole_if_it_is(number: float) -> float:
    return int(number) if number.is_integer() else number


def _not_a_truth(given: Any) -> Any:
    return str(given) if isinstance(given, bool) else given


_Number = Annotated[
    float,
    BeforeValidator(_not_a_truth),
    pydantic.Field(allow_inf_nan=False, ge=-1e15, le=1e15),
    AfterValidator(_whole_if_it_is),
]
_NAME = Text("It must be one name.")
_NAMES = Text("It must be a list of names.")
_WORDS = Text("It must be text of at most 10,000 characters. In YAML, put it in quotes.")
_TYPES: dict[InputKind, tuple[Any, Text]] = {
    InputKind.FIELD: (Name, _NAME),
    InputKind.FIELDS: (NameList, _NAMES),
    InputKind.ANSWER: (Answer, Text("It must have a “field”, and may have a list of “codes”.")),
    InputKind.CODES: (CodeList, Text("It must be a list of codes.")),
    InputKind.FORMS: (NameList, _NAMES),
    InputKind.EVENT: (Name, _NAME),
    InputKind.EVENTS: (NameList, _NAMES),
    InputKind.NUMBER: (_Number, Text("It must be a number.")),
    InputKind.TEXT: (Words, _WORDS),
    InputKind.LOGIC: (Words, _WORDS),
    InputKind.OPTION: (Name, _NAME),
    InputKind.FLAG: (bool, Text("It must be true or false.")),
}
_READERS = {
    kind: TypeAdapter(type, config=None if type is Answer else STRICT)  # a model brings its own
    for kind, (type, _) in _TYPES.items()
}


def read_inputs(wanted: Sequence[Input], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values as JSON, in one spelling and with defaults filled in. An optional one that is empty is left out."""
    names = [each.name for each in wanted]
    for name in given:
        if name not in names:
            reason = Text("The template has no such input. Its inputs are: %(names)s.", names=", ".join(names) or "–")
            raise input_refusal(str(name)[:60], reason)
    values = {each.name: _read(each, given.get(each.name)) for each in wanted}
    return {name: value for name, value in values.items() if value is not None}


def _read(wanted: Input, given: Any) -> Any:
    try:
        value: Any = None if given in EMPTY else _READERS[wanted.kind].validate_python(given)
    except pydantic.ValidationError:
        raise input_refusal(wanted.name, _TYPES[wanted.kind][1]) from None
    if value in EMPTY:
        if wanted.required and wanted.default is None:
            raise input_refusal(wanted.name, Text("It is missing or empty."))
        return wanted.default
    if wanted.options and value not in wanted.options:
        raise input_refusal(wanted.name, Text("It must be one of: %(allowed)s.", allowed=", ".join(wanted.options)))
    if wanted.minimum is not None and value < wanted.minimum:
        raise input_refusal(wanted.name, Text("It must be at least %(limit)s.", limit=wanted.minimum))
    if isinstance(value, Answer):
        return value.model_dump(mode="json")
    return list(value) if isinstance(value, tuple) else value


def input_refusal(name: str, reason: Text) -> InputError:
    return InputError(Text("Input “%(name)s”: %(reason)s", name=name, reason=reason), field=f"inputs.{name}")


def mistake_in(wanted: Input, value: Any, names: Names, own_field: str = "") -> Text | None:
    """Why the value cannot be used with this dictionary. Logic is checked when it is compiled."""
    if value in EMPTY:
        return None
    try:
        match wanted.kind:
            case InputKind.FIELD | InputKind.FIELDS:
                for name in _listed(value):
                    _check_field(name, wanted.holds, names)
            case InputKind.ANSWER:
                answer = Answer.model_validate(value)
                _check_field(answer.field, wanted.holds, names)
                _check_codes(answer.field, answer.codes, names)
            case InputKind.CODES:
                _check_codes(own_field, value, names)
            case InputKind.FORMS:
                for name in (name for name in value if name not in names.design.forms):
                    raise not_found(Text("The project has no form “%(name)s”.", name=name), name, names.design.forms)
            case InputKind.EVENT | InputKind.EVENTS:
                for name in (name for name in _listed(value) if names.events and name not in names.events):
                    raise not_found(Text("The project has no event “%(name)s”.", name=name), name, names.events)
    except LogicError as error:
        return error.reason
    return None


def _check_field(name: str, holds: Holds, names: Names) -> None:
    field = names.field(name)
    columns = list(names.columns_of[name].values())
    if not columns:
        raise LogicError(Text("The field “%(name)s” holds no data.", name=name))
    if not holds.admits(field, names.columns[columns[0]].format):
        reasons = {
            Holds.DATE: Text("The field “%(name)s” does not hold a date.", name=name),
            Holds.NUMBER: Text("The field “%(name)s” does not hold a number.", name=name),
            Holds.CHOICE: Text("The data dictionary lists no choices for “%(name)s”.", name=name),
        }
        raise LogicError(reasons[holds])


def _check_codes(name: str, codes: Sequence[str], names: Names) -> None:
    offered = [choice.code for choice in names.field(name).choices]
    for code in (code for code in codes if offered and code not in offered):
        raise LogicError(
            Text(
                "The field “%(name)s” has no choice “%(code)s”. Its codes are: %(codes)s.",
                name=name,
                code=code,
                codes=", ".join(offered),
            )
        )
