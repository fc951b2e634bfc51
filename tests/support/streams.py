"""A whole response of each API, as the events that the API streams it in."""

import json
import re


def encoded(path, event):
    text = json.dumps(event, ensure_ascii=False)
    if path.endswith("/api/chat"):
        return f"{text}\n".encode()
    name = f"event: {event['type']}\r\n" if "type" in event else ""
    return f"{name}data: {text}\r\n\r\n".encode()


def keep_alive(path):
    """What a server sends while its model thinks."""
    if path.endswith("/api/chat"):
        return encoded(path, {"message": {"role": "assistant", "content": ""}, "done": False})
    return encoded(path, {"type": "ping"}) if path.endswith("/messages") else b": thinking\n\n"


def pieces(path, request, whole):
    if path.endswith("/chat/completions"):
        with_usage = request.get("stream_options", {}).get("include_usage")
        return [*(encoded(path, e) for e in _openai(whole, with_usage)), b"data: [DONE]\n\n"]
    forms = {"/messages": _anthropic, "/responses": _responses, "/api/chat": _ollama}
    form = next((form for ending, form in forms.items() if path.endswith(ending)), _gemini)
    return [encoded(path, event) for event in form(whole)]


def _words(text):
    return re.findall(r"\S{1,9999}\s*|\s+", text or "") if len(text or "") < 9999 else [text]


def _openai(whole, with_usage):
    [choice] = whole["choices"]
    head = {key: whole[key] for key in ("id", "created", "model")}
    head |= {"object": "chat.completion.chunk", "usage": None}

    def chunk(delta, finish=None):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    for key in "reasoning_content", "content":
        yield from (chunk({key: word}) for word in _words(choice["message"].get(key)))
    for call in choice["message"].get("tool_calls", ()):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        yield chunk({"tool_calls": [call | {"index": 0, "function": {"name": name}}]})
        for word in _words(arguments):
            yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": word}}]})
    yield chunk({}, choice["finish_reason"])
    if with_usage and "usage" in whole:
        yield head | {"choices": [], "usage": whole["usage"]}


def _responses(whole):
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}
    yield {"type": f"response.{whole['status']}", "response": whole}


def _anthropic(whole):
    opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": whole | opening}
    for index, block in enumerate(whole["content"]):
        kind = block["type"]
        yield {"type": "content_block_start", "index": index, "content_block": block | {kind: ""}}
        for word in _words(block[kind]):
            delta = {"type": f"{kind}_delta", kind: word}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    usage = {"input_tokens": None, "output_tokens": whole["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _gemini(whole):
    [candidate] = whole["candidates"]
    for part in candidate["content"]["parts"]:
        for word in _words(part["text"]):
            yield {"candidates": [{"content": {"role": "model", "parts": [part | {"text": word}]}}]}
    yield whole | {"candidates": [{"finishReason": candidate["finishReason"]}]}


def _ollama(whole):
    empty = {"role": "assistant", "content": ""}
    for key in "thinking", "content":
        for word in _words(whole["message"].get(key)):
            yield {"model": whole["model"], "message": empty | {key: word}, "done": False}
    yield whole | {"message": empty}
