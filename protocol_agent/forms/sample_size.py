"""The sample size's form, whose inputs follow the method that is chosen."""

from contextlib import suppress
from itertools import groupby
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from core.errors import InputError
from core.language import say
from protocol_agent.domain.display import ELSEWHERE
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input, is_blank
from protocol_agent.domain.sample_size.unsupported import UNSUPPORTED
from protocol_agent.domain.stages import EXTERNAL
from protocol_agent.forms.stages import StageForm

_INPUT = "input_"
_IF_EXTERNAL = ("total", "source")


class SampleSizeForm(StageForm):
    unsupported = UNSUPPORTED

    def build(self) -> None:
        fields = self.stage.all_fields
        self.design = (self.data if self.is_bound else self.draft).get("design", "")
        self.inputs = DESIGNS[self.design].inputs if self.design in DESIGNS else ()
        grouped = groupby(DESIGNS.values(), lambda design: say(design.heading))
        self.fields["design"] = forms.ChoiceField(
            label=say(fields["design"].label),
            help_text=_("Choose by the study's design and the type of its primary endpoint."),
            required=False,
            choices=[
                ("", _("Choose a method…")),
                *((heading, [(design.name, say(design.title)) for design in designs]) for heading, designs in grouped),
                (EXTERNAL, say(ELSEWHERE)),
            ],
        )
        for item in self.inputs:
            self.fields[_INPUT + item.name] = _input_field(item)
        for name in (*(_IF_EXTERNAL if self.design == EXTERNAL else ()), "rationale", "endpoint"):
            self.add(fields[name])
        self.initial["design"] = self.design
        self.initial.update({_INPUT + name: value for name, value in self.draft.get("inputs", {}).items()})

    def own_data(self) -> dict[str, Any]:
        return {**super().own_data(), "inputs": self.assumptions()}

    def field_at_fault(self, error: InputError) -> str | None:
        return next((name for name in (error.field, f"{_INPUT}{error.field}") if name in self.fields), None)

    def assumptions(self) -> dict[str, Any]:
        """As numbers where they can be read, and otherwise as typed. Blank ones take their defaults."""
        given = {}
        for item in self.inputs:
            typed = self[_INPUT + item.name].value()
            if not is_blank(typed):
                given[item.name] = typed
                with suppress(InputError):
                    given[item.name] = item.read(typed)
        held = self.draft.get("inputs", {})
        # A list always posts a choice, and its default is no new assumption.
        unchosen = {item.name for item in self.inputs if item.choices and given.get(item.name) == item.default}
        return {name: value for name, value in given.items() if name in held or name not in unchosen}

    def input_rows(self) -> list[dict[str, Any]]:
        return [
            {"field": self[_INPUT + item.name], "needed": item.required, "sources": self.sources(f"inputs/{item.name}")}
            for item in self.inputs
        ]

    def set_aside(self) -> list[tuple[str, Any]]:
        """What was given for another method, or before one was chosen, so that it is there when its method is."""
        given = self.data if self.is_bound else self.initial
        return [
            (n, v) for n, v in given.items() if n not in self.fields and (n.startswith(_INPUT) or n in _IF_EXTERNAL)
        ]


def _input_field(item: Input) -> forms.Field:
    widget: forms.Widget
    if item.choices:
        default_first = sorted(item.choices.items(), key=lambda choice: choice[0] != item.default)
        widget = forms.Select(choices=[(value, say(label)) for value, label in default_first])
    else:
        widget = forms.TextInput({"autocomplete": "off", "placeholder": "" if item.default is None else item.default})
    return forms.CharField(label=say(item.label), help_text=say(item.help), required=False, widget=widget)
