"""The editors' inputs. They only parse: the action decides whether the values can be used."""

import re
import unicodedata
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext, gettext_lazy

from core.language import say, say_later
from core.text import LANGUAGES, Text
from protocol_agent.domain import playbook_stages
from protocol_agent.domain.fields import Field, Kind
from protocol_agent.domain.intent_checks import MAX_NAME_LENGTH, MAX_PRIORITY
from protocol_agent.domain.intent_rules import INTENT_TITLES
from protocol_agent.domain.playbook_entries import MAX_PROMPT_LENGTH, Entry, Values
from protocol_agent.domain.stages import FIRST_STAGE, STAGES
from protocol_agent.domain.vocabulary import WORD_LISTS

Fieldsets = list[tuple[str | None, dict[str, Any]]]
_STAGE_CHOICES = [(code, say_later(stage.title)) for code, stage in STAGES.items()]


class LinesField(forms.CharField):
    def __init__(self, *, rows: int, code: bool = False, **options: Any) -> None:
        attributes = {"rows": rows, "class": "code", "spellcheck": "false", "wrap": "off"} if code else {"rows": rows}
        super().__init__(widget=forms.Textarea(attributes), **options)

    def to_python(self, value: Any) -> Any:
        """A browser sends each line break as two characters."""
        return str(super().to_python(value)).replace("\r\n", "\n")


class GroupsField(LinesField):
    """A group of field paths to a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(" | ".join(group) for group in value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[list[str]]:
        lines = unicodedata.normalize("NFKC", super().clean(value)).lower().splitlines()
        return [list(dict.fromkeys(paths)) for line in lines if (paths := re.findall(r"[^\s|,、]+", line))]


class RestoreForm(forms.Form):
    number = forms.IntegerField(min_value=0)
    based_on = forms.IntegerField(min_value=0)


class EntryForm(forms.Form):
    based_on = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, entry: Entry, data: Any = None) -> None:
        super().__init__(data, initial=entry.values | {"based_on": entry.number})
        self.entry = entry

    @property
    def values(self) -> Values:
        return {name: self.cleaned_data[name] for name in self.entry.default}

    def fieldsets(self) -> Fieldsets:
        return [(None, {"fields": list(self.entry.default)})]


class StageForm(EntryForm):
    wants = GroupsField(rows=4, code=True, required=False, label=gettext_lazy("Wanted before talking (soft)"))
    requires = forms.MultipleChoiceField(
        choices=_STAGE_CHOICES,
        widget=forms.CheckboxSelectMultiple,
        required=False,
        label=gettext_lazy("Confirmed before confirming (hard)"),
        help_text=gettext_lazy("Only stages that come earlier on the board."),
    )

    def __init__(self, entry: Entry, data: Any = None) -> None:
        super().__init__(entry, data)
        self.stage = STAGES[entry.key]
        for language, name in LANGUAGES.items():
            self.fields[playbook_stages.title_key(language)] = forms.CharField(
                label=say(Text("Title (%(language)s)", language=name)), max_length=playbook_stages.MAX_TITLE_LENGTH
            )
        for field in self.stage.fields:
            most = playbook_stages.most_needed(entry.key, field)
            self.fields[playbook_stages.needs_key(field)] = forms.IntegerField(
                label=say(field.label), min_value=0, max_value=most, help_text=_unit(field, most)
            )
        self.fields["wants"].help_text = format_html(
            "{}<details><summary>{}</summary>{}</details>",
            gettext("One dependency to a line. Put | between fields when any one of them will do."),
            gettext("Fields"),
            format_html_join("", "<code>{}</code> {}<br>", _paths()),
        )

    def clean_requires(self) -> list[str]:
        return [code for code in STAGES if code in self.cleaned_data["requires"]]

    def fieldsets(self) -> Fieldsets:
        needs = {
            "fields": [playbook_stages.needs_key(field) for field in self.stage.fields],
            "description": gettext("How much of each field completes the stage. 0 makes a field optional."),
        }
        return [
            (None, {"fields": [playbook_stages.title_key(language) for language in LANGUAGES]}),
            (gettext("Complete when"), needs),
            (gettext("Dependencies"), {"fields": ["wants", "requires"]}),
        ]


class PromptForm(EntryForm):
    text = LinesField(
        rows=24,
        label=gettext_lazy("Prompt"),
        help_text=say_later(
            Text(
                "Plain text of at most %(count)s characters, sent as it is written. There are no placeholders: "
                "Trialwright adds the board and the conversation after it.",
                count=MAX_PROMPT_LENGTH,
            )
        ),
    )


class RuleForm(EntryForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME_LENGTH)
    enabled = forms.BooleanField(label=gettext_lazy("Switched on"), required=False)
    intent = forms.ChoiceField(
        label=gettext_lazy("Intent"),
        choices=[("", "—"), *((str(intent), say_later(title)) for intent, title in INTENT_TITLES.items())],
    )
    priority = forms.IntegerField(
        label=gettext_lazy("Order"),
        min_value=0,
        max_value=MAX_PRIORITY,
        help_text=gettext_lazy("Rules are tried from the lowest number up, and the first that holds decides."),
    )
    only_in = forms.ChoiceField(
        label=gettext_lazy("Applies in"), choices=[("", gettext_lazy("Every stage")), *_STAGE_CHOICES], required=False
    )
    pattern = LinesField(
        rows=10,
        code=True,
        label=gettext_lazy("Pattern"),
        help_text=say_later(
            Text(
                "One regular expression to a line; any line may match, and # starts a comment line. Messages are "
                "read in lower case, with half-width punctuation. Word lists: %(names)s",
                names=" ".join(f"{{{name}}}" for name in WORD_LISTS),
            )
        ),
    )
    unless = LinesField(
        rows=4,
        code=True,
        required=False,
        label=gettext_lazy("Except when"),
        help_text=gettext_lazy("Written like the pattern. The rule does not hold if any line matches."),
    )
    sample = LinesField(rows=2, required=False, label=gettext_lazy("Sample message"))
    sample_focus = forms.ChoiceField(label=gettext_lazy("Sent in"), choices=_STAGE_CHOICES, required=False)

    def __init__(self, entry: Entry, data: Any = None) -> None:
        super().__init__(entry, data)
        self.initial["sample_focus"] = entry.values["only_in"] or FIRST_STAGE
        if not entry.is_added:
            del self.fields["name"]

    def fieldsets(self) -> Fieldsets:
        names = ("name", "enabled", "intent", "priority", "only_in", "pattern", "unless")
        return [
            (None, {"fields": [name for name in names if name in self.fields]}),
            (gettext("Try it before saving"), {"fields": ["sample", "sample_focus"]}),
        ]


def _unit(field: Field, most: int) -> str:
    if most == 1:
        return gettext("1 if it is needed.")
    if field.only_with:
        return gettext("Characters. Counts only for a sample size that was worked out elsewhere.")
    return {Kind.TEXT: gettext("Characters"), Kind.LIST: gettext("Items")}.get(
        field.kind, gettext("Number of participants")
    )


def _paths() -> list[tuple[str, str]]:
    return [
        (f"{code}.{name}", say(field.label))
        for code, stage in STAGES.items()
        for name, field in stage.all_fields.items()
    ]
