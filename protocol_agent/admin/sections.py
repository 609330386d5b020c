"""What differs between the admin's three sections."""

from dataclasses import replace
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.translation import gettext_lazy

from core.errors import InputError
from core.language import say
from core.text import Text
from core.views.support import Request
from protocol_agent.actions import playbook as actions
from protocol_agent.admin.entries import EntryAdmin
from protocol_agent.admin.forms import EntryForm, PromptForm, RuleForm, StageForm
from protocol_agent.domain.intent import deciding_rule
from protocol_agent.domain.intent_rules import INTENT_TITLES, RULE_TITLES
from protocol_agent.domain.playbook_entries import ADDED, Entry, Part, new_rule, rule_from
from protocol_agent.domain.stages import FIRST_STAGE
from protocol_agent.domain.vocabulary import tidy
from protocol_agent.models import PlaybookVersion
from protocol_agent.selectors.playbook import current_edition

_VERSION_COLUMNS = ("status", "version", "saved_by", "saved_at")


class StageAdmin(EntryAdmin):
    part, slug, editor = Part.STAGE, "stages", StageForm
    list_display = ("title", *_VERSION_COLUMNS)


class PromptAdmin(EntryAdmin):
    part, slug, editor = Part.PROMPT, "prompts", PromptForm
    list_display = ("title", *_VERSION_COLUMNS)


class RuleAdmin(EntryAdmin):
    part, slug, editor = Part.RULE, "rules", RuleForm
    list_display = ("title", "order", "intent", "switched_on", *_VERSION_COLUMNS)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def get_urls(self) -> list[URLPattern]:
        return [self.route("add/", self.add_view, "add"), *super().get_urls()]

    def entries(self) -> list[Entry]:
        return sorted(super().entries(), key=lambda entry: entry.in_use.get("priority", 0))

    def entry_or_404(self, key: str | None) -> Entry:
        return new_rule(ADDED) if key is None else super().entry_or_404(key)

    @admin.display(description=gettext_lazy("Order"))
    def order(self, row: Any) -> Any:
        return row.entry.in_use.get("priority")

    @admin.display(description=gettext_lazy("Intent"))
    def intent(self, row: Any) -> str | None:
        return say(INTENT_TITLES[row.entry.in_use["intent"]]) if row.entry.in_use else None

    @admin.display(description=gettext_lazy("Switched on"), boolean=True)
    def switched_on(self, row: Any) -> bool:
        return bool(row.entry.in_use.get("enabled"))

    def save(self, request: Request, form: EntryForm) -> PlaybookVersion | None:
        if form.entry.key == ADDED:
            return actions.add_rule(by=request.user, values=form.values)
        return super().save(request, form)

    def trial(self, form: EntryForm) -> dict[str, Any]:
        sample, focus = form.cleaned_data["sample"], form.cleaned_data["sample_focus"] or FIRST_STAGE
        entry, edition = replace(form.entry, edits=form.entry.edits_for(form.values), problem=None), current_edition()
        edition.check(entry)
        if not sample:
            raise InputError(Text("Write a message to try the rule on."), field="sample")
        decides = deciding_rule(sample, focus=focus, rules=edition.with_entry(entry).playbook.intent_rules)
        trial = {
            "read_as": tidy(sample),
            "holds": deciding_rule(sample, focus=focus, rules=[rule_from(entry)]) is not None,
            "rule": decides and RULE_TITLES.get(decides.name, Text.verbatim(decides.name)),
            "intent": decides and INTENT_TITLES[decides.intent],
        }
        return {"trial": trial}
