"""What a model's tokens cost, and how long its replies may be. No key or connection is needed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from math import prod
from typing import Any

from pydantic import BaseModel, ConfigDict

from robotwars_agents.errors import InputError
from robotwars_agents.models import litellm_data
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.config.models_file import CODE_PREFIXES, ModelsFile
from robotwars_agents.models.config.params import flattened
from robotwars_agents.models.config.providers import OWN_SERVERS, check_name
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.exchange import Usage

# The tokens of a reply that are assumed until a real one has been seen.
REASONING_REPLY = 4000
PLAIN_REPLY = 300
LONGEST_ASSUMED = 128_000  # for a model whose own limit is not known
PRICE_OPTIONS = "service_tier", "speed", "inference_geo"  # the options of a call that set its price

_THINKING = re.compile("think|reasoning")
_LIMIT = re.compile(r"(extra_body\.)?max_(completion_|output_)?tokens")


class TokenPrices(BaseModel):
    """Dollars for one token of each kind."""

    model_config = ConfigDict(frozen=True)

    input: float
    output: float
    cache_read: float
    cache_write: float

    @property
    def is_free(self) -> bool:
        return not (self.input or self.output)

    def cost(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        read = usage.cached_tokens or 0
        written = usage.cache_write_tokens or 0
        return (
            max(0, usage.input_tokens - read - written) * self.input
            + read * self.cache_read
            + written * self.cache_write
            + usage.output_tokens * self.output
        )


def repriced(usage: Usage, prices: TokenPrices | None) -> float | None:
    """A call's cost at these prices. A cost that was reported or estimated is kept as it is."""
    if usage.cost_source in ("provider", "estimate"):
        return usage.cost_usd
    return prices.cost(usage) if prices else None


def prices_of(deployment: Deployment) -> TokenPrices | None:
    """The prices for the service tier that the entry asks for, if they are known."""
    if weights.is_embedded(deployment.model):
        return TokenPrices(input=0, output=0, cache_read=0, cache_write=0)
    if not (known := _price_list(deployment)):
        return None
    tier = _option(deployment, "service_tier")
    factors = known.get("provider_specific_entry", {})
    chosen = (_option(deployment, name) for name in ("speed", "inference_geo"))
    factor = prod(factors.get(str(each), 1) for each in chosen)

    def price(name: str, default: float) -> float:
        found = known.get(f"{name}_{tier}", known.get(name))
        return default if found is None else float(found * factor)

    fresh = price("input_cost_per_token", 0)
    return TokenPrices(
        input=fresh,
        output=price("output_cost_per_token", 0),
        cache_read=price("cache_read_input_token_cost", fresh),
        cache_write=price("cache_creation_input_token_cost", fresh),
    )


def priced_as(
    models_file: ModelsFile, provider: str, requested: str, snapshot: str | None
) -> Deployment | None:
    """The entry with the prices of an agent's own call, if any is known.

    A price in the models file comes first. Then the model that answered counts for more than the
    name that was asked for, which may be an alias.
    """
    listed = _in_the_file(models_file, provider, requested)
    if snapshot:
        listed += _in_the_file(models_file, provider, snapshot)
    candidates = [entry for entry in listed if entry.prices or entry.base_model]
    if snapshot:
        candidates += _in_the_table(provider, snapshot)
    candidates += listed
    if not (provider == "azure" and snapshot):  # Its deployments can be called anything.
        candidates += _in_the_table(provider, requested)
    for entry in candidates:
        with suppress(InputError):
            if prices_of(entry):
                return entry
    return None


def _in_the_file(models_file: ModelsFile, provider: str, name: str) -> list[Deployment]:
    """The models file's entries for a name, without its provider and then with it."""
    if not name:
        return []
    entries = []
    for spelling in name, f"{provider}/{name}":
        with suppress(InputError):
            if models_file.lists(spelling):
                entries.append(models_file.deployments(spelling)[0])
    return entries


def _in_the_table(provider: str, name: str) -> list[Deployment]:
    """Entries that look a name up in LiteLLM's table, whole and then by its last part.

    A gateway may put a model's maker before its name.
    """
    spellings = f"{provider}/{name}", f"{provider}/{name.rpartition('/')[2]}"
    return [Deployment(model="openai/agent", base_model=each) for each in spellings]


