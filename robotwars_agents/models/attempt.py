"""One request through LiteLLM, with no retry."""

import re
import time
from functools import cache
from typing import Any

from robotwars_agents.models.connections import close_with_this_loop
from robotwars_agents.models.exchange import Failure, Finish, Reply, Request
from robotwars_agents.models.failures import classify
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.quiet_litellm import litellm, without_callbacks
from robotwars_agents.models.routes import Route

# ModelClient enforces the deadline. LiteLLM gets one fixed value, as each opens a new connection.
_NEVER = 7 * 24 * 3600
_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_GAVE_OUT = re.compile("error|abort|insufficient|overload", re.IGNORECASE)


def prepare(route: Route) -> None:
    """Keeps LiteLLM's own one-off work out of the first call's deadline."""
    if route.provider == "ollama_chat":
        # For a model not in its table, LiteLLM blocks the event loop to ask Ollama about it.
        entry = {"litellm_provider": route.provider, "mode": "chat"}
        litellm.model_cost.setdefault(route.params.model, entry)
    _warm_up()


@cache
def _warm_up() -> None:
    """Sends nothing, but triggers the second or so of imports that a first call would."""
    messages = [{"role": "user", "content": "Ready?"}]
    with without_callbacks():
        litellm.completion("openai/gpt-4o-mini", messages, mock_response="Ready.")
    litellm.token_counter(messages=messages)


async def attempt(route: Route, request: Request, keys: Keys, **extra: Any) -> Reply:
    """Sends one request. Raises Failure if no reply comes of it."""
    messages = [_system_message(route, request.system), {"role": "user", "content": request.prompt}]
    if request.lead_in:
        messages.append({"role": "assistant", "content": request.lead_in})
    target = route.params.model_dump(include={"model", "api_base", "api_key", "api_version"})
    await close_with_this_loop()
    started = time.monotonic()
    try:
        with without_callbacks():
            response = await litellm.acompletion(
                messages=messages,
                max_retries=0,
                timeout=_NEVER,
                **target,
                **request.sampling,
                **extra,
            )
    except Exception as error:
        raise classify(error, request.sampling, keys) from None
    seconds = time.monotonic() - started
    if not response.choices:
        raise Failure("server", "the response held no reply")

    choice = response.choices[0]
    # LiteLLM reports any finish reason that it does not know as an ordinary stop.
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    if native and _GAVE_OUT.search(native):
        raise Failure("server", f"the reply ended with {native:.50}")
    usage = getattr(response, "usage", None)
    counted = bool(usage and usage.prompt_tokens)  # LiteLLM reads missing usage as zero.
    return Reply.of(
        str(choice.message.content or "").removeprefix(request.lead_in),
        getattr(choice.message, "reasoning_content", None),
        _FINISHES.get(choice.finish_reason, "stop"),
        seconds,
        keys.redact,
        input_tokens=usage.prompt_tokens if usage and counted else None,
        output_tokens=usage.completion_tokens if usage and counted else None,
        cost_usd=_cost(route, response) if counted else None,
    )


def _system_message(route: Route, system: str) -> dict[str, Any]:
    serves_claude = route.provider in ("bedrock", "vertex_ai", "openrouter")
    if route.provider == "anthropic" or (serves_claude and "claude" in route.params.model):
        cached = {"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}
        return {"role": "system", "content": [cached]}
    return {"role": "system", "content": system}


def _cost(route: Route, response: Any) -> float | None:
    usage = response.usage
    each_in, each_out = route.params.input_cost_per_token, route.params.output_cost_per_token
    if each_in is not None and each_out is not None:
        return float(usage.prompt_tokens * each_in + usage.completion_tokens * each_out)
    # LiteLLM gives 0 for a model that it cannot price.
    return (route.price_entry and response._hidden_params.get("response_cost")) or None
