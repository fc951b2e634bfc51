"""Reads a provider's 200: a reply and its bill, or a fault that only looks like a reply."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Any

from robotwars_agents.files.paths import shareable
from robotwars_agents.models.bodies import (
    Body,
    as_object,
    error_in,
    first_choice,
    objects_in,
    read_output,
    read_parts,
)
from robotwars_agents.models.exchange import GAVE_OUT, Failure, Finish, Reply, Usage
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.providers import AGENT_SERVERS
from robotwars_agents.models.quiet_litellm import litellm
from robotwars_agents.models.routes import Route

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_FINISH_KEY = re.compile(r"(finish|stop|done)_?(reason|details)|status", re.IGNORECASE)
_CHAT_NAMES = {
    "input_tokens": "prompt_tokens",
    "input_tokens_details": "prompt_tokens_details",
    "output_tokens": "completion_tokens",
    "output_tokens_details": "completion_tokens_details",
}


def read_response(
    response: Any, body: Body, usage: Usage, lead_in: str, seconds: float, keys: Keys
) -> Reply:
    """`response` is LiteLLM's reading of `body`. Raises Failure, with the bill, for a fault."""
    endings = _endings(body)
    if failed := _agent_failure(body):  # It is not retried, since its tools may have run.
        raise Failure("raised", keys.redact_error(failed)[:300], usage=usage)
    if not response.choices:
        raise Failure("server", "the response held no reply", usage=usage)
    choice = response.choices[0]
    said = _message_of(response, body)
    text = said["content"].removeprefix(lead_in)
    finish = _FINISHES.get(choice.finish_reason, "length" if "incomplete" in endings else "stop")
    if said["refusal"] and not text.strip():
        text, finish = said["refusal"], "refusal"
    calls = [each.model_dump().get("function") for each in choice.message.tool_calls or ()]
    is_explained = finish == "refusal" or (finish == "length" and usage.output_tokens is None)
    is_blank = not (text.strip() or calls or is_explained)
    if fault := _fault(body, endings, is_blank, usage):
        raise Failure("server", keys.redact_error(fault)[:300], usage=usage)
    snapshot = body.get("model") or body.get("modelVersion")
    return Reply.of(
        text,
        said["reasoning_content"],
        finish,
        seconds,
        keys.redact,
        tool_calls=json.dumps(calls, ensure_ascii=False) if calls else None,
        response_model=shareable(snapshot) if isinstance(snapshot, str) else None,
        **usage.model_dump(),
    )


def _message_of(response: Any, body: Body) -> dict[str, str]:
    """The reply's `content`, `reasoning_content` and `refusal`.

    LiteLLM glues the messages of the Responses API together, and loses Groq's `reasoning`.
    """
    if items := objects_in(body.get("output")):
        return read_output(items)
    message = response.choices[0].message
    raw = as_object(first_choice(body).get("message"))
    thoughts = getattr(message, "reasoning_content", None) or raw.get("reasoning")
    return {
        "content": str(message.content or ""),
        "reasoning_content": thoughts if isinstance(thoughts, str) else "",
        "refusal": str(getattr(message, "refusal", None) or ""),
    }


def rebuilt(body: Body) -> Any:
    """A response from a 200 that LiteLLM could not read, or None if no call was answered.

    It cannot read content that is a list of parts, which several providers send.
    """
    choice = first_choice(body)
    if not (body.keys() & {"usage", "usageMetadata"} or choice):
        return None
    response: Any = litellm.ModelResponse(usage=litellm.Usage())
    response.choices = []
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        response.usage = _usage_as_chat(body.get("usage") or {})
        if objects_in(body.get("output")):  # `_message_of` reads its text from the body.
            response.choices = [litellm.Choices()]
            return response
        parts = read_parts(choice["message"]["content"])
        message = litellm.Message(parts["content"], reasoning_content=parts["reasoning_content"])
        message.refusal = parts["refusal"]
        response.choices = [litellm.Choices(choice.get("finish_reason"), message=message)]
    return response


def _usage_as_chat(usage: Body) -> Any:
    """The Responses API says `input` and `output`, where chat says `prompt` and `completion`."""
    renamed = {_CHAT_NAMES.get(key, key): value for key, value in usage.items()}
    return litellm.Usage(**renamed)


