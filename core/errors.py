"""The refusals that the command line, the pages and the API each turn into their own kind of answer."""

from typing import Any

from core.text import Text


class RefusedError(Exception):
    """Something was not done, for a reason that the person can read and act on."""

    http_status = 400

    def __init__(self, reason: Text) -> None:
        super().__init__(str(reason))
        self.reason = reason


class InputError(RefusedError):
    """A file or value cannot be used. `field` names the input at fault, where one is."""

    def __init__(self, reason: Text, *, field: str | None = None) -> None:
        super().__init__(reason)
        self.field = field


class NotAllowedError(RefusedError):
    """The person's role does not include this action."""

    http_status = 403


class ConflictError(RefusedError):
    """The object is not in a state that allows this. The API passes on `code` and `details`."""

    http_status = 409

    def __init__(self, reason: Text, *, code: str, **details: Any) -> None:
        super().__init__(reason)
        self.code = code
        self.details = details
