from collections.abc import Callable
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.tokens import default_token_generator
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from core.models import AuditEvent, Membership, User, Workspace

Trail = Callable[[Any, User], QuerySet[AuditEvent]]  # the entries of a workspace that a member may read


def members(workspace: Workspace) -> QuerySet[Membership]:
    return workspace.memberships.select_related("user").order_by("user__username")


def audit_trail(workspace: Workspace | None) -> QuerySet[AuditEvent]:
    """With no workspace: what was done to accounts and settings."""
    return AuditEvent.objects.filter(workspace=workspace).select_related("actor").order_by("-pk")


def whole_trail(workspace: Workspace, reader: User) -> QuerySet[AuditEvent]:
    return audit_trail(workspace)


def setup_token() -> str | None:
    """The secret of the link that creates the administrator. It ends for good once one has a password."""
    if User.objects.filter(is_superuser=True).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    if AuditEvent.objects.filter(workspace=None, action="account.set_up").exists():
        return None
    return salted_hmac("core.setup", "administrator", algorithm="sha256").hexdigest()[:40]


def password_path(user: User) -> str:
    """Works until the password changes or the user signs in, and for three days at most."""
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password-link", args=[user_id, default_token_generator.make_token(user)])
