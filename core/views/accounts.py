"""Getting in, and one's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from core import selectors
from core.actions import accounts
from core.audit import SYSTEM
from core.forms import SetupForm
from core.views.support import Request, posted, refusals_shown_on


@login_not_required
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, selectors.setup_token() or ""):
        return render(request, "core/link_ended.html", status=404)
    form = SetupForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            values = {name: form.cleaned_data[name] for name in ("username", "name", "password")}
            login(request, accounts.set_up_administrator(by=SYSTEM, token=token, **values))
            return redirect("home")
    return render(request, "core/set_up.html", {"form": form})


class SignIn(auth_views.LoginView):
    template_name = "core/sign_in.html"
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(awaits_setup=selectors.setup_token() is not None, **kwargs)


class PasswordLink(auth_views.PasswordResetConfirmView):
    def get_template_names(self) -> list[str]:
        return ["core/set_password.html" if self.validlink else "core/link_ended.html"]

    def form_valid(self, form: Any) -> HttpResponse:
        accounts.set_password(by=form.user, user=form.user, password=form.cleaned_data["new_password1"])
        del self.request.session[auth_views.INTERNAL_RESET_SESSION_TOKEN]
        login(self.request, form.user)
        return redirect("home")


def account(request: Request, token: str = "") -> HttpResponse:
    form = PasswordChangeForm(request.user, None if token else posted(request))
    if form.is_valid():
        accounts.set_password(by=request.user, user=request.user, password=form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, _("Your password is changed."))
        return redirect("account")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    context = {"form": form, "token": token, "tokens": AuthToken.objects.filter(user=request.user).count()}
    return render(request, "core/account.html", context)


@require_POST
def create_token(request: Request) -> HttpResponse:
    return account(request, accounts.create_token(by=request.user, user=request.user))


@require_POST
def revoke_tokens(request: Request) -> HttpResponse:
    accounts.revoke_tokens(by=request.user, user=request.user)
    messages.success(request, _("Your API tokens no longer work."))
    return redirect("account")
