"""Asks for a reply as a stream, and joins its events into the body that a plain request would get.

A stream keeps a gateway from cutting the connection while a model thinks. LiteLLM's own reader
builds and keeps an object for every token, which is too slow with many calls in flight.
"""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from contextlib import suppress
from typing import Any

from robotwars_agents.models.traffic.bodies import Body, counts_tokens, error_in, read_parts


class Stream(ABC):
    """One streamed reply, in one API's form."""

    def __init__(self) -> None:
        self.has_output = False  # whether the model has written anything, which is then billed
        self.is_closed = False  # whether the server has said that no event follows
        self._body: Body = {}

    @property
    def has_ended(self) -> bool:
        """Whether the whole reply has come."""
        return self.is_closed

    @property
    def has_bill(self) -> bool:
        """Whether the final usage has come, which in most forms is part of the ending."""
        return self.has_ended

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        """The address and the body that ask for a stream."""
        return url, body | {"stream": True}

    def error_in(self, event: Body) -> Body | None:
        """The error that this event reports, if it reports one."""
        is_itself_an_error = "error" in (event.get("type"), event.get("object"))
        if error := error_in(event):
            return error
        return event if is_itself_an_error else None

    @abstractmethod
    def add(self, event: Body) -> None: ...

    @abstractmethod
    def whole(self) -> Body: ...


class _Texts(defaultdict[Any, list[str]]):
    """The pieces of several texts, by any key."""

    def __init__(self) -> None:
        super().__init__(list)

    def joined(self) -> dict[Any, str]:
        return {key: "".join(pieces) for key, pieces in self.items()}


class _Choice:
    """One of a request's replies. With `n` or `candidateCount`, their events come mixed."""

    def __init__(self) -> None:
        self.fields: Body = {}
        self.texts = _Texts()
        self.tool_calls: dict[int, Body] = {}


class _ChatCompletions(Stream):
    """A stream of OpenAI's Chat Completions API, which most providers and gateways copy."""

    def __init__(self) -> None:
        super().__init__()
        self._choices: dict[int, _Choice] = defaultdict(_Choice)
        self._usage: Body | None = None
        self._has_running_usage = False

    @property
    def has_ended(self) -> bool:
        reasons = [choice.fields.get("finish_reason") for choice in self._choices.values()]
        if reasons and all(reasons):
            return True
        # Some servers give no finish reason, only the bill. A running count is no such bill.
        return self.is_closed and self.has_bill and not self._has_running_usage

    @property
    def has_bill(self) -> bool:
        return self._usage is not None

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        options = {"stream_options": {"include_usage": True}} if with_usage else {}
        return url, body | {"stream": True} | options

    def add(self, event: Body) -> None:
        # Groq and Moonshot each put the usage somewhere of their own.
        self._add_usage(event.pop("usage", None) or (event.get("x_groq") or {}).get("usage"))
        for fields in event.pop("choices", None) or ():
            self._add_usage(fields.pop("usage", None))
            choice = self._choices[fields.get("index") or 0]
            # A gateway that cannot stream sends the whole message as one event.
            self._add_delta(choice, fields.pop("delta", fields.get("message")) or {})
            choice.fields.update(_with_values(fields))
        self._body.update(_with_values(event))

    def _add_usage(self, usage: Body | None) -> None:
        if usage and counts_tokens(usage):
            self._usage = (self._usage or {}) | _with_values(usage)

    def _add_delta(self, choice: _Choice, delta: Body) -> None:
        if isinstance(delta.get("content"), list | dict):
            delta |= read_parts(delta["content"])
        for key, text in delta.items():
            if text and isinstance(text, str) and key != "role":
                choice.texts[key].append(text)
                self.has_output = True
                self._has_running_usage = self.has_bill
        for piece in delta.get("tool_calls") or ():
            self.has_output = True
            empty = {"id": piece.get("id"), "type": "function", "function": defaultdict(str)}
            function = choice.tool_calls.setdefault(piece.get("index", 0), empty)["function"]
            for key in "name", "arguments":
                function[key] += (piece.get("function") or {}).get(key) or ""

    def whole(self) -> Body:
        choices = []
        for index, choice in sorted(self._choices.items()):
            message: Body = {"role": "assistant", "content": ""} | choice.texts.joined()
            if choice.tool_calls:
                message["tool_calls"] = list(choice.tool_calls.values())
            defaults = {"index": index, "finish_reason": None}
            choices.append(defaults | choice.fields | {"message": message})
        return self._body | {"object": "chat.completion", "choices": choices, "usage": self._usage}


class _Responses(Stream):
    """A stream of OpenAI's Responses API.

    Its last event should hold the whole reply, but a gateway's may not.
    """

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[int, Body] = {}
        self._texts = _Texts()  # by item

    def add(self, event: Body) -> None:
        match event.get("type"):
            case "response.output_item.added":
                self.has_output = True
            case "response.output_text.delta":
                self.has_output = True
                self._texts[event.get("output_index", 0)].append(event["delta"])
            case "response.output_item.done":
                self.has_output = True
                self._items[event.get("output_index", len(self._items))] = event["item"]
            case "response.completed" | "response.incomplete" | "response.failed":
                self._body = event["response"]
                self.is_closed = True

    def whole(self) -> Body:
        sent = self._items or {
            index: {"type": "message", "content": [{"type": "output_text", "text": text}]}
            for index, text in self._texts.joined().items()
        }
        if len(self._body.get("output") or ()) >= len(sent):
            return self._body
        return self._body | {"output": [sent[index] for index in sorted(sent)]}


