"""One request through LiteLLM, with no retry."""

import json
import time
from contextlib import suppress
from functools import cache
from typing import Any

from robotwars_agents.models import adjustments
from robotwars_agents.models.connections import close_with_this_loop
from robotwars_agents.models.deployment import is_secret, shown
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.failures import classify
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.quiet_litellm import litellm, without_callbacks
from robotwars_agents.models.responses import read_response, rebuilt
from robotwars_agents.models.routes import Route

# ModelClient enforces the deadline. LiteLLM gets one fixed value, as each opens a new connection.
_NEVER = 7 * 24 * 3600
_TARGET = {"model", "api_base", "api_key", "api_version", "base_model"}
# The record has the prompts already, and must never have the headers.
_NOT_RECORDED = {
    *("messages", "system", "contents", "system_instruction", "prompt", "input", "inputs"),
    *("instructions", "message", "chat_history", "preamble"),
    *("extra_body", "extra_headers", "headers"),
}


def prepare(route: Route) -> None:
    """Keeps LiteLLM's own one-off work out of the first call's deadline."""
    if route.provider == "ollama_chat":
        # For a model not in its table, LiteLLM blocks the event loop to ask Ollama about it.
        entry = {"litellm_provider": route.provider, "mode": "chat"}
        litellm.model_cost.setdefault(route.deployment.model, entry)
    _warm_up()


@cache
def _warm_up() -> None:
    """Sends nothing, but triggers the second or so of imports that a first call would."""
    messages = [{"role": "user", "content": "Ready?"}]
    with without_callbacks():
        litellm.completion("openai/gpt-4o-mini", messages, mock_response="Ready.")
    litellm.token_counter(messages=messages)


async def attempt(route: Route, request: Request, keys: Keys, own_body: dict[str, Any]) -> Reply:
    """Sends one request, with `own_body` added to its body. Raises Failure if no reply comes."""
    wire, arguments = _Wire(), _arguments(route, request, own_body)
    await close_with_this_loop()
    started = time.monotonic()
    try:
        with without_callbacks():
            response = await litellm.acompletion(**arguments, logger_fn=wire.see)
    except Exception as error:
        if (response := rebuilt(wire.received)) is None:
            raise classify(error, request, keys) from None
    seconds = time.monotonic() - started
    reply = read_response(response, wire.received, route, request.lead_in, seconds, keys)
    reply.adjusted = dict(sorted(request.changes))
    if wire.sent:
        body = wire.sent | (wire.sent.get("extra_body") or {})
        body = {k: v for k, v in body.items() if k not in _NOT_RECORDED and k not in own_body}
        reply.sent = _redacted(body, keys) | (
            {"model": str(body["model"])} if "model" in body else {}
        )
        left_out = adjustments.left_out(request.sampling_to_send, body)
        reply.adjusted |= dict.fromkeys(left_out, "dropped")
    return reply


class _Wire:
    """The bodies that were really sent and received, which LiteLLM's own objects do not keep."""

    def __init__(self) -> None:
        self.sent: dict[str, Any] = {}
        self.received: dict[str, Any] = {}

    def see(self, call: dict[str, Any]) -> None:
        if call.get("log_event_type") == "pre_api_call":
            self.sent = _as_object(call["additional_args"].get("complete_input_dict"))
        else:
            self.received = _as_object(call.get("original_response"))


def _as_object(body: object) -> dict[str, Any]:
    if isinstance(body, str | bytes):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    return dict(body) if isinstance(body, dict) else {}


def _redacted(value: Any, keys: Keys) -> Any:
    if isinstance(value, dict):
        return {k: _redacted(each, keys) for k, each in value.items() if not is_secret(k, each)}
    if isinstance(value, list):
        return [_redacted(each, keys) for each in value]
    return value if isinstance(value, int | float | None) else keys.redact(shown(str(value)))


def _arguments(route: Route, request: Request, own_body: dict[str, Any]) -> dict[str, Any]:
    deployment, sampling = route.deployment, request.sampling_to_send
    passed_on = deployment.passed_on if request.with_params else {}
    arguments = {k: v for k, v in passed_on.items() if k not in adjustments.SAMPLING}
    body = arguments.pop("extra_body", {}) | own_body
    if "max_tokens" in sampling:
        arguments.pop("max_completion_tokens", None)  # The warrior's own limit wins.
    if ("max_tokens", "renamed") in request.changes:  # As an argument, it may be renamed back.
        body["max_completion_tokens"] = sampling.pop("max_tokens")
    # LiteLLM changes these in place, and the next call needs them as they are.
    copied: dict[str, Any] = json.loads(
        json.dumps(arguments | sampling | ({"extra_body": body} if body else {}))
    )
    fixed = {"messages": _messages(route, request), "max_retries": 0, "timeout": _NEVER}
    return copied | deployment.model_dump(include=_TARGET) | fixed


def _messages(route: Route, request: Request) -> list[dict[str, Any]]:
    system: Any = request.system
    serves_claude = route.provider in ("bedrock", "vertex_ai", "openrouter")
    if route.provider == "anthropic" or (serves_claude and "claude" in route.deployment.model):
        system = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
    said = {"system": system, "user": request.prompt, "assistant": request.lead_in}
    if (adjustments.SYSTEM, "merged") in request.changes:
        said |= {"system": "", "user": f"{request.system}\n\n{request.prompt}"}
    return [{"role": role, "content": content} for role, content in said.items() if content]
