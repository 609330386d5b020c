"""The stages' forms. They only carry what is typed; the domain decides what is complete and what is refused."""

from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.errors import InputError
from core.forms import WorkspaceForm
from core.language import say
from core.text import LANGUAGES
from protocol_agent.domain.fields import Data, Field, Kind
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input, is_blank
from protocol_agent.domain.stage_data import extras
from protocol_agent.domain.stages import EXTERNAL, NOT_APPLICABLE, SAMPLE_SIZE, STAGES

HINTS = {
    "content": _("One or two sentences: in whom, what is compared, and on which outcome. At least 30 characters."),
    "population": _("Who takes part: condition, age, setting, and the main exclusions."),
    "intervention": _("What is given or observed, with the dose and duration."),
    "comparison": _("Placebo, usual care, another treatment, or the unexposed."),
    "outcome": _("What is measured, and when."),
    "feasibility": _("Eligible patients a month, time, staff and funds."),
    "novelty": _("What is already known, and what this study adds."),
    "significance": _("Who would act on the answer, and how."),
    "summary": _("Is the study worth doing, and what is its largest risk?"),
    "study_type": _("For example a randomised controlled trial, a cohort study or a case-control study."),
    "design_features": _("One to a line, such as double-blind, multicentre or stratified by site."),
    "details": _("Allocation, blinding, and how bias is limited."),
    "primary": _("What is measured, how, and at which time point. Usually one; if several, one to a line."),
    "secondary": _("One to a line."),
    "safety": _("One to a line, such as serious adverse events."),
    "confounders": _("One to a line: what the analysis will adjust for."),
    "follow_up": _("How long, and at which visits."),
    "total": _("Everyone to be enrolled, allowing for dropout."),
    "source": _("The statistician or software, and the method. The protocol says that it was not computed here."),
    "rationale": _("The trial, registry or pilot study behind each number."),
}
_ROWS = {"content": 4, "study_type": 1}
_NOT_APPLICABLE_WORDS = {NOT_APPLICABLE.render(language) for language in LANGUAGES}
_INPUT = "input_"


class ProtocolForm(WorkspaceForm):
    name = forms.CharField(
        label=_("Title"), max_length=300, help_text=_("A working title is enough. You can change it later.")
    )
    language = forms.ChoiceField(
        label=_("Language"), choices=LANGUAGES, help_text=_("Of the conversation and the Word file.")
    )


class StageForm(forms.Form):
    revision = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, posted: Any, *, code: str, draft: Data, revision: int, language: str) -> None:
        super().__init__(posted, initial={"revision": revision}, auto_id=f"{code}-%s", use_required_attribute=False)
        self.stage, self.draft, self.language = STAGES[code], draft, language
        self.build()

    def build(self) -> None:
        for field in self.stage.fields:
            self.add_text(field)

    def add_text(self, field: Field) -> None:
        self.fields[field.name] = forms.CharField(
            label=say(field.label),
            help_text=HINTS[field.name],
            required=False,
            widget=forms.Textarea({"rows": _ROWS.get(field.name, 2)}),
        )
        value = self.draft.get(field.name, "")
        self.initial[field.name] = "\n".join(value) if field.kind is Kind.LIST else value

    def typed(self, field: Field) -> str | list[str]:
        text: str = self.cleaned_data[field.name].replace("\r\n", "\n")
        return [line.strip() for line in text.split("\n") if line.strip()] if field.kind is Kind.LIST else text

    def own_data(self) -> dict[str, Any]:
        return {field.name: self.typed(field) for field in self.stage.fields}

    def stage_data(self) -> dict[str, Any]:
        return {**self.own_data(), **extras(self.stage.code, self.draft)}

    def field_at_fault(self, error: InputError) -> str | None:
        return next((name for name in (error.field, f"{_INPUT}{error.field}") if name in self.fields), None)

    def rows(self) -> list[dict[str, Any]]:
        """For the template: each field, whether confirming needs it, and its "not applicable" box if it has one."""
        return [
            {"field": self[name], "needed": bool(field.needs), "waiver": self[box] if box in self.fields else None}
            for field in self.stage.fields
            for name, box in [(field.name, f"{field.name}_not_applicable")]
            if name in self.fields
        ]


