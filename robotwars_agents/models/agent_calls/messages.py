"""Finds the messages and tool calls in a model call's request and response, in any API's form."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from robotwars_agents.models.traffic.bodies import (
    Body,
    as_object,
    first_choice,
    objects_in,
    read_output,
    read_parts,
)

# A record names roles as LangChain does.
_ROLES = {"user": "human", "assistant": "ai", "model": "ai", "developer": "system"}
_ENDING_KEYS = "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"


@dataclass(frozen=True)
class Sent:
    """One message of a request."""

    role: str
    text: str
    answers: str = ""  # the id of the tool call whose result it is
    is_error: bool = False


@dataclass
class Received:
    """What a model said. Each tool call has `name`, `id` and `args`, which may be malformed."""

    text: str = ""
    reasoning: str = ""
    tool_calls: list[Body] = field(default_factory=list)
    ending: str = ""  # the provider's own finish reason


def sent_in(request: Body) -> list[Sent]:
    """A request's messages, in order."""
    sent = []
    for key in "system", "instructions", "systemInstruction", "system_instruction":
        if system := request.get(key):
            sent.append(Sent("system", _text_of(system)))
    given = _first_value(request, ["messages", "input", "contents", "prompt"]) or []
    items = given if isinstance(given, list) else [given]
    for item in items:
        if isinstance(item, dict):
            sent += _read_message(item)
        elif isinstance(item, str):
            sent.append(Sent("human", item))
    return sent


def _read_message(message: Body) -> Iterator[Sent]:
    role = str(message.get("role") or "user")
    if message.get("type") == "function_call_output":  # the Responses API's
        yield Sent("tool", _text_of(message.get("output")), str(message.get("call_id")))
        return
    if role == "tool":  # Ollama has no ids, and names the tool.
        call = message.get("tool_call_id") or message.get("tool_name") or ""
        yield Sent("tool", _text_of(message), str(call))
        return
    for part in objects_in(message.get("content") or message.get("parts")):
        if part.get("type") == "tool_result":  # Anthropic's
            is_error = bool(part.get("is_error"))
            yield Sent("tool", _text_of(part), str(part.get("tool_use_id")), is_error)
        elif result := as_object(part.get("functionResponse")):  # Gemini's
            call = result.get("id") or result.get("name")
            yield Sent("tool", as_text(result.get("response")), str(call))
    if message.get("type") != "reasoning" and (text := _text_of(message)):
        yield Sent(_ROLES.get(role, role), text)


def received_in(response: Body) -> Received:
    """The reply in a whole response."""
    choice = first_choice(response)
    message = as_object(choice.get("message") or response.get("message"))
    if items := objects_in(response.get("output")):
        said = read_output(items)
        parts = items
    elif parts := objects_in(as_object(choice.get("content")).get("parts")):  # Gemini's
        typed = [{"type": "thinking" if each.get("thought") else "text"} | each for each in parts]
        said = read_parts(typed)
    else:
        content = message.get("content") or response.get("content") or choice.get("text")
        said = read_parts(content or "")
        parts = objects_in(content)
    thoughts = _first_value(message, ["reasoning_content", "reasoning", "thinking"])
    calls = map(_tool_call_in, [*parts, *objects_in(message.get("tool_calls"))])
    return Received(
        text=said["content"] or said["refusal"] or _text_of(message.get("refusal")),
        reasoning=said["reasoning_content"] or _text_of(thoughts),
        tool_calls=list(filter(None, calls)),
        ending=ending_in(response | choice),
    )


def ending_in(fields: Body) -> str:
    """The finish reason among these fields, under whichever name its provider gives it."""
    return str(_first_value(fields, _ENDING_KEYS) or "").lower()


def _first_value(fields: Body, keys: Iterable[str]) -> object:
    """The first value under one of these keys that is not empty, or else None."""
    for key in keys:
        if value := fields.get(key):
            return value
    return None


def _tool_call_in(part: Body) -> Body | None:
    call = as_object(part.get("function") or part.get("functionCall"))
    if part.get("type") in ("function_call", "tool_use"):
        call = part
    if not call:
        return None
    arguments: object = next(
        (call[key] for key in ("arguments", "input", "args") if key in call), {}
    )
    name = str(call.get("name"))
    identifier = part.get("call_id") or part.get("id") or call.get("id") or name
    return {"name": name, "args": as_object(arguments) or arguments, "id": str(identifier)}


def _text_of(content: object) -> str:
    if isinstance(content, dict):
        content = content.get("content") or content.get("parts")
    return read_parts(content or "")["content"]


def as_text(value: object) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
