"""Keeps other services' credentials unreadable in the database and in its backups."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from core.errors import ConflictError
from core.text import Text


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("core.secrets", "key", algorithm="sha256").digest()))


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        reason = Text("A stored credential was saved under another secret key. Enter it again.")
        raise ConflictError(reason, code="unreadable_secret") from None
