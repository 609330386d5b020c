"""A study's own rules, as a rules file or the API states them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any

import pydantic
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, field_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from core.errors import InputError
from core.text import Text
from cra_agent.engine.builtin import BUILTIN_CHECKS

KEYS = ("id", "class", "severity", "field", "when", "require", "message")

_Filled = Annotated[str, StringConstraints(min_length=1)]


class RuleClass(StrEnum):
    VARIABLE = "variable"
    INCLUSION_EXCLUSION = "inclusion_exclusion"
    PROTOCOL_DEVIATION = "protocol_deviation"
    ADVERSE_EVENT = "adverse_event"


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    INFO = "info"


class Rule(BaseModel):
    """A row of `field`'s form fails when `when` holds and `require` does not."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    id: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    rule_class: RuleClass = pydantic.Field(alias="class")
    severity: Severity
    field: _Filled
    when: str = ""
    require: _Filled
    message: _Filled
    data_quality: bool = False  # it came from REDCap's Data Quality module, and is read as that reads it

    @pydantic.model_serializer(mode="wrap")
    def _mark_only_if_set(self, dump: pydantic.SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key != "data_quality" or value}

    @field_validator("id")
    @classmethod
    def _not_built_in(cls, name: str) -> str:
        if name.lower() in BUILTIN_CHECKS:
            raise ValueError("the name of a built-in check")
        return name

    @field_validator("id", "field", "when", "require", "message")
    @classmethod
    def _storable(cls, words: str) -> str:
        if "\0" in words:
            raise PydanticCustomError("string_unicode", "a null character")
        return words

    @field_validator("rule_class", "severity", mode="before")
    @classmethod
    def _any_spelling(cls, word: Any) -> Any:
        if not isinstance(word, str):
            return word
        return "_".join(word.lower().replace("-", " ").replace("/", " ").split())

    @field_validator("field", mode="before")
    @classmethod
    def _bare_name(cls, name: Any) -> Any:
        return name.strip().strip("[]").lower() if isinstance(name, str) else name

    @field_validator("when", "require", mode="before")
    @classmethod
    def _logic_as_text(cls, logic: Any) -> Any:
        if isinstance(logic, bool):
            return str(logic).lower()
        return "" if logic is None else logic


def parse_rule(mapping: object) -> Rule:
    """Checks a rule's shape. `plan.check_rule` checks it against a study."""
    if not isinstance(mapping, Mapping):
        raise InputError(Text("A rule must have these keys: %(keys)s.", keys=", ".join(KEYS)))
    try:
        return Rule.model_validate({str(key).strip().lower(): value for key, value in mapping.items()})
    except ValidationError as error:
        # A mistyped key is also a missing one, and the typing mistake is the cause.
        fault = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        key = str(fault["loc"][0]) if fault["loc"] else "id"
        raise InputError(_explain(key, fault), field=key) from None


def _explain(key: str, fault: ErrorDetails) -> Text:
    match fault["type"]:
        case "extra_forbidden":
            return Text("A rule has no key “%(key)s”. Its keys are: %(keys)s.", key=key, keys=", ".join(KEYS))
        case "missing" | "string_too_short":
            return Text("The rule's “%(key)s” is missing or empty.", key=key)
        case "enum":
            allowed = ", ".join(Severity if key == "severity" else RuleClass)
            return Text("The rule's “%(key)s” must be one of: %(allowed)s.", key=key, allowed=allowed)
        case "string_too_long":
            return Text("The rule's “id” is longer than %(limit)s characters.", limit=fault["ctx"]["max_length"])
        case "string_unicode":
            return Text("The rule's “%(key)s” holds a null or broken character.", key=key)
        case "bool_parsing" | "bool_type":
            return Text("The rule's “%(key)s” must be one of: %(allowed)s.", key=key, allowed="true, false")
        case "value_error":
            return Text("The rule's “id” cannot be “%(id)s”, which is a built-in check.", id=str(fault["input"]))
    return Text("The rule's “%(key)s” must be text. In YAML, put it in quotes.", key=key)
