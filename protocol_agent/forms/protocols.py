from django import forms
from django.utils.translation import gettext_lazy as _

from core.forms import WorkspaceForm
from core.text import LANGUAGES


class ProtocolForm(WorkspaceForm):
    name = forms.CharField(
        label=_("Title"), max_length=300, help_text=_("A working title is enough. You can change it later.")
    )
    language = forms.ChoiceField(
        label=_("Language"), choices=LANGUAGES, help_text=_("Of the conversation and the Word file.")
    )
