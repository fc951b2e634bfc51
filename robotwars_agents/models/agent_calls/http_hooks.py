"""Wraps Python's HTTP clients, so that an agent's model calls are seen below any framework.

Importing this installs the wrappers. They hand any other request on unchanged.
"""

import urllib.request
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import aiohttp
import httpx
import httpx2
import requests

from robotwars_agents.models.agent_calls import following
from robotwars_agents.models.agent_calls.http_call import HttpCall, watch
from robotwars_agents.models.traffic.bodies import as_object
from robotwars_agents.models.traffic.wire import is_signed, stream_request

_BAD_REQUESTS = 400, 422
_is_sending = ContextVar("robotwars_is_sending", default=False)


def _may_be_an_agent_call() -> bool:
    """Whether a request that is sent now may be an agent's model call that is not yet counted.

    One client may send through another, and only the outer one counts the call.
    """
    is_possible = following.is_in_an_agent() or following.is_anyone_deciding()
    return is_possible and not _is_sending.get()


@contextmanager
def _sending(call: HttpCall) -> Iterator[None]:
    token = _is_sending.set(True)
    try:
        with _reading(call):
            yield
    finally:
        _is_sending.reset(token)


@contextmanager
def _reading(call: HttpCall) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        call.broke(error)
        raise


class _Relay:
    """Shows a call each piece of its response, and gives what the agent is to get of that piece."""

    def __init__(self, call: HttpCall, *, hides_usage: bool) -> None:
        self._call = call
        self._hides_usage = hides_usage  # We asked for it, so the agent does not expect it.
        self._rest = b""  # what has not been handed on yet
        self._is_fetching = False

    @contextmanager
    def fetching(self) -> Iterator[None]:
        """A block that waits for the next piece. At the body's end, httpx closes it in there."""
        self._is_fetching = True
        try:
            yield
        finally:
            self._is_fetching = False

    def forward(self, chunk: Any) -> Any:
        """Shows the call a chunk, and gives what the agent gets. None is the end of the body."""
        if chunk is None:
            self._call.ended()
            return self._rest
        self._call.read(chunk.encode() if isinstance(chunk, str) else chunk)
        if not self._hides_usage:
            return chunk
        self._rest += chunk
        if self._call.awaits_usage:  # The agent may stop reading at the finish reason.
            return b""
        *lines, self._rest = self._rest.split(b"\n")
        return b"".join(line + b"\n" for line in lines if not _holds_only_usage(line))

    def closed(self) -> None:
        if not self._is_fetching:
            self._call.closed()


def _holds_only_usage(line: bytes) -> bool:
    event = as_object(line.removeprefix(b"data:")) if b"_tokens" in line else {}
    return bool(event.get("usage")) and not (event.get("choices") or event.get("error"))


def _follow_chunks(response: Any, method: str, call: HttpCall, *, hides_usage: bool) -> None:
    """Has a response show the call each piece of its body, on that piece's way to the agent."""
    plain_chunks = getattr(response, method)
    plain_close = response.close
    relay = _Relay(call, hides_usage=hides_usage)

    def chunks(*args: Any, **kwargs: Any) -> Iterator[Any]:
        pieces = plain_chunks(*args, **kwargs)
        chunk: Any = b""
        with _reading(call):
            while chunk is not None:
                with relay.fetching():
                    chunk = next(pieces, None)
                if passed := relay.forward(chunk):
                    yield passed

    def close() -> None:
        relay.closed()
        plain_close()

    setattr(response, method, chunks)
    response.close = close


