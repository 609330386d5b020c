"""The OpenAI-compatible client. Importing it takes seconds, so the gateway does so at the first call."""

import json
import re
import ssl
from collections.abc import Callable, Generator, Iterator
from functools import cache, partial
from typing import Any

import httpx2
import openai
import openai.resources.chat  # the client would import it on first use, while the time-out runs

from llm.embeddings import Answer
from llm.endpoint import Endpoint
from llm.errors import Fault, ModelError
from llm.wire import Chunk

MAX_RESPONSE_BYTES = 64 * 2**20
CONNECT_SECONDS = 10
NO_CREDIT_CODES = {"Arrearage", "insufficient_quota", "insufficient_user_quota"}
FILTER_CODES = {"content_filter", "data_inspection_failed", "DataInspectionFailed"}
FAILURES = (
    openai.APIStatusError,
    openai.APIConnectionError,
    httpx2.HTTPError,
    httpx2.InvalidURL,
    httpx2.SSEError,
    ValueError,
    RecursionError,
)
FAULT_OF_STATUS = {
    401: Fault.KEY_REFUSED,
    402: Fault.NO_CREDIT,
    403: Fault.KEY_REFUSED,
    404: Fault.NOT_FOUND,
    405: Fault.NOT_FOUND,
    408: Fault.BUSY,
    409: Fault.BUSY,
    429: Fault.BUSY,
    501: Fault.REJECTED,
    503: Fault.BUSY,
}


def chunks(
    endpoint: Endpoint, body: dict[str, Any], *, timeout: float, overdue: Callable[[], bool]
) -> Generator[Chunk, None, None]:
    """Makes one request. Closing the generator closes the connection."""
    parameters = {name: value for name, value in body.items() if name != "messages"}
    try:
        with (
            _client(endpoint, timeout, overdue) as client,
            client.chat.completions.create(
                model=endpoint.model, messages=body["messages"], stream=True, extra_body=parameters
            ) as answer,
        ):
            yield from _read(answer.response, endpoint)
        return
    except FAILURES as error:
        failure = _our_error(error, endpoint)
    raise failure  # outside the handler, so that the provider's exception and its text are not chained to ours


def embeddings(endpoint: Endpoint, body: dict[str, Any], *, timeout: float, overdue: Callable[[], bool]) -> Answer:
    """Makes one request."""
    try:
        with _client(endpoint, timeout, overdue) as client:
            answer = client.post("/embeddings", body=body, cast_to=httpx2.Response)
            return Answer.model_validate(_json(answer.text, endpoint))
    except FAILURES as error:
        failure = _our_error(error, endpoint)
    raise failure


def _our_error(error: Exception, endpoint: Endpoint) -> ModelError:
    if isinstance(error, openai.APIStatusError):
        return _refusal(error.body, endpoint, error.status_code, error.response.headers.get("Retry-After", ""))
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        unconnected = isinstance(error.__cause__, httpx2.ConnectTimeout)
        return ModelError(Fault.UNREACHABLE if unconnected else Fault.TIMEOUT)
    if isinstance(error, openai.APIConnectionError | httpx2.InvalidURL):
        return ModelError(Fault.CERTIFICATE if _caused_by_tls(error) else Fault.UNREACHABLE)
    if isinstance(error, ValueError | RecursionError | httpx2.SSEError | httpx2.DecodingError):
        return ModelError(Fault.UNREADABLE)
    return ModelError(Fault.CUT_OFF)


