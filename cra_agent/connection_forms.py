from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from cra_agent.forms import time_zones
from cra_agent.models import Connection

MIN_REQUESTS_PER_MINUTE, MAX_REQUESTS_PER_MINUTE = 15, 6000


class ConnectionForm(forms.Form):
    redcap_url = forms.CharField(
        label=_("API address"),
        widget=forms.TextInput({"inputmode": "url", "spellcheck": "false", "autocomplete": "off"}),
        help_text=_("Such as https://redcap.example.org/api/. REDCap shows it under API, then API Documentation."),
    )
    redcap_token = forms.CharField(
        label=_("API token"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted and never shown again."),
    )
    server_time_zone = forms.ChoiceField(
        label=_("Time zone of the REDCap server"),
        required=False,
        choices=lambda: [("", _("Not known")), *time_zones()],
        help_text=_("If you are not sure, leave it: each pull then reads a day further back."),
    )

    def __init__(self, data: Any, *, stored: Connection | None) -> None:
        super().__init__(data)
        if stored:
            self.initial = {"redcap_url": stored.url, "server_time_zone": stored.server_time_zone}
            self.fields["redcap_token"].help_text = _("Leave it empty to keep the stored one.")


class LimitsForm(forms.Form):
    allowed_hosts = forms.CharField(
        label=_("Allowed hosts"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        help_text=_(
            "One a line, such as redcap.example.org or *.example.org. While the list is empty, any is allowed."
        ),
    )
    requests_per_minute = forms.IntegerField(
        label=_("Requests a minute to one host"),
        min_value=MIN_REQUESTS_PER_MINUTE,
        max_value=MAX_REQUESTS_PER_MINUTE,
        help_text=_(
            "For all studies together. Keep it at half of REDCap's own limit, which is usually 600: passing that gets "
            "this server's address banned."
        ),
    )
