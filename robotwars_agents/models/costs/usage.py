"""Reads a call's tokens and cost from the provider's response, for our own calls and an agent's."""

from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Any

from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.costs.prices import PRICE_OPTIONS, prices_of, table_entry, table_name
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.quiet_litellm import litellm
from robotwars_agents.models.traffic.bodies import Body, as_object, first_choice, objects_in

_CHAT_NAMES = {
    "input_tokens": "prompt_tokens",
    "input_tokens_details": "prompt_tokens_details",
    "output_tokens": "completion_tokens",
    "output_tokens_details": "completion_tokens_details",
}
# The provider runs these tools, and its fee for them cannot be worked out from a response.
_UNPRICED_TOOLS = {"file_search_call", "code_interpreter_call", "image_generation_call"}


def read_usage(
    body: Body, headers: Mapping[str, str], priced_as: Deployment | None, response: Any = None
) -> Usage:
    """The tokens and their cost. A cost that the provider or a gateway reports comes first.

    `priced_as` is None if the model has no price. `response` is LiteLLM's reading of the body, if
    LiteLLM made the call. It covers rarer providers' forms, and has the region that answered.
    """
    counts = getattr(response, "usage", None) or _counts_in(body)
    cost = _reported_cost(body, headers)
    reported = Usage(cost_usd=cost, cost_source=None if cost is None else "provider")
    # LiteLLM reads a missing count as zero.
    if not (counts and (counts.prompt_tokens or counts.total_tokens)):
        return reported
    usage = reported.model_copy(update=_tokens(counts))
    if cost or not priced_as:
        return usage
    answered = _with_options_of(body, priced_as)
    # LiteLLM's figure knows long prompts and searches, but not a file's prices or hidden tokens.
    if not answered.prices and usage.output_tokens == counts.completion_tokens:
        cost = _listed_cost(answered, counts, response)
    if not cost and (prices := prices_of(answered)):
        cost = prices.cost(usage)
    if cost is not None and response is None:
        fees = _tool_fees(body, answered)
        if fees is None:
            return usage
        cost += fees
    return usage.model_copy(update={"cost_usd": cost, "cost_source": "prices"})


def _counts_in(body: Body) -> Any:
    """The body's usage as LiteLLM holds it, or None if it cannot be read."""
    usage = as_object(body.get("usage"))
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if gemini := body.get("usageMetadata"):
            thoughts = gemini.get("thoughtsTokenCount", 0)
            return litellm.Usage(
                prompt_tokens=gemini["promptTokenCount"] + gemini.get("toolUsePromptTokenCount", 0),
                completion_tokens=gemini.get("candidatesTokenCount", 0) + thoughts,
                total_tokens=gemini.get("totalTokenCount"),
                reasoning_tokens=thoughts or None,
                prompt_tokens_details={"cached_tokens": gemini.get("cachedContentTokenCount")},
            )
        if "eval_count" in body:  # Ollama's
            return litellm.Usage(body.get("prompt_eval_count"), body["eval_count"])
        if body.get("type") == "message":  # Anthropic's input leaves out what was cached.
            return litellm.AnthropicConfig().calculate_usage(usage, None)
        return litellm.Usage(**{_CHAT_NAMES.get(key, key): value for key, value in usage.items()})
    return None


def _tokens(counts: Any) -> dict[str, int | None]:
    """The token counts of a Usage, with reasoning as part of the output.

    Some providers count reasoning only in the total or apart, and bill it as output.
    """
    reasoning = getattr(counts.completion_tokens_details, "reasoning_tokens", None)
    apart = reasoning if reasoning and reasoning > counts.completion_tokens else 0
    tokens_out = max(counts.completion_tokens + apart, counts.total_tokens - counts.prompt_tokens)
    hidden = tokens_out - counts.completion_tokens
    if hidden and not reasoning:
        reasoning = hidden
    return {
        "input_tokens": counts.prompt_tokens,
        "output_tokens": tokens_out,
        "reasoning_tokens": reasoning,
        "cached_tokens": getattr(counts.prompt_tokens_details, "cached_tokens", None),
        "cache_write_tokens": getattr(counts.prompt_tokens_details, "cache_write_tokens", None),
    }


def _with_options_of(body: Body, deployment: Deployment) -> Deployment:
    """The entry, with the tier that answered in place of the one that was asked for."""
    fields = body | as_object(body.get("usage"))
    options = {name: fields[name] for name in PRICE_OPTIONS if isinstance(fields.get(name), str)}
    if not options:
        return deployment
    extra_body = deployment.passed_on.get("extra_body", {}) | options
    passed_on = deployment.passed_on | options | {"extra_body": extra_body}
    return deployment.model_copy(update={"passed_on": passed_on})


def _listed_cost(deployment: Deployment, counts: Any, response: Any) -> float | None:
    cost: float | None = response._hidden_params.get("response_cost") if response else None
    if cost or not (name := table_name(deployment)):
        return cost
    with suppress(Exception):  # It raises a plain Exception for a model that it cannot price.
        cost = litellm.completion_cost(
            litellm.ModelResponse(model=name, usage=counts),
            model=name,
            custom_llm_provider=litellm.model_cost[name]["litellm_provider"],
            service_tier=deployment.passed_on.get("service_tier"),
        )
    return cost


def _tool_fees(body: Body, deployment: Deployment) -> float | None:
    """The fees for the tools that the provider ran, if they are known. Anthropic's are in usage."""
    used = [str(item.get("type")) for item in objects_in(body.get("output"))]
    # Gemini's searches are free up to a daily number, which no response shows.
    has_grounding = as_object(first_choice(body).get("groundingMetadata")).get("webSearchQueries")
    if has_grounding or _UNPRICED_TOOLS.intersection(used):
        return None
    if not (searches := used.count("web_search_call")):
        return 0
    listed = table_entry(deployment).get("search_context_cost_per_query", {})
    fee: float | None = listed.get("search_context_size_medium")
    return None if fee is None else searches * fee


def _reported_cost(body: Body, headers: Mapping[str, str]) -> float | None:
    """The cost that a gateway's header or the body gives, if either gives one."""
    # A LiteLLM proxy says 0 for a model that it has no price for, and before a stream.
    is_from_a_proxy = any(name.startswith("x-litellm-") for name in headers)
    with suppress(LookupError, ValueError):
        cost = float(headers["x-litellm-response-cost"])
        if isfinite(cost) and cost > 0:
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
