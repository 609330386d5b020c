from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare
from knox.models import AuthToken

from core import live, selectors
from core.actions.members import join_demo
from core.audit import Access, Actor, Change, action, require
from core.errors import ConflictError, InputError
from core.models import User, Workspace
from core.text import Text


@action("account.create", Text("Created an account"), needs=Access.ADMINISTRATOR)
def create_account(*, by: Actor, username: str, name: str = "", administrator: bool = False) -> Change[User]:
    """The account has no password until its owner follows a one-time link."""
    username = User.normalize_username(username)
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError:
        reason = Text("A username has up to 150 letters, digits and the signs @ . + - _, with no spaces.")
        raise InputError(reason, field="username") from None
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(Text("The username “%(name)s” is taken.", name=username), field="username")
    user = User.objects.create_user(username, first_name=name, is_superuser=administrator, is_staff=administrator)
    for demo in Workspace.objects.filter(is_demo=True):
        join_demo(demo, user)
    return Change(user, user, after={"username": username, "name": name, "administrator": administrator})


@action("account.set_up", Text("Set up the first administrator"), needs=Access.SYSTEM_ONLY)
def set_up_administrator(*, by: Actor, token: str, username: str, name: str, password: str) -> Change[User]:
    if not constant_time_compare(token, selectors.setup_token() or "") or not token:
        raise ConflictError(Text("This link has been used already."), code="used")
    # `trialwright token --create` may have made this administrator, who then has no password yet.
    user = User.objects.filter(username=username, is_superuser=True).first()
    user = user or create_account(by=by, username=username, name=name, administrator=True)
    set_password(by=user, user=user, password=password)
    return Change(user, user, after={"username": user.username})


@action("account.set_password", Text("Set a password"), needs=Access.ANY_USER)
def set_password(*, by: Actor, user: User, password: str) -> Change[None]:
    _require_self_or_administrator(by, user)
    user.set_password(password)
    user.save(update_fields=["password"])
    return Change(None, user, after={"username": user.username})


@action("account.password_link", Text("Made a password link"), needs=Access.ADMINISTRATOR)
def make_password_link(*, by: Actor, user: User) -> Change[str]:
    return Change(selectors.password_path(user), user, after={"username": user.username})


@action("account.set_active", Text("Turned an account on or off"), needs=Access.ADMINISTRATOR)
def set_active(*, by: Actor, user: User, active: bool) -> Change[None]:
    if user == by:
        raise ConflictError(Text("You cannot turn off your own account."), code="own_account")
    if not User.objects.filter(pk=user.pk, is_active=not active).update(is_active=active):
        return Change(None)
    for workspace_id in user.memberships.values_list("workspace", flat=True):
        live.disconnect_member(workspace_id, user.pk)
    named = {"username": user.username}
    return Change(None, user, {**named, "active": not active}, {**named, "active": active})


@action("account.command", Text("Changed an account from the command line"), needs=Access.SYSTEM_ONLY)
def record_command(*, by: Actor, user: User, command: str) -> Change[None]:
    return Change(None, user, after={"username": user.username, "administrator": user.is_superuser, "command": command})


@action("token.create", Text("Created an API token"), needs=Access.ANY_USER)
def create_token(*, by: Actor, user: User) -> Change[str]:
    """Only the token's hash is kept, so it can be shown just this once."""
    _require_self_or_administrator(by, user)
    stored, token = AuthToken.objects.create(user)
    return Change(token, user, after={"username": user.username, "token": stored.token_key[:6] + "…"})


@action("token.revoke", Text("Revoked API tokens"), needs=Access.ANY_USER)
def revoke_tokens(*, by: Actor, user: User) -> Change[None]:
    _require_self_or_administrator(by, user)
    count, _ = AuthToken.objects.filter(user=user).delete()
    return Change(None, user if count else None, before={"username": user.username, "tokens": count})


def _require_self_or_administrator(by: Actor, user: User) -> None:
    if by != user:
        require(by, Access.ADMINISTRATOR)
