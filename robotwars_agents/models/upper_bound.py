"""The most that one call could cost, worked out without a key or a connection."""

from dataclasses import dataclass
from math import ceil

from robotwars_agents.models.deployment import Deployment
from robotwars_agents.models.routes import check_name, prices_of, table_entry

# Prompts are counted with OpenAI's tokenizer, and others split the same text more finely.
_OTHER_TOKENIZERS = 1.3


@dataclass(frozen=True)
class CallBound:
    """The most that one call could take. None means that no bound is known."""

    input_tokens: int
    output_tokens: int | None
    cost_usd: float | None


def call_bound(
    deployment: Deployment, prompt: str, max_tokens: int | None, assumed: int | None = None
) -> CallBound:
    """The bound for this prompt. With no limit set, the reply has `assumed` tokens, or its most."""
    from robotwars_agents.models.quiet_litellm import litellm

    check_name(deployment)
    tokens_in = ceil(litellm.token_counter(text=prompt) * _OTHER_TOKENIZERS)
    limits = (deployment.passed_on.get(name) for name in ("max_tokens", "max_completion_tokens"))
    longest = assumed or table_entry(deployment).get("max_output_tokens")
    tokens_out = max_tokens or next(filter(None, limits), longest)
    if not (prices := prices_of(deployment)) or (prices[1] and tokens_out is None):
        return CallBound(tokens_in, tokens_out, None)
    return CallBound(tokens_in, tokens_out, tokens_in * prices[0] + (tokens_out or 0) * prices[1])
