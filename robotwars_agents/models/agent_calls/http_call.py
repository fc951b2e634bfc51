"""Reads one of an agent's HTTP requests and its response, whichever client sends it."""

import asyncio
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from robotwars_agents.models.agent_calls import following
from robotwars_agents.models.agent_calls.calls import UNNAMED, AgentCalls, ModelCall
from robotwars_agents.models.agent_calls.langchain_calls import call_for_request
from robotwars_agents.models.agent_calls.messages import received_in, sent_in
from robotwars_agents.models.calls.failures import ErrorResponse, classify, note_billing
from robotwars_agents.models.config.providers import provider_at
from robotwars_agents.models.costs.prices import PRICE_OPTIONS
from robotwars_agents.models.exchange import GAVE_OUT, Failure
from robotwars_agents.models.threads import is_background_loop
from robotwars_agents.models.traffic import wire
from robotwars_agents.models.traffic.bodies import (
    Body,
    as_object,
    error_in,
    shows_work,
    snapshot_in,
)
from robotwars_agents.models.traffic.stream_reader import StreamReader, is_stream
from robotwars_agents.models.traffic.streams import stream_for


class _Api(NamedTuple):
    """A kind of request to a model."""

    ending: str  # a pattern for how its path ends
    provider: str
    gives_reply: bool = True
    is_billed_by_tokens: bool = True
    # Without a model's name, a request to a common path is taken for some other service's.
    names_model: bool = True


_APIS = (
    _Api(r"/(completions|responses)", "openai"),
    _Api(r"/(embeddings|responses/compact)", "openai", gives_reply=False),
    _Api(r"/rerank", "openai", gives_reply=False, is_billed_by_tokens=False),
    _Api(
        r"/images/(generations|edits|variations)|/audio/(speech|transcriptions|translations)",
        "openai",
        gives_reply=False,
        is_billed_by_tokens=False,
        names_model=False,
    ),
    _Api(r"/v1/messages|:(streamR|r)awPredict", "anthropic"),
    _Api(r":(streamG|g)enerateContent", "gemini"),
    _Api(r":embedContent|:batchEmbedContents", "gemini", gives_reply=False),
    _Api(r":predict(LongRunning)?", "gemini", gives_reply=False, is_billed_by_tokens=False),
    _Api(r"/api/(chat|generate)", "ollama"),
    _Api(r"/api/embed", "ollama", gives_reply=False),
    _Api(r"/(converse|invoke)(-stream|-with-response-stream)?", "bedrock"),
)
_MODEL_IN_A_PATH = re.compile(r"/(?:models?|deployments)/([^/]+?)(?::[a-z]\w+$|/)", re.IGNORECASE)
# The keys of a request that decide what it may cost.
_SETTINGS = (
    *PRICE_OPTIONS,
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "reasoning_effort",
)


def watch(method: str, url: str, headers: Mapping[str, str], content: object) -> "HttpCall | None":
    """Counts a request if it is an agent's call to a model. Raises CallRefused at a limit."""
    if current := following.current_calls():
        current.pool.keys.add_credentials(url, headers)
    is_ours = wire.is_watching() and not following.is_in_an_agent()
    if is_ours or method.upper() != "POST":
        return None
    path = urlsplit(url).path
    api = next((each for each in _APIS if re.search(f"({each.ending})$", path)), None)
    if not api:
        return None
    request = as_object(content)
    model = request.get("model") or _model_in(path)
    if not isinstance(model, str):
        if api.names_model:
            return None
        model = UNNAMED
    sent = sent_in(request)
    if not (calls := following.calls_for_request([each.text for each in sent])):
        return None
    if calls is not current:
        calls.pool.keys.add_credentials(url, headers)
    call = call_for_request(calls, model, provider_at(url) or api.provider, sent)
    call.gives_reply = api.gives_reply
    call.is_billed_by_tokens = api.is_billed_by_tokens
    call.settings = {name: request[name] for name in _SETTINGS if request.get(name)}
    return HttpCall(calls, call, url, request)


def _model_in(path: str) -> str | None:
    found = _MODEL_IN_A_PATH.search(path)
    return unquote(found[1]) if found else None


def _is_the_clients_doing(error: Exception) -> bool:
    """Whether the client gave up on a response, by its own deadline or by a fault of its own."""
    return isinstance(error, TimeoutError | RuntimeError) or type(error).__name__ == "ReadTimeout"


