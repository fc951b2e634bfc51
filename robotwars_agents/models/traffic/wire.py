"""What one attempt really sent and received, which LiteLLM's own objects do not keep.

This is also where a request is turned into a stream. LiteLLM has no hook for that which every
provider obeys, so `httpx.AsyncClient.send` is wrapped, whichever transport is under it. The wrapper
does nothing outside `Wire.watching`, which leaves a host program's own calls as they were.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any

import httpx

from robotwars_agents.models.exchange import Streaming
from robotwars_agents.models.traffic.bodies import (
    Body,
    as_object,
    error_in,
    shows_work,
    status_named_by,
)
from robotwars_agents.models.traffic.stream_reader import StreamReader, is_stream
from robotwars_agents.models.traffic.streams import Stream, stream_for

# With one of these, a gateway says that it gave up on a request that it had passed on.
GATEWAY_CUTS = 408, 499, 502, 504, 520, 524
STREAM_TYPES = "text/event-stream", "application/x-ndjson"

# These describe the body as it came, and would be wrong for the one that is handed on.
_BODY_HEADERS = "content-length", "content-encoding", "transfer-encoding"
_SECONDS_TO_HANG_UP = 0.25  # how long a server has to end its response after the last event

_Send = Callable[[httpx.Request], Awaitable[httpx.Response]]
_current: ContextVar["Wire | None"] = ContextVar("wire", default=None)


class Wire:
    """One attempt's traffic.

    `status` is None until a response begins. If a 200 only turns the request away, as a stream does
    for a rate limit, it is the status that the error stands for.
    """

    def __init__(self, streaming: Streaming) -> None:
        self.streaming = streaming
        self.sent: Body = {}
        self.received: Body = {}
        self.status: int | None = None
        self.headers = httpx.Headers()
        self.error_text = ""
        self._send_error: Exception | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def log(self, call: dict[str, Any]) -> None:
        """LiteLLM's `logger_fn`. It may tell of a reply that did not pass through httpx."""
        if call.get("log_event_type") == "pre_api_call":
            self.sent = as_object(call["additional_args"].get("complete_input_dict"))
        elif self.status is None:
            self.received = as_object(call.get("original_response"))

    async def exchange(self, send: _Send, request: httpx.Request) -> httpx.Response:
        """Sends the request, and gives the response that it would have had with no stream."""
        if self._send_error:  # LiteLLM would send it again by itself, and no cap would count that.
            raise self._send_error
        stream = stream_for(request.url.path)
        try:
            async with aclosing(await send(self._as_streamed(request, stream))) as response:
                self.status = response.status_code
                self.headers = response.headers
                content = await self._read(response, stream)
        except Exception as error:
            self._send_error = error
            raise
        self.sent = self.sent or as_object(request.content)
        status = response.status_code
        headers = {k: v for k, v in response.headers.items() if k not in _BODY_HEADERS}
        if stream and response.is_success:
            headers["content-type"] = "application/json"
            if failed := error_in(self.received):
                has_output = stream.has_output or shows_work(self.received)
                status, content = self._as_error_response(failed, has_output=has_output)
        self.error_text = "" if status == 200 else content[:20_000].decode(errors="replace")
        return httpx.Response(status, headers=headers, content=content, request=request)

    def _as_streamed(self, request: httpx.Request, stream: Stream | None) -> httpx.Request:
        if not stream or self.streaming == "off" or is_signed(request):
            return request
        with_usage = self.streaming == "with usage"
        url, body = stream.request(
            str(request.url), json.loads(request.content), with_usage=with_usage
        )
        streamed = stream_request(request, url, body)
        # A gateway holds events back to compress them.
        streamed.headers["accept-encoding"] = "identity"
        return streamed

    async def _read(self, response: httpx.Response, stream: Stream | None) -> bytes:
        """The whole body, which is also kept as `received`."""
        if stream and response.is_success and await _is_stream(response):
            self.received = await _joined(response, stream)
            return json.dumps(self.received).encode()
        content = await response.aread()  # A server may ignore the request for a stream.
        self.received = as_object(content)
        return content

    def _as_error_response(self, error: Body, *, has_output: bool) -> tuple[int, bytes]:
        """The status and the body that this error would have had outside a 200."""
        status, is_turned_away = status_of_error(error, has_output=has_output)
        if is_turned_away:
            self.status = status
        content = json.dumps({"error": error}, ensure_ascii=False)
        return status, content.encode(errors="backslashreplace")


def is_signed(request: httpx.Request) -> bool:
    """Whether AWS has signed this request's body, which then cannot be changed."""
    return bool(request.headers.get("authorization", "").startswith("AWS4"))


def stream_request(request: httpx.Request, url: str, body: Body) -> httpx.Request:
    """A copy of a request of httpx or httpx2, with the address and the body of a stream."""
    headers = request.headers.copy()
    headers.pop("content-length", None)
    # A LiteLLM proxy gives a whole reply's cost in a header, and a stream's only if asked.
    headers["x-litellm-include-cost-in-streaming-usage"] = "true"
    content = json.dumps(body).encode()
    return type(request)(
        "POST", url, headers=headers, content=content, extensions=request.extensions
    )


def status_of_error(error: Body, *, has_output: bool) -> tuple[int, bool]:
    """The status that an error inside a 200 stands for, and whether no model had begun on it."""
    status = status_named_by(error) or httpx.codes.BAD_GATEWAY.value
    return status, not (has_output or status in GATEWAY_CUTS)


def is_watching() -> bool:
    """Whether the running code is making a model call of our own."""
    return _current.get() is not None


async def _is_stream(response: httpx.Response) -> bool:
    kind: str = response.headers.get("content-type", "")
    return kind.startswith(STREAM_TYPES) or is_stream(await response.aread())


async def _joined(response: httpx.Response, stream: Stream) -> Body:
    """Reads a stream, and gives the body that a plain request would have had."""
    reader = StreamReader(stream)
    try:
        # A connection can be used again only if it is read to its end. A server may hold it open.
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit:
                async for chunk in response.aiter_bytes():
                    reader.feed(chunk)
                    if reader.is_over and limit.when() is None:
                        limit.reschedule(asyncio.get_running_loop().time() + _SECONDS_TO_HANG_UP)
    except httpx.TransportError:
        if not (reader.is_over or (stream.has_ended and stream.has_bill)):
            raise
    return reader.body()


_plain_send = httpx.AsyncClient.send


@wraps(_plain_send)
async def _send(
    client: httpx.AsyncClient, request: httpx.Request, **options: Any
) -> httpx.Response:
    wire = _current.get()
    # LiteLLM may first make a request of another kind, such as for a token.
    if wire and request.method == "POST" and (wire.sent or stream_for(request.url.path)):
        options["stream"] = True
        return await wire.exchange(partial(_plain_send, client, **options), request)
    return await _plain_send(client, request, **options)


httpx.AsyncClient.send = _send  # type: ignore[assignment, method-assign]
