"""Calls to the REDCap API. A call succeeds only with status 200 and a whole body of the expected shape."""

import json
import re
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import httpx2

from core.text import Text
from cra_agent.redcap.errors import PullError, Trouble, failure_of
from cra_agent.redcap.formats.files import MEGABYTE

T = TypeVar("T")
Entry = dict[str, Any]

CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 64 * MEGABYTE
RETRY_PAUSE = 1.0


class Client:
    """`wait_turn` is called before each request, to keep to the rate limit."""

    def __init__(self, url: str, token: str, *, timeout: float, wait_turn: Callable[[], None]) -> None:
        self._url, self._token, self._timeout, self._wait_turn = url, token, timeout, wait_turn
        self._http = httpx2.Client(
            follow_redirects=False,
            trust_env=False,  # a proxy named in the environment is not a host that anyone configured here
            verify=_certificates(),
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        )

    def close(self) -> None:
        self._http.close()

    def version(self) -> str:
        return self._call("version", {}, _version)

    def project(self) -> Entry:
        return self._call("project", {}, _project)

    def entries(self, content: str, **parameters: str | Sequence[str]) -> list[Entry]:
        form: dict[str, str] = {}
        for name, value in parameters.items():
            form |= {name: value} if isinstance(value, str) else {f"{name}[{n}]": v for n, v in enumerate(value)}
        return self._call(content, form, _entries)

    def _call(self, content: str, parameters: dict[str, str], read: Callable[[bytes], T | None]) -> T:
        form = {"token": self._token, "content": content, "format": "json", "returnFormat": "json", **parameters}
        try:
            return self._attempt(form, read)
        except PullError as error:
            if error.trouble is not Trouble.PASSING:
                raise
        time.sleep(RETRY_PAUSE)
        return self._attempt(form, read)

    def _attempt(self, form: dict[str, str], read: Callable[[bytes], T | None]) -> T:
        self._wait_turn()
        try:
            status, body = self._post(form)
        except httpx2.HTTPError as error:
            raise self._unreached(error) from None
        if status == 200:
            with suppress(ValueError, RecursionError):
                if (value := read(body)) is not None:
                    return value
        raise failure_of(status, body)

    def _post(self, form: dict[str, str]) -> tuple[int, bytes]:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._http.stream("POST", self._url, data=form) as response:
            if 300 <= response.status_code < 400:
                raise self._redirected(response.headers.get("location", ""))
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:  # a reply that trickles in never meets the time-out of one read
                    raise httpx2.ReadTimeout("")
                if len(body) > MAX_REPLY_BYTES:
                    reason = Text("REDCap's reply is larger than %(size)s MB.", size=MAX_REPLY_BYTES // MEGABYTE)
                    raise PullError(reason, Trouble.TOO_MUCH)
            return response.status_code, bytes(body)

    def _redirected(self, location: str) -> PullError:
        reason = Text(
            "The server redirects to “%(address)s”, and redirects are not followed. If that is the API's new address, "
            "enter it.",
            address=re.split(r"[?#;\0]", location.replace(self._token, "…"))[0][:200],
        )
        return PullError(reason)

    def _unreached(self, error: httpx2.HTTPError) -> PullError:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return PullError(Text("The server's certificate is not trusted. See SSL_CERT_FILE in the manual."))
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            return PullError(Text("The REDCap server cannot be reached. Check the address and the network."))
        if isinstance(error, httpx2.TimeoutException):
            reason = Text("REDCap did not answer within %(seconds)s seconds.", seconds=f"{self._timeout:g}")
            return PullError(reason, Trouble.SLOW)
        return PullError(Text("The connection to REDCap broke before its reply was complete."), Trouble.PASSING)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _version(body: bytes) -> str | None:
    found = re.fullmatch(r'\s*"?(\d{1,3}(?:\.\d{1,3}){1,3})"?\s*', body.decode("utf-8-sig"))
    return found[1] if found else None


def _project(body: bytes) -> Entry | None:
    value = _json(body)
    return value if isinstance(value, dict) and re.fullmatch(r"[0-9]{1,9}", str(value.get("project_id"))) else None


def _entries(body: bytes) -> list[Entry] | None:
    value = _json(body)
    return value if isinstance(value, list) and all(isinstance(entry, dict) for entry in value) else None


def _json(body: bytes) -> Any:
    """Numbers stay as they were written: REDCap sends some as text and some not, and 1.50 is not 1.5."""
    return json.loads(body.decode("utf-8-sig", errors="replace"), parse_int=str, parse_float=str, strict=False)
