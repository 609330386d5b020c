import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where an exception happened and its type, but not its text, which may quote a patient's data or a key."""

    def formatException(self, ei: Any) -> str:  # noqa: N802
        error: BaseException | None = ei[1]
        chain: list[BaseException] = []
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join("".join(traceback.format_tb(e.__traceback__)) + type(e).__qualname__ for e in reversed(chain))
