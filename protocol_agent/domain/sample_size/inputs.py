"""What a design asks for, as data, and how a typed value is read and checked."""

import math
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.errors import InputError
from core.text import Text

# Checked inputs by name: a number, or one of the input's choices.
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Limits:
    allow: Callable[[float], bool]
    wording: Text


ANY_NUMBER = Limits(math.isfinite, Text("a number"))
POSITIVE = Limits(lambda x: x > 0, Text("above 0"))
PROPORTION = Limits(lambda x: 0 < x < 1, Text("above 0 and below 1"))
BELOW_HALF = Limits(lambda x: 0 < x < 0.5, Text("above 0 and below 0.5"))
HALF_OR_MORE = Limits(lambda x: 0.5 <= x < 1, Text("at least 0.5 and below 1"))
ZERO_TO_ONE = Limits(lambda x: 0 <= x < 1, Text("at least 0 and below 1"))
TWO_OR_MORE = Limits(lambda x: x >= 2 and x % 1 == 0, Text("a whole number, 2 or more"))
# The default of an input that the method can do without. Left blank, it is not among the values.
ABSENT = ""


def is_blank(given: object) -> bool:
    return given is None or (isinstance(given, str) and not given.strip())


def number_text(number: float) -> str:
    return f"{number:.15g}"


def _as_number(given: object) -> float | None:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        return None
    if isinstance(given, str):
        if "_" in given:  # Python would read 0_5 as 5.
            return None
        # A Chinese keyboard gives full-width digits, and a paper gives a true minus sign.
        given = unicodedata.normalize("NFKC", given).replace("−", "-")
    try:
        number = float(given)
    except (ValueError, OverflowError):
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


@dataclass(frozen=True)
class Input:
    """One flag of the command and one field of the form. With no default, the investigator must supply it."""

    name: str
    label: Text
    help: Text
    default: float | str | None = None
    choices: Mapping[Any, Text] = field(default_factory=dict)
    limits: Limits = ANY_NUMBER
    is_fraction: bool = False

    @property
    def required(self) -> bool:
        return self.default is None

    @property
    def mention(self) -> Text:
        """Names the input for readers of the form and of the command line alike."""
        return Text("%(label)s (%(name)s)", label=self.label, name=self.name)

    def show(self, value: Any) -> Text:
        return self.choices.get(value) or Text.verbatim(value if isinstance(value, str) else number_text(value))

    def read(self, given: object) -> float | str:
        if is_blank(given):
            if self.default is None:
                raise InputError(Text("%(input)s is needed.", input=self.mention), field=self.name)
            return self.default
        if self.choices:
            return self._read_choice(given)
        number = _as_number(given)
        if number is None:
            raise self._refusal(ANY_NUMBER.wording, given)
        if not self.limits.allow(number):
            raise self._refusal(self.limits.wording, given)
        return number

    def must_be(self, expected: Text) -> InputError:
        return InputError(
            Text("%(input)s must be %(expected)s.", input=self.mention, expected=expected), field=self.name
        )

    def require_effect(self, values: Values, no_effect: float, called: str = "") -> None:
        if values[self.name] == no_effect:
            reason = Text(
                "%(input)s must differ from %(none)s: there would be no effect to detect.",
                input=self.mention,
                none=called or no_effect,
            )
            raise InputError(reason, field=self.name)

    def _read_choice(self, given: object) -> float | str:
        choice = _as_number(given)
        word = str(given).strip().lower() if choice is None else choice
        if word not in self.choices:
            raise self._refusal(Text("one of %(choices)s", choices=", ".join(map(str, self.choices))), given)
        return word

    def _refusal(self, expected: Text, given: object) -> InputError:
        reason = self.must_be(expected).reason
        typed = unicodedata.normalize("NFKC", given).strip() if isinstance(given, str) else given
        has_sign = isinstance(typed, str) and typed.endswith("%")
        percent = _as_number(str(typed)[:-1] if has_sign else typed)
        if self.is_fraction and percent and (has_sign or percent > 1) and self.limits.allow(percent / 100):
            reason = Text(
                "%(reason)s If you mean %(percent)s%%, enter %(fraction)s.",
                reason=reason,
                percent=number_text(percent),
                fraction=number_text(percent / 100),
            )
        return InputError(reason, field=self.name)


ALPHA = Input(
    "alpha",
    Text("Significance level"),
    Text("The accepted risk of a false positive result."),
    default=0.05,
    limits=BELOW_HALF,
    is_fraction=True,
)
POWER = Input(
    "power",
    Text("Power"),
    Text("The chance of detecting the expected effect if it is real, usually 0.8 or 0.9."),
    default=0.8,
    limits=HALF_OR_MORE,
    is_fraction=True,
)
SIDES = Input(
    "sides",
    Text("Sides of the test"),
    Text("A two-sided test looks for a difference in either direction."),
    default=2,
    choices={2: Text("Two-sided"), 1: Text("One-sided")},
)
RATIO = Input(
    "ratio",
    Text("Allocation ratio"),
    Text("Subjects in the treatment group for each one in the control group: 2 means 2:1."),
    default=1,
    limits=POSITIVE,
)
CONTROLS_PER_CASE = Input(
    "controls-per-case",
    Text("Controls per case"),
    Text("Subjects without the condition for each one who has it."),
    default=1,
    limits=POSITIVE,
)
DROPOUT = Input(
    "dropout",
    Text("Dropout rate"),
    Text("The fraction of subjects expected to give no primary outcome: 0.1 means 10%%."),
    default=0,
    limits=ZERO_TO_ONE,
    is_fraction=True,
)