class PicoForm(StageForm):
    def build(self) -> None:
        super().build()
        for field in self.stage.fields:
            box = f"{field.name}_not_applicable"
            self.fields[box] = forms.BooleanField(label=say(NOT_APPLICABLE), required=False)
            if self.initial[field.name] in _NOT_APPLICABLE_WORDS:
                self.initial.update({box: True, field.name: ""})

    def typed(self, field: Field) -> str | list[str]:
        if self.cleaned_data[f"{field.name}_not_applicable"]:
            return NOT_APPLICABLE.render(self.language)
        return super().typed(field)


class SampleSizeForm(StageForm):
    def build(self) -> None:
        fields = {field.name: field for field in self.stage.fields}
        self.design = (self.data if self.is_bound else self.draft).get("design", "")
        self.inputs = DESIGNS[self.design].inputs if self.design in DESIGNS else ()
        self.initial.update({"design": self.design, "total": self.draft.get("total")})
        self.fields["design"] = forms.ChoiceField(
            label=say(fields["design"].label),
            help_text=_("Means suit a measured primary endpoint; proportions suit a yes-or-no one."),
            required=False,
            choices=[
                ("", _("Choose a method…")),
                *((name, say(design.title)) for name, design in DESIGNS.items()),
                (EXTERNAL, _("Worked out elsewhere")),
            ],
        )
        for item in self.inputs:
            self.fields[_INPUT + item.name] = _input_field(item)
            self.initial[_INPUT + item.name] = self.draft.get("inputs", {}).get(item.name)
        if self.design == EXTERNAL:
            label = say(fields["total"].label)
            self.fields["total"] = forms.IntegerField(
                label=label, help_text=HINTS["total"], required=False, widget=forms.TextInput({"inputmode": "numeric"})
            )
            self.add_text(fields["source"])
        self.add_text(fields["rationale"])

    def own_data(self) -> dict[str, Any]:
        texts = [field for field in self.stage.fields if field.name in ("source", "rationale")]
        data = {
            "design": self.design,
            **{field.name: self.typed(field) for field in texts if field.name in self.fields},
        }
        if self.design != EXTERNAL:
            return {**data, "inputs": self.assumptions()}
        return data if self.cleaned_data["total"] is None else {**data, "total": self.cleaned_data["total"]}

    def assumptions(self) -> dict[str, Any]:
        """As numbers where they can be read, and otherwise as typed. Blank ones take their defaults."""
        given = {}
        for item in self.inputs:
            typed = self[_INPUT + item.name].value()
            if not is_blank(typed):
                given[item.name] = typed
                with suppress(InputError):
                    given[item.name] = item.read(typed)
        return given

    def input_rows(self) -> list[dict[str, Any]]:
        return [{"field": self[_INPUT + item.name], "needed": item.required} for item in self.inputs]

    def set_aside(self) -> list[tuple[str, Any]]:
        """What was typed for another method, so that it is still there on going back."""
        typed = self.data.items()
        return [(n, v) for n, v in typed if n not in self.fields and (n.startswith(_INPUT) or n in ("total", "source"))]


def _input_field(item: Input) -> forms.Field:
    widget: forms.Widget
    if item.choices:
        default_first = sorted(item.choices.items(), key=lambda choice: choice[0] != item.default)
        widget = forms.Select(choices=[(value, say(label)) for value, label in default_first])
    else:
        widget = forms.TextInput({"autocomplete": "off", "placeholder": "" if item.required else item.default})
    return forms.CharField(label=say(item.label), help_text=say(item.help), required=False, widget=widget)


def form_class(code: str) -> type[StageForm]:
    return {"pico": PicoForm, SAMPLE_SIZE: SampleSizeForm}.get(code, StageForm)