class HttpCall:
    """Reads the response to one of an agent's model calls.

    Call `responded`, then `read` with each piece of the body, then `ended`, `closed` or `broke`.
    """

    def __init__(self, calls: AgentCalls, call: ModelCall, url: str, request: Body) -> None:
        self._calls = calls
        self._call = call
        self._url = url
        self._request = request
        self._started = time.monotonic()
        self._status: int | None = None
        self._headers: dict[str, str] = {}
        self._stream = stream_for(urlsplit(url).path)
        self._reader: StreamReader | None = None
        self._content = bytearray()
        self._is_over = False
        call.is_awaited = True

    @property
    def is_on_its_own_loop(self) -> bool:
        """Whether the agent has started the event loop that is running, as `run_sync` does."""
        loop = asyncio.get_running_loop()
        return loop is not self._calls.loop and not is_background_loop(loop)

    @property
    def awaits_usage(self) -> bool:
        """Whether its stream has given the whole reply, and the usage is still to come."""
        stream = self._stream
        return bool(stream and stream.has_ended and not (stream.has_bill or stream.is_closed))

    def request_with_usage(self) -> Body | None:
        """The request's body, asking for usage, if it is for a stream that would come with none."""
        request = self._request
        is_chat = urlsplit(self._url).path.endswith("/chat/completions")
        options = as_object(request.get("stream_options"))
        if not (is_chat and request.get("stream")) or options.get("include_usage"):
            return None
        if self._url in self._calls.pool.refuses_usage:
            return None
        return request | {"stream_options": options | {"include_usage": True}}

    def note_usage_refused(self) -> None:
        """Notes that this server refuses a request for usage, so that it is not asked again."""
        self._calls.pool.refuses_usage.add(self._url)

    def responded(self, status: int, headers: Mapping[str, str]) -> None:
        self._status = status
        self._headers = {name.lower(): value for name, value in headers.items()}
        self._call.is_awaited = False  # From here on, the agent may leave it unread.
        self._call.last_read = time.monotonic()
        self._call.stop_reading = self.closed
        is_streamed = self._headers.get("content-type", "").startswith(wire.STREAM_TYPES)
        if self._stream and status == 200 and is_streamed:
            self._reader = StreamReader(self._stream)

    def read(self, chunk: bytes) -> None:
        self._call.last_read = time.monotonic()
        if not (self._reader and self._stream):
            self._content += chunk
            return
        self._reader.feed(chunk)
        if self._stream.is_closed:  # A client may stop reading at the last event.
            self.ended()

    def ended(self) -> None:
        """Ends the call, once its response has been read to the end."""
        # A client also closes what it has read, and that must not parse it again.
        if self._is_over:
            return
        if self._stream and not self._reader and is_stream(bytes(self._content)):
            self._reader = StreamReader(self._stream)
            self._reader.feed(bytes(self._content))
        self._finish(self._reader.body() if self._reader else as_object(bytes(self._content)))

    def closed(self) -> None:
        """Ends the call when the agent has stopped reading, which is no failure of the call."""
        if not (self._reader and self._stream) or self._reader.is_over or self._stream.has_ended:
            self.ended()
            return
        so_far: Body = {}
        with suppress(LookupError, TypeError):
            so_far = self._stream.whole()
        self._finish(so_far | {"usage": None, "usageMetadata": None})  # It is not the final bill.

    def broke(self, error: BaseException) -> None:
        """Ends the call when the client has raised an exception, or the agent has cancelled it."""
        if self._stream and self._stream.has_ended and self._stream.has_bill:
            self.ended()
        elif isinstance(error, GeneratorExit):
            self.closed()
        elif not self._is_over:
            self._is_over = True
            if isinstance(error, Exception):
                cause = ErrorResponse(500, f"{type(error).__name__}: {error}")
                cause.__cause__ = error
                self._fail(cause, {}, self._status)
                if _is_the_clients_doing(error):  # The provider has the request, and goes on.
                    self._call.is_free = False
            self._calls.end(self._call)

    def _finish(self, body: Body) -> None:
        # This imports LiteLLM, which takes seconds.
        from robotwars_agents.models.costs.usage import read_usage

        if self._is_over:
            return
        self._is_over = True
        call = self._call
        status = self._status or 200
        call.snapshot = snapshot_in(body)
        call.received = received_in(body)
        if status >= 400:
            text = self._content[:20_000].decode(errors="replace")
            self._fail(ErrorResponse(status, text), body, status)
        elif error := error_in(body):
            has_output = shows_work(body) or bool(self._stream and self._stream.has_output)
            named, is_turned_away = wire.status_of_error(error, has_output=has_output)
            cause = ErrorResponse(named, json.dumps({"error": error}, ensure_ascii=False))
            self._fail(cause, body, named if is_turned_away else status)
        elif GAVE_OUT.search(call.received.ending):
            call.failure = Failure("server", f"the reply ended with {call.received.ending}")
        if not call.is_free:
            bill = read_usage(body, self._headers, self._calls.priced_as(call))
            call.bill = None if call.failure and bill.is_unknown else bill
        self._calls.end(call)

    def _fail(self, error: BaseException, body: Body, status: int | None) -> None:
        failure = classify(error, body, self._headers, self._calls.pool.keys)
        note_billing(failure, status, time.monotonic() - self._started)
        self._call.failure = failure
        self._call.is_free = failure.usage is None
