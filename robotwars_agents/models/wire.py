"""What one attempt really sent and received, which LiteLLM's own objects do not keep.

This is also where a request is turned into a stream. LiteLLM has no hook for that which every
provider obeys, so its HTTP transport is wrapped. The wrapper does nothing outside `Wire.watching`,
which leaves a host program's own calls as they were.
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import httpx

from robotwars_agents.models.exchange import Streaming
from robotwars_agents.models.quiet_litellm import Transport
from robotwars_agents.models.responses import Body
from robotwars_agents.models.streams import Stream, stream_for

_OF_THE_OLD_BODY = "content-length", "content-encoding", "transfer-encoding"
_BAD_GATEWAY = 502

_current: ContextVar["Wire | None"] = ContextVar("wire", default=None)
_send = Transport.handle_async_request


class Wire:
    """One attempt's traffic. `status` is None until a response begins."""

    def __init__(self, streaming: Streaming) -> None:
        self.streaming = streaming
        self.sent: Body = {}
        self.received: Body = {}
        self.status: int | None = None
        self.headers = httpx.Headers()
        self.error_text, self._content = "", b""
        self._broken: Exception | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)
            # LiteLLM logs nothing of a call to the Responses API, and no response from an agent.
            self.received = self.received or _as_object(self._content)

    def log(self, call: dict[str, Any]) -> None:
        """LiteLLM's `logger_fn`."""
        if call.get("log_event_type") == "pre_api_call":
            self.sent = _as_object(call["additional_args"].get("complete_input_dict"))
        else:
            self.received = _as_object(call.get("original_response"))

    async def exchange(self, transport: Transport, request: httpx.Request) -> httpx.Response:
        """Sends the request, and gives a response whose body has all arrived."""
        if self._broken:  # LiteLLM would send it again by itself, and no cap would count that.
            raise self._broken
        # AWS signs the body, so it cannot be changed.
        is_signed = request.headers.get("authorization", "").startswith("AWS4")
        stream = None if self.streaming == "off" or is_signed else stream_for(request.url.path)
        try:
            asked = self._for_streaming(request, stream) if stream else request
            async with aclosing(await _send(transport, asked)) as response:
                self.status, self.headers = response.status_code, response.headers
                status, content = await self._read(response, stream)
        except Exception as error:
            self._broken = error
            raise
        self.sent, self._content = self.sent or _as_object(request.content), content
        headers = {k: v for k, v in response.headers.items() if k not in _OF_THE_OLD_BODY}
        if stream and response.is_success:
            headers["content-type"] = "application/json"
        body = httpx.ByteStream(content)
        return httpx.Response(status, headers=headers, stream=body, request=request)

    def _for_streaming(self, request: httpx.Request, stream: Stream) -> httpx.Request:
        with_usage = self.streaming == "with usage"
        url, body = stream.request(
            str(request.url), json.loads(request.content), with_usage=with_usage
        )
        headers = request.headers.copy()
        headers.pop("content-length", None)
        headers["accept-encoding"] = "identity"  # A gateway holds events back to compress them.
        content = json.dumps(body).encode()
        return httpx.Request(
            "POST", url, headers=headers, content=content, extensions=request.extensions
        )

    async def _read(self, response: httpx.Response, stream: Stream | None) -> tuple[int, bytes]:
        if stream and response.is_success and await _is_stream(response):
            status, whole = await _joined(response, stream)
            content = json.dumps(whole).encode()
        else:  # A server may ignore the request for a stream.
            status, content = response.status_code, await response.aread()
        if status != httpx.codes.OK:
            self.error_text = content[:20_000].decode(errors="replace")
        return status, content


async def _handle_request(transport: Transport, request: httpx.Request) -> httpx.Response:
    wire = _current.get()
    # LiteLLM may first make a request of another kind, such as for a token.
    if wire and request.method == "POST" and (wire.sent or stream_for(request.url.path)):
        return await wire.exchange(transport, request)
    return await _send(transport, request)


Transport.handle_async_request = _handle_request  # type: ignore[assignment, method-assign]


async def _is_stream(response: httpx.Response) -> bool:
    kind: str = response.headers.get("content-type", "")
    if kind.startswith(("text/event-stream", "application/x-ndjson")):
        return True
    # Some gateways label a stream as plain text or JSON.
    return (await response.aread()).lstrip().startswith((b"data:", b"event:", b":"))


async def _joined(response: httpx.Response, stream: Stream) -> tuple[int, Body]:
    """The status and the body that a plain request would have had. Half a reply is an error."""
    try:
        async with aclosing(_payloads(response)) as batches:  # type: ignore[type-var]
            async for batch in batches:
                for payload in batch:
                    if payload == b"[DONE]":  # Some servers give no finish reason, only the bill.
                        return _ending(stream, stream.has_ended or stream.has_bill)
                    event = json.loads(payload)
                    if event.get("error") or event.get("type") == "error":
                        return _as_error(event.get("error") or event)
                    stream.add(event)
        return _ending(stream, stream.has_ended)
    except httpx.TransportError:
        if stream.has_ended and stream.has_bill:
            return _ending(stream, is_whole=True)
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return _as_error("the stream was garbled")


def _ending(stream: Stream, is_whole: bool) -> tuple[int, Body]:
    if is_whole:
        return httpx.codes.OK, stream.whole()
    return _as_error("the stream ended before the reply did")


async def _payloads(response: httpx.Response) -> AsyncIterator[list[bytes]]:
    """The data of the events that each read completes. Comments and event names are left out."""

    def data_of(lines: list[bytes]) -> list[bytes]:
        found = (line.removeprefix(b"data:") for line in lines if line.startswith((b"data:", b"{")))
        return [data.strip() for data in found if data.strip()]

    rest = b""
    # Not `aiter_lines`, which also splits at characters that JSON allows inside a string.
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield data_of(lines)
    yield data_of([rest])


def _as_error(error: object) -> tuple[int, Body]:
    details = error if isinstance(error, dict) else {"message": str(error)}
    code = str(details.get("code"))
    is_status = code.isdecimal() and httpx.codes.is_error(int(code))
    return int(code) if is_status else _BAD_GATEWAY, {"error": details}


def _as_object(body: object) -> Body:
    if isinstance(body, str | bytes):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    return dict(body) if isinstance(body, dict) else {}