def highest_cost(deployment: Deployment, tokens_in: int, tokens_out: int) -> float | None:
    """The cost if every token is of the dearest kind, and any regional surcharge applies."""
    if not (prices := prices_of(deployment)):
        return None
    known = _price_list(deployment)
    dearest = max(prices.output, known.get("output_cost_per_reasoning_token") or 0)
    surcharge: float = max((v for key, v in known.items() if "regional_" in key), default=1)
    return (tokens_in * max(prices.input, prices.cache_write) + tokens_out * dearest) * surcharge


def usual_reply(deployment: Deployment, sampling: Mapping[str, Any], given: int | None) -> int:
    """The tokens to expect in a reply: those `given`, or else a guess, within any limit."""
    entry = table_entry(deployment)
    is_asked_to_think = any(map(_THINKING.search, _settings(deployment, sampling)))
    # A model that is not in the table is taken to reason, since that errs on the safe side.
    reasons = is_asked_to_think or not entry or entry.get("supports_reasoning")
    guess = given or (REASONING_REPLY if reasons else PLAIN_REPLY)
    return min(guess, longest_reply(deployment, sampling) or guess)


def assumed_cost(
    deployment: Deployment, sampling: Mapping[str, Any], prices: TokenPrices, seen: Usage
) -> float | None:
    """What a call with no usage is taken to cost. `seen` has the tokens of its visible text."""
    # Its reasoning may be hidden, so the text alone says too little.
    tokens_out = max(usual_reply(deployment, sampling, None), seen.output_tokens or 0)
    return prices.cost(Usage(input_tokens=seen.input_tokens, output_tokens=tokens_out))


def longest_reply(deployment: Deployment, sampling: Mapping[str, Any]) -> int | None:
    """The most tokens that a reply can have, if that is known."""
    settings = _settings(deployment, sampling)
    limits = [v for key, v in settings.items() if _LIMIT.fullmatch(key) and isinstance(v, int)]
    limit: int | None = sampling.get("max_tokens") or max(limits, default=None)
    thinking = [value for key, value in settings.items() if _THINKING.search(key)]
    budget = max((each for each in thinking if isinstance(each, int)), default=0)
    # A limit under the thinking budget is refused, and then dropped. LiteLLM turns an effort for
    # Claude into a budget of its own choosing.
    has_effort = deployment.is_claude and settings.get("reasoning_effort", "none") != "none"
    if limit and limit > budget and not has_effort:
        return limit
    return table_entry(deployment).get("max_output_tokens")


def table_entry(deployment: Deployment) -> dict[str, Any]:
    """The model's entry in LiteLLM's table of prices. It is empty if there is none."""
    name = table_name(deployment)
    return litellm_data.listed(name) if name else {}


def table_name(deployment: Deployment) -> str | None:
    """The name under which LiteLLM's table has the model's prices, if it has them."""
    base = deployment.base_model
    is_own = deployment.model.partition("/")[0] in OWN_SERVERS
    if not base and (is_own or deployment.model.startswith((weights.PREFIX, *CODE_PREFIXES))):
        return None
    provider, name = check_name(deployment)
    if base:
        candidates = [base, base.partition("/")[2], f"{provider}/{base}"]
    else:
        candidates = [f"{provider}/{name}", name]
    for candidate in candidates:
        entry = litellm_data.listed(candidate)
        if not base and not entry.get("litellm_provider", "").startswith(provider):
            continue  # Another provider has a model of the same name.
        if entry.get("input_cost_per_token"):  # A zero there usually means unknown.
            return candidate
    return None


def _price_list(deployment: Deployment) -> dict[str, Any]:
    """The entry's own prices, laid over the table's unless they price both input and output."""
    if "input_cost_per_token" in deployment.prices:
        return deployment.prices
    entry = table_entry(deployment)
    return entry | deployment.prices if entry else {}


def _option(deployment: Deployment, name: str) -> object:
    return deployment.passed_on.get("extra_body", {}).get(name, deployment.passed_on.get(name))


def _settings(deployment: Deployment, sampling: Mapping[str, Any]) -> dict[str, Any]:
    return {**dict(flattened(deployment.passed_on)), **sampling}
