"""The list, editor and history that stages, prompts and intent rules share.

Django admin would list rows and save them. Here most entries have no row, and every save is an action.
"""

from collections.abc import Callable
from typing import Any, ClassVar, cast

from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy

from core.errors import ConflictError, InputError
from core.language import say
from core.text import Text
from core.views.support import Request, page_of, posted, refusals_shown_on
from protocol_agent.actions import playbook as actions
from protocol_agent.admin.forms import EntryForm, RestoreForm
from protocol_agent.admin.history import with_diffs
from protocol_agent.domain.playbook_entries import Entry, Part
from protocol_agent.models import PlaybookVersion
from protocol_agent.selectors.playbook import current_edition, latest_versions, versions_of


class EntryList(ChangeList):
    """Each entry's latest version, or an unsaved version 0 for one that was never edited."""

    model_admin: "EntryAdmin"

    def get_results(self, request: HttpRequest) -> None:
        part = self.model_admin.part
        saved = {version.key: version for version in latest_versions().filter(part=part).select_related("author")}
        rows: list[Any] = []
        for entry in self.model_admin.entries():
            rows.append(saved.get(entry.key) or PlaybookVersion(part=part, key=entry.key, number=0))
            rows[-1].entry = entry
        self.result_list, self.paginator = rows, Paginator(rows, len(rows))
        self.result_count = self.full_result_count = len(rows)
        self.show_full_result_count = self.show_admin_actions = self.can_show_all = self.multi_page = False

    def url_for_result(self, result: Any) -> str:
        return self.model_admin.url("change", result.key)


class EntryAdmin(admin.ModelAdmin[PlaybookVersion]):
    part: ClassVar[Part]
    slug: ClassVar[str]
    editor: ClassVar[type[EntryForm]]

    actions = None
    sortable_by = ()
    change_form_template = "admin/protocol_agent/edit.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.changelist_view, "changelist"),
            self.route("<str:object_id>/change/", self.change_view, "change"),
            self.route("<str:object_id>/history/", self.history_view, "history"),
        ]

    def route(self, address: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        return path(address, self.admin_site.admin_view(view), name=f"protocol_agent_{self.opts.model_name}_{name}")

    def url(self, name: str, *args: str) -> str:
        return reverse(f"admin:protocol_agent_{self.opts.model_name}_{name}", args=args)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return EntryList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def entries(self) -> list[Entry]:
        return current_edition().of(self.part)

    def entry_or_404(self, key: str | None) -> Entry:
        entry = current_edition().entries.get((self.part, key or ""))
        if entry is None:
            raise Http404
        return entry

    @admin.display(description=gettext_lazy("Name"))
    def title(self, row: Any) -> str:
        return say(row.entry.title)

    @admin.display(description=gettext_lazy("Status"))
    def status(self, row: Any) -> str:
        if row.entry.problem:
            return gettext("Edits not in use")
        if row.entry.is_added:
            return gettext("Added here")
        return gettext("Edited") if row.entry.edits else gettext("Built-in default")

    @admin.display(description=gettext_lazy("Version"))
    def version(self, row: Any) -> int | None:
        return row.number or None

    @admin.display(description=gettext_lazy("Saved by"))
    def saved_by(self, row: Any) -> Any:
        return row.author

    @admin.display(description=gettext_lazy("Saved at"))
    def saved_at(self, row: Any) -> Any:
        return row.created_at

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        entry = self.entry_or_404(object_id)
        if not entry.default:
            return redirect(self.url("history", entry.key))
        form, context = self.editor(entry, posted(request)), {}
        if form.is_valid():
            with refusals_shown_on(form):
                if "_try" in request.POST:
                    context = self.trial(form)
                else:
                    return self._saved(request, self.save(cast("Request", request), form), entry)
            if form.errors and "_try" not in request.POST:
                context = self._missed(form, self.entry_or_404(object_id))
        return self._editor_page(request, form, context)

    def save(self, request: Request, form: EntryForm) -> PlaybookVersion | None:
        based_on = form.cleaned_data["based_on"]
        return actions.edit(by=request.user, part=self.part, key=form.entry.key, values=form.values, based_on=based_on)

    def trial(self, form: EntryForm) -> dict[str, Any]:
        """What to show of values that are tried and not saved."""
        raise Http404

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        entry, form = self.entry_or_404(object_id), RestoreForm(posted(request))
        if form.is_valid():
            try:
                by = cast("Request", request).user
                self._announce(request, actions.restore(by=by, part=self.part, key=entry.key, **form.cleaned_data))
            except (InputError, ConflictError) as error:
                messages.error(request, say(error.reason))
            return redirect(self.url("history", entry.key) if entry.default else self.url("changelist"))
        page = page_of(request, versions_of(entry))
        context = {
            "title": gettext("History"),
            "page": page,
            "versions": with_diffs(page, self.editor(entry).fields if entry.default else {}),
        }
        return TemplateResponse(request, "admin/protocol_agent/history.html", self._frame(request, entry) | context)

    def _missed(self, form: EntryForm, entry: Entry) -> dict[str, Any]:
        """Shows the versions that the editor had not seen. Having seen them, they may save over them."""
        missed = list(versions_of(entry).filter(number__gt=form.cleaned_data["based_on"]))
        typed = cast("QueryDict", form.data).copy()
        typed["based_on"] = str(entry.number)
        form.data = typed
        return {"missed": with_diffs(missed, form.fields)}

    def _saved(self, request: HttpRequest, version: PlaybookVersion | None, entry: Entry) -> HttpResponse:
        self._announce(request, version)
        if "_continue" in request.POST:
            return redirect(self.url("change", version.key if version else entry.key))
        return redirect(self.url("changelist"))

    def _announce(self, request: HttpRequest, version: PlaybookVersion | None) -> None:
        if version:
            messages.success(request, say(Text("Saved as version %(number)s, and in use now.", number=version.number)))
        else:
            messages.info(request, gettext("Nothing differed, so no version was made."))

    def _editor_page(self, request: HttpRequest, form: EntryForm, context: dict[str, Any]) -> HttpResponse:
        fieldsets: Any = form.fieldsets()
        editor = {
            "title": say(form.entry.title),
            "adminform": AdminForm(cast("Any", form), fieldsets, {}, model_admin=self),
            "errors": form.errors,
            "media": self.media,
            "inline_admin_formsets": [],
        }
        return self.render_change_form(request, self._frame(request, form.entry) | editor | context)

    def _frame(self, request: HttpRequest, entry: Entry) -> dict[str, Any]:
        return self.admin_site.each_context(request) | {"opts": self.opts, "entry": entry}
