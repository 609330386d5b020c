from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from core.actions.accounts import record_command
from core.audit import SYSTEM
from core.errors import RefusedError
from core.models import User


class AuditedAccountCommand(BaseCommand):
    """Django's own account commands prompt and write for themselves, so what they changed is audited afterwards."""

    def handle(self, *args: Any, **options: Any) -> Any:
        passwords = dict(User.objects.values_list("pk", "password"))
        output = super().handle(*args, **options)
        for user in User.objects.all():
            if passwords.get(user.pk) != user.password:
                record_command(by=SYSTEM, user=user, command=type(self).__module__.rpartition(".")[2])
        return output


@contextmanager
def refusals_exit() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        raise CommandError(error, returncode=2) from None


def active_user(username: str) -> User:
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise CommandError(f"there is no active account named {username!r}", returncode=2)
    return user


def require_redis() -> None:
    if not settings.REDIS_URL:
        raise CommandError("set REDIS_URL first. Without it, `trialwright serve` does this work itself.", returncode=2)
