"""One request through LiteLLM, with no retry."""

import json
import re
import time
from functools import cache
from typing import Any

from robotwars_agents.models import adjustments
from robotwars_agents.models.calls.failures import classify, note_billing
from robotwars_agents.models.calls.http_clients import client_for
from robotwars_agents.models.calls.responses import graph_response, read_response, rebuilt
from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.config.params import masked, with_own_sampling
from robotwars_agents.models.config.providers import AGENT_SERVERS
from robotwars_agents.models.costs.usage import read_usage
from robotwars_agents.models.exchange import Failure, Reply, Request, Streaming, Usage
from robotwars_agents.models.quiet_litellm import litellm, without_callbacks
from robotwars_agents.models.traffic.wire import Wire

# ModelClient enforces the deadline. LiteLLM always gets this one timeout, since it opens a new
# connection for each different one.
_NEVER = 7 * 24 * 3600
_TARGET = {"model", "api_base", "api_key", "api_version", "base_model"}
# The record has the prompts already, and must never have the headers.
_NOT_RECORDED = {
    "messages",
    "system",
    "contents",
    "system_instruction",
    "prompt",
    "input",
    "inputs",
    "instructions",
    "message",
    "chat_history",
    "preamble",
    "extra_body",
    "extra_headers",
    "headers",
}
# The providers through which Claude's system prompt can be marked for caching.
_TAKE_A_CACHE_MARK = (
    "anthropic",
    "bedrock",
    "vertex_ai",
    "azure_ai",
    "databricks",
    "openrouter",
    "litellm_proxy",
    "vercel_ai_gateway",
    "openai",
)
# OpenAI answers with a 400 when a model's reasoning uses up the whole of max_tokens.
_OUTPUT_LIMIT = re.compile("output limit was reached", re.IGNORECASE)
# By default, Ollama drops whatever does not fit its context, and answers as if it had read it all.
_OLLAMA_KEEPS_THE_PROMPT = {"truncate": False, "shift": False}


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


async def attempt(
    route: Route, request: Request, keys: Keys, own_body: dict[str, Any], streaming: Streaming
) -> Reply:
    """Sends one request, with `own_body` added to its body. Raises Failure if no reply comes."""
    wire = Wire(streaming)
    arguments = _arguments(route, request, own_body)
    if client := await client_for(route):
        arguments["client"] = client
    started = time.monotonic()
    try:
        reply = await _send(arguments, wire, route, request, keys)
    except Failure as failure:
        note_billing(failure, wire.status, time.monotonic() - started)
        raise
    _note_what_was_sent(reply, request, wire, own_body)
    return reply


def _note_what_was_sent(
    reply: Reply, request: Request, wire: Wire, own_body: dict[str, Any]
) -> None:
    """Puts on a reply the body that was really sent, and how it differed from the settings."""
    reply.adjusted = dict(sorted(request.changes))
    if wire.status is None:
        reply.adjusted[adjustments.TRAFFIC] = "unseen"
    if wire.sent:
        body = wire.sent | (wire.sent.get("extra_body") or {})
        body = {k: v for k, v in body.items() if k not in _NOT_RECORDED and k not in own_body}
        sent = masked("", body)
        if "model" in body:
            sent["model"] = str(body["model"])
        reply.sent = sent
        left_out = adjustments.left_out(request.sampling_to_send, body)
        reply.adjusted |= dict.fromkeys(left_out, "dropped")


async def _send(
    arguments: dict[str, Any], wire: Wire, route: Route, request: Request, keys: Keys
) -> Reply:
    started = time.monotonic()
    error = None
    try:
        with without_callbacks(), wire.watching():
            response = await litellm.acompletion(**arguments, logger_fn=wire.log)
    except Exception as raised:
        response = rebuilt(wire.received)
        error = raised
    seconds = time.monotonic() - started
    if _OUTPUT_LIMIT.search(wire.error_text):
        return Reply.of("", None, "length", seconds, cost_source="estimate")
    if route.provider == "langgraph" and wire.status == 200:
        response = graph_response(wire.received)
    if error and (response is None or wire.error_text):
        failure = classify(error, wire.received, wire.headers, keys, request)
        if response and wire.status == 200:  # A response that failed may come with its bill.
            failure.usage = _bill(wire, route, response)
        raise failure
    usage = _bill(wire, route, response)
    return read_response(response, wire.received, usage, request.lead_in, seconds, keys)


def _bill(wire: Wire, route: Route, response: Any) -> Usage:
    if route.provider in AGENT_SERVERS:  # LiteLLM makes up its usage from the prompt's length.
        return read_usage(wire.received, wire.headers, None)
    priced_as = route.priced_as if route.prices else None
    return read_usage(wire.received, wire.headers, priced_as, response)


def _arguments(route: Route, request: Request, own_body: dict[str, Any]) -> dict[str, Any]:
    """The keyword arguments for `litellm.acompletion`."""
    deployment = route.deployment
    sampling = request.sampling_to_send
    passed_on = deployment.passed_on
    arguments = {k: v for k, v in passed_on.items() if k not in adjustments.SAMPLING}
    own_sampling = dict.fromkeys(request.sampling) | sampling  # A dropped setting is None.
    body = with_own_sampling(arguments.pop("extra_body", {}), own_sampling) | own_body
    if route.provider == "ollama_chat":
        body = _OLLAMA_KEEPS_THE_PROMPT | body
    if "reasoning_effort" in request.sampling and "reasoning_effort" not in passed_on:
        for name in "thinking", "think":  # The warrior's effort wins over the file's way to say it.
            arguments.pop(name, None)
            body.pop(name, None)
    if "max_tokens" in sampling:
        arguments.pop("max_completion_tokens", None)  # The warrior's own limit wins.
    if ("max_tokens", "renamed") in request.changes:  # As an argument, it may be renamed back.
        body.pop("max_tokens", None)
        body["max_completion_tokens"] = sampling.pop("max_tokens")
    arguments |= sampling
    if body:
        arguments["extra_body"] = body
    # LiteLLM changes these in place, and the next call needs them as they are.
    copied: dict[str, Any] = json.loads(json.dumps(arguments))
    fixed = {"messages": _messages(route, request), "max_retries": 0, "timeout": _NEVER}
    return copied | deployment.model_dump(include=_TARGET) | fixed


def _messages(route: Route, request: Request) -> list[dict[str, Any]]:
    system: Any = request.system
    if route.deployment.is_claude and route.provider in _TAKE_A_CACHE_MARK:
        system = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
    by_role = {"system": system, "user": request.prompt, "assistant": request.lead_in}
    if (adjustments.SYSTEM, "merged") in request.changes:
        by_role |= {"system": "", "user": f"{request.system}\n\n{request.prompt}"}
    return [{"role": role, "content": content} for role, content in by_role.items() if content]
