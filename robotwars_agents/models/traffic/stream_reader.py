"""Splits the bytes of a stream into its events, which are server-sent events or JSON Lines."""

import json
from codecs import BOM_UTF8

from robotwars_agents.models.traffic.bodies import Body, as_object
from robotwars_agents.models.traffic.streams import Stream

_MALFORMED = ValueError, LookupError, TypeError, AttributeError, RecursionError
_GARBLED = {"error": {"message": "the stream was garbled"}}
_CUT_SHORT = {"error": {"message": "the stream ended before the reply did"}}


def is_stream(content: bytes) -> bool:
    """Whether a body is a stream, though its content type does not say so."""
    start = content.removeprefix(BOM_UTF8).lstrip()
    is_json_lines = start.startswith(b"{") and b"}\n{" in start and not as_object(content)
    return is_json_lines or start.startswith((b"data:", b"event:", b":"))


class StreamReader:
    """Reads one streamed response. `feed` it the bytes as they arrive, then take its `body`."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._failure: Body | None = None
        self._rest = b""  # the start of a line
        self._data: list[bytes] = []  # the lines of an event that is not yet whole
        self._is_error_event = False

    @property
    def is_over(self) -> bool:
        """Whether the reply or its failure has come. A failure's bill may still follow."""
        return self._stream.is_closed or self._failure is not None

    def feed(self, chunk: bytes) -> None:
        # Only a line feed ends a line. JSON allows Unicode's other line ends inside a string.
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        try:
            for line in lines:
                if not (self._stream.is_closed or self._failure is _GARBLED):
                    self._read_line(line.removeprefix(BOM_UTF8).strip())
        except _MALFORMED:
            self._failure = self._failure or _GARBLED

    def body(self) -> Body:
        """What a plain request would have been given. Half a reply is an error."""
        self.feed(b"\n")
        if self._failure:
            return self._failure
        try:
            return self._stream.whole() if self._stream.has_ended else _CUT_SHORT
        except _MALFORMED:
            return _GARBLED

    def _read_line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._read_data(line.removeprefix(b"data:").lstrip())
        elif line.startswith(b"event:"):
            self._is_error_event = line.removeprefix(b"event:").lstrip() == b"error"
        elif not line and self._data:  # The event has ended, and was not JSON.
            self._failure = self._failure or _GARBLED
        elif line.startswith(b"{") or self._data:  # Gemini sends an error as bare, indented JSON.
            self._read_data(line)

    def _read_data(self, data: bytes) -> None:
        """Adds a line to the event, and reads the event as soon as it is whole JSON.

        It does not wait for a blank line, since some servers send none.
        """
        if data == b"[DONE]":
            self._stream.is_closed = True
        elif data:
            self._data.append(data)
        if not data.endswith(b"}"):
            return
        try:
            event = json.loads(b"\n".join(self._data))
        except ValueError:
            return
        self._data.clear()
        error = self._stream.error_in(event)
        if not error and self._is_error_event:
            error = event
        if error and not self._failure:
            self._failure = {"error": error}
        if not self._failure:
            self._stream.add(event)
        elif usage := event.get("usage") or as_object(event.get("response")).get("usage"):
            self._failure = self._failure | {"usage": usage}