def _client(endpoint: Endpoint, timeout: float, overdue: Callable[[], bool]) -> openai.OpenAI:
    def watch(response: httpx2.Response) -> None:
        if isinstance(response.stream, httpx2.SyncByteStream):
            response.stream = _Watched(response.stream, overdue)

    transport = httpx2.Client(
        verify=_tls_context(),
        follow_redirects=False,
        trust_env=endpoint.host not in ("localhost", "127.0.0.1", "::1"),  # a proxy cannot reach this machine's model
        event_hooks={"request": [partial(_set_headers, endpoint.api_key)], "response": [watch]},
    )
    return openai.OpenAI(
        base_url=endpoint.base_url,
        api_key="set-with-the-headers",
        max_retries=0,
        timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        http_client=transport,
    )


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _set_headers(api_key: str, request: httpx2.Request) -> None:
    """Replaces all of the client's headers, to which it adds whatever the OPENAI_* variables hold."""
    request.headers = httpx2.Headers(
        {
            "Host": request.url.netloc.decode(),
            "Accept": "text/event-stream, application/json",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.read())),
            "User-Agent": "Trialwright",
        }
        | ({"Authorization": f"Bearer {api_key}"} if api_key else {})
    )


class _Watched(httpx2.SyncByteStream):
    """Checks the deadline on raw bytes, since keep-alives reset the read time-out and never surface as chunks."""

    def __init__(self, stream: httpx2.SyncByteStream, overdue: Callable[[], bool]) -> None:
        self._stream = stream
        self._overdue = overdue

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for piece in self._stream:
            size += len(piece)
            if size > MAX_RESPONSE_BYTES:
                raise ModelError(Fault.TOO_LONG)
            if self._overdue():
                raise ModelError(Fault.TIMEOUT)
            yield piece

    def close(self) -> None:
        self._stream.close()


def _read(response: httpx2.Response, endpoint: Endpoint) -> Iterator[Chunk]:
    if "text/event-stream" not in response.headers.get("Content-Type", "").lower():
        response.read()
        whole = _chunk(response.text, endpoint)
        if not whole.choices:
            raise ModelError(Fault.UNREADABLE)
        yield whole
        return
    for event in httpx2.EventSource(response):
        if event.data.startswith("[DONE]"):
            return
        if event.data.strip() and event.event != "ping":
            yield _chunk(event.data, endpoint)


def _chunk(text: str, endpoint: Endpoint) -> Chunk:
    return Chunk.model_validate(_json(text, endpoint))


def _json(text: str, endpoint: Endpoint) -> object:
    data = json.loads(text)  # unlike pydantic's parser, this accepts half of a surrogate pair
    if isinstance(data, dict) and data.get("error"):
        raise _refusal(data["error"], endpoint)
    return data


def _refusal(error: object, endpoint: Endpoint, status: int | None = None, retry_after: str = "") -> ModelError:
    """`status` is None for an error that came inside a successful response."""
    details = error if isinstance(error, dict) else {}
    code = _token(details.get("code"), endpoint) or _token(details.get("type"), endpoint)
    meant = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else 500)
    # DashScope uses OpenAI's code for an empty account to mean a rate limit.
    rate_limit = code == "insufficient_quota" and endpoint.host.endswith(".aliyuncs.com")
    if code in NO_CREDIT_CODES and not rate_limit:
        fault = Fault.NO_CREDIT
    elif code in FILTER_CODES:
        fault = Fault.FILTERED
    elif meant < 400:
        fault = Fault.REDIRECTED
    else:
        fault = FAULT_OF_STATUS.get(meant, Fault.REJECTED if meant < 500 else Fault.SERVER_ERROR)
    wait = float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else 0
    return ModelError(fault, status=status, code=code, param=_token(details.get("param"), endpoint), retry_after=wait)


def _token(value: object, endpoint: Endpoint) -> str:
    """A provider's code, if it is one short word that cannot be a sentence, a telephone number or the key."""
    word = str(value or "")
    echoes_key = len(endpoint.api_key) >= 8 and endpoint.api_key[:8] in word
    return word if re.fullmatch(r"[A-Za-z][A-Za-z_.-]{0,59}|[0-9]{1,6}", word) and not echoes_key else ""


def _caused_by_tls(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None and not isinstance(error, ssl.SSLEOFError)
