"""From a model's name to where its requests go, with which key and at what price."""

import os
from dataclasses import dataclass, field

from robotwars_agents.errors import InputError, nearest
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.models_file import FROM_ENVIRONMENT, Params, check_address

# Sent where no key is due, or LiteLLM would send OPENAI_API_KEY in its place.
_NO_KEY = "none"

# Our prefix: LiteLLM's provider, the variable that moves the server, and where it is otherwise.
_LOCAL_SERVERS = {
    "apfel": ("openai", "APFEL_API_BASE", "http://127.0.0.1:11434/v1"),
    "lms": ("lm_studio", "LM_STUDIO_API_BASE", "http://127.0.0.1:1234/v1"),
    "lm_studio": ("lm_studio", "LM_STUDIO_API_BASE", "http://127.0.0.1:1234/v1"),
    # LiteLLM's own ollama/ flattens the chat and reports a cut-off reply as complete.
    "ollama": ("ollama_chat", "OLLAMA_API_BASE", "http://127.0.0.1:11434"),
    "ollama_chat": ("ollama_chat", "OLLAMA_API_BASE", "http://127.0.0.1:11434"),
}
# These have no address of their own, and without one LiteLLM would call OpenAI.
_NEED_AN_ADDRESS = ("hosted_vllm", "litellm_proxy", "openai_like", "custom_openai", "xinference")
# These always have a custom address, so having one does not make the usual key a stranger's.
_ALWAYS_ADDRESSED = ("azure", "azure_ai", "bedrock", "vertex_ai")


@dataclass(frozen=True)
class Route:
    provider: str
    params: Params  # with LiteLLM's name for the model, and the key itself
    key_source: str = field(default="api_key in the --models file")
    price_entry: str | None = None  # in LiteLLM's table

    @property
    def priced(self) -> bool:
        return self.params.input_cost_per_token is not None or self.price_entry is not None


def check_name(params: Params) -> tuple[str, str]:
    """The provider and the model's name there. Needs no key and contacts nobody."""
    prefix, slash, name = params.model.partition("/")
    if weights.is_embedded(params.model):
        weights.check_name(params.model)
        return prefix, name
    if name and prefix in _LOCAL_SERVERS:
        return _LOCAL_SERVERS[prefix][0], name

    from robotwars_agents.models.quiet_litellm import litellm

    providers = [getattr(known, "value", known) for known in litellm.provider_list]
    providers += litellm.openai_compatible_providers
    if name and prefix in providers:
        return prefix, name
    provider = litellm.model_cost.get(params.model, {}).get("litellm_provider")
    if provider in providers and not slash:
        return provider, params.model
    if name:
        known = nearest(prefix.lower(), [*providers, *_LOCAL_SERVERS, "local"])
        raise InputError(
            f"unknown provider {prefix!r} in {params.model!r}; the nearest is {known!r}"
        )
    raise InputError(
        f"model {params.model!r} should be PROVIDER/MODEL, such as openai/gpt-4o-mini, "
        "or a name in the --models file"
    )


def resolve(params: Params, keys: Keys) -> Route:
    provider, name = check_name(params)
    if provider == "local":
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        return Route(provider, params.model_copy(update=free))

    address, listed_address = params.api_base, params.api_base is not None
    local_server = _LOCAL_SERVERS.get(params.model.partition("/")[0])
    if local_server:
        address = address or _address(local_server[1]) or local_server[2]
    elif provider in _NEED_AN_ADDRESS and not address:
        variable = f"{provider.upper()}_API_BASE"
        if not (address := _address(variable)):
            raise InputError(
                f"{params.model} has no address; export {variable}, or give api_base in --models"
            )
    elif not address:  # LiteLLM reads these itself, but would take a slip for an outage.
        for suffix in "API_BASE", "BASE_URL":
            _address(f"{provider.upper()}_{suffix}")

    source, key = "api_key in the --models file", params.api_key
    if key and key.startswith(FROM_ENVIRONMENT):
        source, key = _required([key.removeprefix(FROM_ENVIRONMENT)], params.model, keys)
    elif not key and listed_address and provider not in _ALWAYS_ADDRESSED:
        key = _NO_KEY
    elif not key and (local_server or provider in _NEED_AN_ADDRESS):
        source = f"{(local_server[1] if local_server else provider.upper() + '_API_BASE')[:-4]}KEY"
        key = keys.get(source) or _NO_KEY
    elif not key and provider not in ("bedrock", "vertex_ai", "sagemaker"):
        source, key = _required(_key_names(provider, name), params.model, keys)
    keys.guard(key or "")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{source} holds a character that no key has; paste it again")

    final = {"model": f"{provider}/{name}", "api_base": address, "api_key": key}
    return Route(provider, params.model_copy(update=final), source, price_entry(params))


def _address(variable: str) -> str | None:
    return check_address(os.environ.get(variable), variable)


def _key_names(provider: str, name: str) -> list[str]:
    from robotwars_agents.models.quiet_litellm import litellm

    missing = litellm.validate_environment(f"{provider}/{name}")["missing_keys"]
    usual = f"{provider.upper().replace('-', '_')}_API_KEY"
    return [usual, *(key for key in missing if key.endswith(("_KEY", "_TOKEN")) and key != usual)]


def _required(names: list[str], model: str, keys: Keys) -> tuple[str, str]:
    for name in names:
        if key := keys.get(name):
            return name, key
    raise InputError(f"{model} needs a key; export {names[0]}, or put it in .env")


def price_entry(params: Params) -> str | None:
    """The model's key in LiteLLM's table of prices, if it has one."""
    if params.model.partition("/")[0] in (*_LOCAL_SERVERS, "local"):
        return None
    from robotwars_agents.models.quiet_litellm import litellm

    provider, name = check_name(params)
    for candidate in (f"{provider}/{name}", name):
        entry = litellm.model_cost.get(candidate, {})
        # A zero in the table usually means that nobody knew.
        if entry.get("input_cost_per_token") and entry["litellm_provider"].startswith(provider):
            return candidate
    return None
