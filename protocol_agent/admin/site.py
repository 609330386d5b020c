"""Django admin for the playbook alone. Other apps' models are never registered, and signing in is the product's."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver, include, path
from django.utils.translation import gettext_lazy
from django.views.generic import RedirectView

from core.audit import Access, require
from core.views.support import Request
from protocol_agent.admin.sections import PromptAdmin, RuleAdmin, StageAdmin
from protocol_agent.models import IntentRuleVersion, PromptVersion, StageVersion
from protocol_agent.selectors.playbook import current_edition


class PlaybookSite(AdminSite):
    site_title = site_header = "Trialwright"
    index_title = gettext_lazy("Stages, prompts and intent rules")
    index_template = app_index_template = "admin/protocol_agent/index.html"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def for_administrators(request: Request, *args: Any, **kwargs: Any) -> Any:
            require(request.user, Access.ADMINISTRATOR)
            return view(request, *args, **kwargs)

        return for_administrators

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """Leaves out Django's own pages for signing in and changing a password, which would not be audited."""
        return [
            path("", self.admin_view(self.index), name="index"),
            path("login/", RedirectView.as_view(pattern_name="admin:index")),
            path("jsi18n/", self.admin_view(self.i18n_javascript), name="jsi18n"),
            path("<slug:app_label>/", self.admin_view(self.app_index), name="app_list"),
            *(
                path(f"protocol_agent/{section.slug}/", include(section.urls))
                for section in self._registry.values()
                if isinstance(section, StageAdmin | PromptAdmin | RuleAdmin)
            ),
        ]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        unusable = [
            (entry, f"admin:protocol_agent_{SECTIONS[entry.part]._meta.model_name}_history")
            for entry in current_edition().unusable
        ]
        return super().each_context(request) | {"unusable": unusable}


SECTIONS = {StageAdmin.part: StageVersion, PromptAdmin.part: PromptVersion, RuleAdmin.part: IntentRuleVersion}
site = PlaybookSite()
site.register(StageVersion, StageAdmin)
site.register(PromptVersion, PromptAdmin)
site.register(IntentRuleVersion, RuleAdmin)
