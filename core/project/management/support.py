from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError

from core.errors import RefusedError
from core.models import User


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
