"""Asks for a reply as a stream, and joins its events into the body that a plain request would get.

A stream keeps a gateway from cutting the connection while a model thinks. LiteLLM's own reader
builds and keeps an object for every token, which is too slow with many calls in flight.
"""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any

from robotwars_agents.models.responses import Body, read_parts


class Stream(ABC):
    """One streamed reply, in one API's form."""

    def __init__(self) -> None:
        self.has_ended = False
        self._body: Body = {}
        self._texts: dict[Any, list[str]] = defaultdict(list)

    @property
    def has_bill(self) -> bool:
        """Whether the final usage has come, which in most forms is part of the ending."""
        return self.has_ended

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        """The address and the body that ask for a stream."""
        return url, body | {"stream": True}

    @abstractmethod
    def add(self, event: Body) -> None: ...

    @abstractmethod
    def whole(self) -> Body: ...

    def _joined(self) -> dict[Any, str]:
        return {key: "".join(pieces) for key, pieces in self._texts.items()}


class _ChatCompletions(Stream):
    """OpenAI's, which most providers and gateways copy."""

    def __init__(self) -> None:
        super().__init__()
        self._choice: Body = {"index": 0, "finish_reason": None}
        self._calls: dict[int, Body] = {}

    @property
    def has_bill(self) -> bool:
        return bool(self._body.get("usage"))

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        options = {"stream_options": {"include_usage": True}} if with_usage else {}
        return url, body | {"stream": True} | options

    def add(self, event: Body) -> None:
        for choice in event.pop("choices", None) or ():
            self._add_delta(choice.pop("delta", None) or {})
            self._choice.update(_filled(choice))
        self._body.update(_filled(event))
        self.has_ended = bool(self._choice["finish_reason"])

    def _add_delta(self, delta: Body) -> None:
        if isinstance(delta.get("content"), list | dict):
            delta |= read_parts(delta["content"])
        for key in "content", "reasoning_content", "reasoning", "refusal":
            if text := delta.get(key):
                self._texts[key].append(text)
        for piece in delta.get("tool_calls") or ():
            empty = {"id": piece.get("id"), "type": "function", "function": defaultdict(str)}
            function = self._calls.setdefault(piece.get("index", 0), empty)["function"]
            for key in "name", "arguments":
                function[key] += (piece.get("function") or {}).get(key) or ""

    def whole(self) -> Body:
        message: Body = {"role": "assistant", "content": ""} | self._joined()
        if self._calls:
            message["tool_calls"] = list(self._calls.values())
        # Groq and Moonshot each put the usage somewhere of their own.
        usage = self._body.get("x_groq", {}).get("usage") or self._choice.pop("usage", None)
        choices = [self._choice | {"message": message}]
        return {"usage": usage} | self._body | {"object": "chat.completion", "choices": choices}


class _Responses(Stream):
    """OpenAI's newer API, whose last event holds the whole reply."""

    def add(self, event: Body) -> None:
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            self._body, self.has_ended = event["response"], True

    def whole(self) -> Body:
        return self._body


class _Messages(Stream):
    """Anthropic's, also on Azure and Vertex."""

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        return url.replace(":rawPredict", ":streamRawPredict"), body | {"stream": True}

    def add(self, event: Body) -> None:
        match event.get("type"):
            case "message_start":
                self._body = event["message"] | {"content": {}}
            case "content_block_start":
                self._body["content"][event["index"]] = event["content_block"]
            case "content_block_delta":
                for key in event["delta"].keys() & {
                    "text",
                    "thinking",
                    "signature",
                    "partial_json",
                }:
                    self._texts[event["index"], key].append(event["delta"][key])
            case "message_delta":
                usage = self._body.get("usage", {}) | _filled(event.get("usage") or {})
                self._body |= event["delta"] | {"usage": usage}
                self.has_ended = bool(self._body.get("stop_reason"))

    def whole(self) -> Body:
        blocks = self._body["content"]
        for (index, key), text in self._joined().items():
            if key == "partial_json":
                blocks[index]["input"] = json.loads(text or "{}")
            else:
                blocks[index][key] = blocks[index].get(key, "") + text
        return self._body | {"content": list(blocks.values())}


class _GenerateContent(Stream):
    """Gemini's, also on Vertex."""

    def __init__(self) -> None:
        super().__init__()
        self._candidate: Body = {}
        self._other_parts: list[Body] = []

    def request(self, url: str, body: Body, *, with_usage: bool) -> tuple[str, Body]:
        url = url.replace(":generateContent", ":streamGenerateContent")
        return f"{url}{'&' if '?' in url else '?'}alt=sse", body

    def add(self, event: Body) -> None:
        for candidate in event.pop("candidates", None) or ():
            for part in (candidate.pop("content", None) or {}).get("parts") or ():
                if "text" in part:
                    self._texts[bool(part.get("thought"))].append(part["text"])
                else:
                    self._other_parts.append(part)
            self._candidate.update(candidate)
        self._body.update(event)
        is_blocked = self._body.get("promptFeedback", {}).get("blockReason")
        self.has_ended = bool(self._candidate.get("finishReason") or is_blocked)

    def whole(self) -> Body:
        parts = [{"text": text, "thought": thought} for thought, text in self._joined().items()]
        content = {"role": "model", "parts": [*parts, *self._other_parts]}
        candidates = [self._candidate | {"content": content}] if self._candidate else []
        return self._body | {"candidates": candidates}


class _OllamaChat(Stream):
    """Ollama's, which is JSON Lines."""

    def add(self, event: Body) -> None:
        message = event.get("message") or {}
        for key in "content", "thinking":
            self._texts[key].append(message.get(key) or "")
        self._body |= event | {"message": self._body.get("message", {}) | message}
        self.has_ended = bool(event.get("done"))

    def whole(self) -> Body:
        return self._body | {"message": self._body["message"] | self._joined()}


_BY_PATH_ENDING: dict[str, type[Stream]] = {
    "/chat/completions": _ChatCompletions,
    "/responses": _Responses,
    "/v1/messages": _Messages,
    ":rawPredict": _Messages,
    ":generateContent": _GenerateContent,
    "/api/chat": _OllamaChat,
}


def stream_for(path: str) -> Stream | None:
    """A new stream for the API at this URL path, or None if its form is not known."""
    if (
        path.endswith(":rawPredict") and "/anthropic/" not in path
    ):  # Vertex serves others there too.
        return None
    return next((form() for ending, form in _BY_PATH_ENDING.items() if path.endswith(ending)), None)


def _filled(fields: Body) -> Body:
    """A later event often repeats a key with no value, which must not erase the earlier one."""
    return {key: value for key, value in fields.items() if value is not None and value != ""}