def _follow_async_chunks(response: Any, call: HttpCall, *, hides_usage: bool) -> None:
    """Has an asynchronous httpx response show the call each piece of its body."""
    plain_chunks = response.aiter_bytes
    plain_close = response.aclose
    relay = _Relay(call, hides_usage=hides_usage)

    async def chunks(*args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
        pieces = plain_chunks(*args, **kwargs)
        chunk: Any = b""
        with _reading(call):
            while chunk is not None:
                with relay.fetching():
                    chunk = await anext(pieces, None)
                if passed := relay.forward(chunk):
                    yield passed

    async def close() -> None:
        relay.closed()
        await plain_close()

    response.aiter_bytes = chunks
    response.aclose = close


def _read_whole(call: HttpCall, content: bytes) -> None:
    call.read(content)
    call.ended()


def _watch_httpx(request: Any) -> HttpCall | None:
    if not _may_be_an_agent_call():
        return None
    content = getattr(request, "_content", None)  # A body that is streamed up has none.
    return watch(request.method, str(request.url), request.headers, content)


def _asking_for_usage(request: Any, call: HttpCall, options: Mapping[str, Any]) -> Any:
    """A copy of an httpx request that asks for its stream's usage, or None if it needs none."""
    if is_signed(request) or not options.get("stream"):
        return None
    body = call.request_with_usage()
    if not body:
        return None
    return stream_request(request, str(request.url), body)


def _wrap_sync_httpx(plain: Callable[..., Any]) -> Callable[..., Any]:
    def send(client: Any, request: Any, **options: Any) -> Any:
        if not (call := _watch_httpx(request)):
            return plain(client, request, **options)
        with _sending(call):
            changed = _asking_for_usage(request, call, options)
            response = plain(client, changed or request, **options)
            if changed and response.status_code in _BAD_REQUESTS:
                response.close()
                response = plain(client, request, **options)
                if response.is_success:
                    call.note_usage_refused()
            if response.is_error:
                response.read()  # A client that retries would close it unread.
        call.responded(response.status_code, response.headers)
        if response.is_closed:
            _read_whole(call, response.content)
        else:
            _follow_chunks(response, "iter_bytes", call, hides_usage=bool(changed))
        return response

    return send


def _wrap_async_httpx(plain: Callable[..., Any]) -> Callable[..., Any]:
    async def send(client: Any, request: Any, **options: Any) -> Any:
        if not (call := _watch_httpx(request)):
            return await plain(client, request, **options)
        if call.is_on_its_own_loop:
            # On the next loop, a kept connection would send its request and fail to read the reply.
            request.headers["connection"] = "close"
        with _sending(call):
            changed = _asking_for_usage(request, call, options)
            response = await plain(client, changed or request, **options)
            if changed and response.status_code in _BAD_REQUESTS:
                await response.aclose()
                response = await plain(client, request, **options)
                if response.is_success:
                    call.note_usage_refused()
            if response.is_error:
                await response.aread()
        call.responded(response.status_code, response.headers)
        if response.is_closed:
            _read_whole(call, response.content)
        else:
            _follow_async_chunks(response, call, hides_usage=bool(changed))
        return response

    return send


def _wrap_requests(plain: Callable[..., Any]) -> Callable[..., Any]:
    def send(session: Any, request: Any, **options: Any) -> Any:
        call = None
        if _may_be_an_agent_call():
            call = watch(request.method, request.url, request.headers, request.body)
        if not call:
            return plain(session, request, **options)
        with _sending(call):
            response = plain(session, request, **options)
        call.responded(response.status_code, response.headers)
        if options.get("stream") and response.ok:
            _follow_chunks(response, "iter_content", call, hides_usage=False)
        else:
            _read_whole(call, response.content)
        return response

    return send


def _wrap_urllib(plain: Callable[..., Any]) -> Callable[..., Any]:
    def do_open(handler: Any, connection: Any, request: Any, **options: Any) -> Any:
        call = None
        if _may_be_an_agent_call():
            headers = dict(request.header_items())
            call = watch(request.get_method(), request.full_url, headers, request.data)
        if not call:
            return plain(handler, connection, request, **options)
        with _sending(call):
            response = plain(handler, connection, request, **options)
        call.responded(response.status, response.headers)
        plain_read = response.read

        def read(*args: Any) -> bytes:
            with _reading(call):
                content: bytes = plain_read(*args)
            call.read(content)
            if response.isclosed():
                call.ended()
            return content

        if response.status >= 400:  # urllib raises an error, whose body is seldom read.
            call.ended()
        response.read = read
        return response

    return do_open


def _wrap_aiohttp(plain: Callable[..., Any]) -> Callable[..., Any]:
    async def request(session: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        call = None
        if _may_be_an_agent_call():
            headers = {**session.headers, **dict(options.get("headers") or {})}
            call = watch(
                method, str(str_or_url), headers, options.get("json") or options.get("data")
            )
        if not call:
            return await plain(session, method, str_or_url, **options)
        with _sending(call):
            response = await plain(session, method, str_or_url, **options)
        call.responded(response.status, response.headers)
        plain_read = response.read

        async def read() -> bytes:
            with _reading(call):
                content: bytes = await plain_read()
            _read_whole(call, content)
            return content

        if not response.ok:
            call.ended()
        response.read = read
        return response

    return request


def _install(owner: type, method: str, wrapper: Callable[[Any], Callable[..., Any]]) -> None:
    plain = getattr(owner, method)
    setattr(owner, method, wraps(plain)(wrapper(plain)))


for _library in httpx, httpx2:
    _install(_library.Client, "send", _wrap_sync_httpx)
    _install(_library.AsyncClient, "send", _wrap_async_httpx)
_install(requests.Session, "send", _wrap_requests)
_install(urllib.request.AbstractHTTPHandler, "do_open", _wrap_urllib)
_install(aiohttp.ClientSession, "_request", _wrap_aiohttp)
