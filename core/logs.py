import logging
import re
import traceback
from typing import Any

_SECRET_ADDRESS = re.compile(r"(/(?:trigger|setup|password)/)\S+")


class PrivateFormatter(logging.Formatter):
    """Logs where an exception happened and its type, but not its text, which may quote a patient's data or a key."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """Django names the address of a request that failed, and these addresses are keys."""
        return _SECRET_ADDRESS.sub(r"\1…", super().formatMessage(record))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        error: BaseException | None = ei[1]
        chain: list[BaseException] = []
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join("".join(traceback.format_tb(e.__traceback__)) + type(e).__qualname__ for e in reversed(chain))