def graph_response(body: Body) -> Any:
    """A LangGraph server's last message. LiteLLM would give the whole body if that is not text."""
    content = ""
    with suppress(LookupError, TypeError):
        if (last := body["messages"][-1])["type"] == "ai":
            content = last["content"]
    return rebuilt({"choices": [{"message": {"content": content}}]})


def _endings(body: Body) -> list[str]:
    """The finish reasons in the body itself. LiteLLM turns a missing or unknown one into `stop`."""
    fields = (body | first_choice(body)).items()
    return [str(value) for key, value in fields if value and _FINISH_KEY.fullmatch(key)]


def _agent_failure(body: Body) -> str | None:
    """A LangGraph server and an A2A server both tell of a failed run in a 200."""
    if error := body.get("__error__") or body.get("__interrupt__"):
        return f"its graph did not finish: {error}"
    with suppress(AttributeError, LookupError, TypeError):
        state = str(body["result"].get("task", body["result"])["status"]["state"])
        return None if "completed" in state.lower() else f"its task ended as {state}"
    return None


def _fault(body: Body, endings: list[str], is_blank: bool, usage: Usage) -> str | None:
    if error := error_in(body):
        return str(error.get("message") or error)
    if body.get("done") is False:
        return "the reply was not done"
    if gave_out := [ending for ending in endings if GAVE_OUT.search(ending)]:
        return f"the reply ended with {gave_out[0]}"
    if is_blank and not usage.output_tokens:
        return "the reply had no text and no output tokens"
    if is_blank and body and not endings:
        return "the reply had no text and no finish reason"
    return None


def read_usage(response: Any, body: Body, headers: Mapping[str, str], route: Route) -> Usage:
    """The tokens and their cost. A cost that the provider or a gateway reports comes first."""
    usage, cost = getattr(response, "usage", None), _reported_cost(body, headers)
    reported = Usage(cost_usd=cost, cost_source=None if cost is None else "provider")
    if route.provider in AGENT_SERVERS:  # LiteLLM makes up its usage from the prompt's length.
        return reported
    if not (usage and (usage.prompt_tokens or usage.total_tokens)):  # LiteLLM reads none as zero.
        return reported
    # Some providers count reasoning only in the total or apart, and bill it as output.
    reasoning = getattr(usage.completion_tokens_details, "reasoning_tokens", None)
    apart = reasoning if reasoning and reasoning > usage.completion_tokens else 0
    tokens_in = usage.prompt_tokens
    tokens_out = max(usage.completion_tokens + apart, usage.total_tokens - tokens_in)
    uncounted = tokens_out - usage.completion_tokens
    tokens = {
        "input_tokens": tokens_in,
        "output_tokens": tokens_out,
        "reasoning_tokens": reasoning or uncounted or reasoning,
        "cached_tokens": getattr(usage.prompt_tokens_details, "cached_tokens", None),
        "cache_write_tokens": getattr(usage, "cache_creation_input_tokens", None),
    }
    counted = reported.model_copy(update=tokens)
    if cost or not route.prices:
        return counted
    # LiteLLM's figure knows the tier that answered, but not a file's prices or uncounted tokens.
    is_listed = not (route.deployment.prices or uncounted)
    listed = response._hidden_params.get("response_cost") if is_listed else None
    cost = listed or route.prices.cost(counted)
    return counted.model_copy(update={"cost_usd": cost, "cost_source": "prices"})


def _reported_cost(body: Body, headers: Mapping[str, str]) -> float | None:
    # A LiteLLM proxy says 0 for a model that it has no price for, and before a stream.
    is_from_a_proxy = any(name.startswith("x-litellm-") for name in headers)
    with suppress(LookupError, ValueError):
        if isfinite(cost := float(headers["x-litellm-response-cost"])) and cost > 0:
            return cost
    with suppress(LookupError, TypeError, ValueError):
        usage = body["usage"]
        cost = float(
            usage["cost"]["total_cost"] if isinstance(usage["cost"], dict) else usage["cost"]
        )
        if usage.get("is_byok"):  # Then OpenRouter's `cost` is only its own fee.
            cost += float(usage["cost_details"]["upstream_inference_cost"])
        if isfinite(cost) and (cost > 0 or (cost == 0 and not is_from_a_proxy)):
            return cost
    return None