class _Messages(Stream):
    """A stream of Anthropic's Messages API, which Azure and Vertex also serve."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: dict[int, Body] = {}
        self._texts = _Texts()  # by block and key

    @property
    def has_ended(self) -> bool:
        return bool(self._body.get("stop_reason"))

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        return url.replace(":rawPredict", ":streamRawPredict"), body | {"stream": True}

    def add(self, event: Body) -> None:
        match event.get("type"):
            case "message_start":
                self._body = event["message"]
            case "content_block_start":
                self.has_output = True
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                for key in "text", "thinking", "signature", "partial_json":
                    if text := event["delta"].get(key):
                        self._texts[event["index"], key].append(text)
            case "message_delta":
                usage = self._body.get("usage", {}) | _with_values(event.get("usage") or {})
                self._body |= _with_values(event["delta"]) | {"usage": usage}
            case "message_stop":
                self.is_closed = True

    def whole(self) -> Body:
        for (index, key), text in self._texts.joined().items():
            block = self._blocks[index]
            if key == "partial_json":
                block["input"] = text  # It stays so if it is malformed.
                with suppress(ValueError):
                    block["input"] = json.loads(text)
            else:
                block[key] = block.get(key, "") + text
        return self._body | {"content": list(self._blocks.values())}


class _GenerateContent(Stream):
    """A stream of Gemini's API, which Vertex also serves."""

    def __init__(self) -> None:
        super().__init__()
        self._candidates: dict[int, _Choice] = defaultdict(_Choice)

    @property
    def has_ended(self) -> bool:
        reasons = [each.fields.get("finishReason") for each in self._candidates.values()]
        is_blocked = self._body.get("promptFeedback", {}).get("blockReason")
        return bool(is_blocked or (reasons and all(reasons)))

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        url = url.replace(":generateContent", ":streamGenerateContent")
        separator = "&" if "?" in url else "?"
        return f"{url}{separator}alt=sse", body

    def add(self, event: Body) -> None:
        for fields in event.pop("candidates", None) or ():
            candidate = self._candidates[fields.get("index", 0)]
            for part in (fields.pop("content", None) or {}).get("parts") or ():
                self.has_output = True
                if "text" in part:
                    candidate.texts[bool(part.get("thought"))].append(part["text"])
                else:
                    candidate.tool_calls[len(candidate.tool_calls)] = part
            candidate.fields.update(_with_values(fields))
        if usage := event.pop("usageMetadata", None):
            self._body["usageMetadata"] = self._body.get("usageMetadata", {}) | usage
        self._body.update(_with_values(event))

    def whole(self) -> Body:
        candidates = []
        for _, candidate in sorted(self._candidates.items()):
            texts = candidate.texts.joined().items()
            parts = [{"text": text, "thought": is_thought} for is_thought, text in texts]
            parts += candidate.tool_calls.values()
            content = {"content": {"role": "model", "parts": parts}} if parts else {}
            candidates.append(candidate.fields | content)
        if not candidates:
            return self._body
        return self._body | {"candidates": candidates}


class _OllamaChat(Stream):
    """A stream of Ollama's chat API, which is JSON Lines."""

    def __init__(self) -> None:
        super().__init__()
        self._texts = _Texts()
        self._tool_calls: list[Body] = []

    def error_in(self, event: Body) -> Body | None:
        """Ollama's error is only a sentence, and is a 500 unless it says otherwise."""
        error = error_in(event)
        if not error:
            return None
        return {"status": event.get("status", 500)} | error

    def add(self, event: Body) -> None:
        message = event.pop("message", None) or {}
        for key in "content", "thinking":
            if text := message.get(key):
                self.has_output = True
                self._texts[key].append(text)
        self._tool_calls += message.get("tool_calls") or ()
        self._body |= event
        self.is_closed = bool(event.get("done"))

    def whole(self) -> Body:
        message: Body = {"role": "assistant", "content": ""} | self._texts.joined()
        if self._tool_calls:
            message["tool_calls"] = self._tool_calls
        return self._body | {"message": message}


_BY_PATH_ENDING: dict[str, type[Stream]] = {
    "/chat/completions": _ChatCompletions,
    "/responses": _Responses,
    "/v1/messages": _Messages,
    ":rawPredict": _Messages,
    ":streamRawPredict": _Messages,
    ":generateContent": _GenerateContent,
    ":streamGenerateContent": _GenerateContent,
    "/api/chat": _OllamaChat,
}


def stream_for(path: str) -> Stream | None:
    """A new stream for the API at this URL path, or None if its form is not known."""
    if path.endswith((":rawPredict", ":streamRawPredict")) and "/anthropic/" not in path:
        return None  # Vertex serves other makers' models there too.
    for ending, stream_class in _BY_PATH_ENDING.items():
        if path.endswith(ending):
            return stream_class()
    return None


def _with_values(fields: Body) -> Body:
    """The fields that have a value.

    A later event often repeats a key with no value, which must not erase the earlier one.
    """
    return {key: value for key, value in fields.items() if value is not None and value != ""}
