"""The most that one call could cost, worked out without a key or a connection."""

from dataclasses import dataclass
from math import ceil

from robotwars_agents.models.models_file import Params
from robotwars_agents.models.routes import check_name, price_entry

# Prompts are counted with OpenAI's tokenizer, and others split the same text more finely.
_OTHER_TOKENIZERS = 1.3


@dataclass(frozen=True)
class CallBound:
    """The most that one call could take. None means that no bound is known."""

    input_tokens: int
    output_tokens: int | None
    cost_usd: float | None


def call_bound(params: Params, prompt: str, max_tokens: int | None) -> CallBound:
    """The bound for this prompt, if the reply is as long as it may be."""
    from robotwars_agents.models.quiet_litellm import litellm

    provider, _ = check_name(params)
    known = litellm.model_cost.get(price_entry(params), {})
    tokens_in = ceil(litellm.token_counter(text=prompt) * _OTHER_TOKENIZERS)
    tokens_out = max_tokens or known.get("max_output_tokens")
    each_in, each_out = params.input_cost_per_token, params.output_cost_per_token
    if provider == "local":
        each_in = each_out = 0
    elif each_in is None:
        each_in, each_out = known.get("input_cost_per_token"), known.get("output_cost_per_token")
    if each_in is None or each_out is None or (each_out and tokens_out is None):
        return CallBound(tokens_in, tokens_out, None)
    return CallBound(tokens_in, tokens_out, tokens_in * each_in + (tokens_out or 0) * each_out)
