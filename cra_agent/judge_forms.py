"""The forms of the soft rules, suggestions and coverage pages."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.language import say_later
from cra_agent.domain.coverage import LONGEST_TEXT, MARKS, TITLES
from cra_agent.domain.judging import LARGEST_BUDGET


def _lines(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": ""})


class BudgetForm(forms.Form):
    budget = forms.IntegerField(
        label=_("Rows that one run may send to the model"),
        min_value=0,
        max_value=LARGEST_BUDGET,
        help_text=_("A row is sent again only when its values or the rule change. With 0, nothing is sent."),
    )


class ReadingForm(forms.Form):
    document = forms.IntegerField(required=False)


class RejectionForm(forms.Form):
    reason = forms.CharField(required=False, max_length=LONGEST_TEXT)


class RequirementForm(forms.Form):
    passage = forms.CharField(
        label=_("Passage of the protocol"),
        max_length=LONGEST_TEXT,
        widget=_lines(3),
        help_text=_("Paste one sentence or criterion. If the uploaded protocol has it, its page is filled in."),
    )
    page = forms.IntegerField(label=_("Page"), required=False, min_value=1, max_value=100_000)


class CoverForm(forms.Form):
    rules = forms.MultipleChoiceField(
        label=_("Rules that check it"), required=False, widget=forms.CheckboxSelectMultiple({"class": "ticks"})
    )
    mark = forms.ChoiceField(
        label=_("If no rule checks it"),
        required=False,
        widget=forms.RadioSelect,
        choices=[("", say_later(TITLES["uncovered"])), *((mark.value, say_later(TITLES[mark])) for mark in MARKS)],
    )
    note = forms.CharField(
        label=_("Note"),
        required=False,
        max_length=LONGEST_TEXT,
        widget=_lines(2),
        help_text=_("Every member can read it."),
    )

    def __init__(self, *args: Any, codes: Iterable[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if choices := [(code, code) for code in codes]:
            self.fields["rules"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["rules"]
