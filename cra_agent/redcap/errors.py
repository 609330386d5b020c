"""Why a call to REDCap failed. REDCap's own words can quote a participant's data, so they are never passed on."""

import re
from collections.abc import Collection
from enum import Enum, auto

from core.errors import RefusedError
from core.text import Text


class Trouble(Enum):
    LASTING = auto()  # asking again would not help, or would risk a ban
    PASSING = auto()
    SLOW = auto()
    TOO_MUCH = auto()  # fewer records at a time may work
    DENIED = auto()  # this token or this server does not have the call
    NONE_DEFINED = auto()  # REDCap's way to say that nothing repeats


class PullError(RefusedError):
    http_status = 502

    def __init__(self, reason: Text, trouble: Trouble = Trouble.LASTING) -> None:
        super().__init__(reason)
        self.trouble = trouble


def unexpected_reply() -> PullError:
    return PullError(Text("REDCap's reply was cut short or is not what was asked for."), Trouble.PASSING)


def not_sent(subjects: Collection[str]) -> PullError:
    if all(re.fullmatch("[0-9a-f]{32}", subject) for subject in subjects):
        return PullError(Text("REDCap hides the record ids from this token. Give its user the Full Data Set right."))
    return PullError(Text("Subjects that REDCap lists but did not send: %(count)s.", count=len(subjects)))


def failure_of(status: int, body: bytes) -> PullError:
    """For a reply that is not the data, whatever its status says."""
    words = (body[:2000] + body[-2000:]).decode(errors="replace").lower()
    start = words.lstrip("\ufeff \t\r\n")
    if status == 429 or "banned" in words:
        return PullError(Text("REDCap says that this address sends too many requests. Tell its administrator."))
    if "out of server memory" in words or "allowed memory size" in words:
        return PullError(Text("REDCap ran out of memory."), Trouble.TOO_MUCH)
    if start.startswith("the hostname ("):
        return PullError(Text("REDCap cannot reach its own database."), Trouble.PASSING)
    if status >= 500 and status != 501:
        reason = Text("The REDCap server failed (HTTP %(status)s).", status=status)
        return PullError(reason, Trouble.SLOW if status == 504 else Trouble.PASSING)
    if start.startswith("<") and "<error>" not in words:
        reason = Text(
            "The address answered with a web page (HTTP %(status)s), such as a sign-in or maintenance page, and not "
            "with data. The API's address usually ends in /api/.",
            status=status,
        )
        return PullError(reason)
    if status != 200 or "error" in start[:80]:
        return _refusal(status, words)
    return unexpected_reply()


def _refusal(status: int, words: str) -> PullError:
    if "does not contain any repeating" in words:
        return PullError(Text("Nothing repeats in this project."), Trouble.NONE_DEFINED)
    if status == 401 or "permissions to use the api" in words:
        return PullError(Text("REDCap does not accept the token. It may be mistyped, revoked or regenerated."))
    if status == 403 or "privileges" in words:
        reason = Text("The token's user lacks a right in REDCap. It needs API Export and the Full Data Set.")
        return PullError(reason, Trouble.DENIED)
    reason = Text("REDCap answered with an error (HTTP %(status)s).", status=status)
    return PullError(reason, Trouble.DENIED if status in (400, 501) else Trouble.LASTING)
