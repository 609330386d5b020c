import json
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from llm import selectors
from llm.endpoint import Endpoint, Use, parse_extra_body, tidy_address

LITERAL = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


class SettingsForm(forms.Form):
    base_url = forms.CharField(
        label=_("Server address"),
        max_length=500,
        widget=forms.TextInput(LITERAL | {"inputmode": "url"}),
        help_text=_("The base address of an OpenAI-compatible API. It usually ends in /v1."),
    )
    model = forms.CharField(label=_("Model name"), max_length=200, widget=forms.TextInput(LITERAL))
    api_key = forms.CharField(
        label=_("API key"),
        max_length=4000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted and never shown again. A local server may need none."),
    )
    no_key = forms.BooleanField(label=_("Use no key"), required=False)
    json_schema = forms.BooleanField(
        label=_("The server enforces JSON schemas"),
        required=False,
        help_text=_("Turn this on for OpenAI, vLLM or llama.cpp. Leave it off for DeepSeek, or if unsure."),
    )
    extra_body = forms.CharField(
        label=_("Extra parameters"),
        max_length=4000,
        required=False,
        widget=forms.Textarea(LITERAL | {"rows": 2, "class": "font-monospace"}),
        help_text=_("Optional. A JSON object that is added to each request, for the provider's own switches."),
    )

    def __init__(self, data: Any, use: Use) -> None:
        super().__init__(data, auto_id="id_%s" if use is Use.CHAT else "id_embedding_%s")
        self.use = use
        if use is Use.EMBEDDING:
            del self.fields["json_schema"], self.fields["extra_body"]
        self.saved = saved = selectors.saved_settings(use)
        if saved:
            self.initial = {
                "base_url": saved.base_url,
                "model": saved.model,
                "json_schema": saved.json_schema,
                "extra_body": json.dumps(saved.extra_body, ensure_ascii=False) if saved.extra_body else "",
            }
        if saved and saved.encrypted_key:
            self.fields["api_key"].help_text = _("A key is saved. Leave this empty to keep it for the same address.")
        else:
            del self.fields["no_key"]

    def endpoint(self) -> Endpoint:
        typed = self.cleaned_data
        base_url = tidy_address(typed["base_url"])
        api_key = "" if typed.get("no_key") else typed["api_key"] or selectors.kept_key(self.use, base_url)
        extra_body = parse_extra_body(typed.get("extra_body", ""))
        return Endpoint(base_url, typed["model"], api_key, typed.get("json_schema", False), extra_body)
