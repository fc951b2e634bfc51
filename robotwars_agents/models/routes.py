"""From a model's name to where its requests go, with which key and at what price."""

import os
from dataclasses import dataclass

from robotwars_agents.errors import InputError, nearest, option
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.models_file import FROM_ENVIRONMENT, Params, check_address

# A placeholder for servers that need no key. Without it, LiteLLM would send OPENAI_API_KEY.
_NO_KEY = "none"
_IN_THE_FILE = "api_key in the models file"


@dataclass(frozen=True)
class _OwnServer:
    """A server that the user runs. It needs no key, and has no price."""

    provider: str  # LiteLLM's name for it
    variables: str  # how the names of its _API_BASE and _API_KEY begin
    address: str | None = None  # With none at all, LiteLLM would call OpenAI instead.


_LM_STUDIO = _OwnServer("lm_studio", "LM_STUDIO", "http://127.0.0.1:1234/v1")
# LiteLLM's own ollama/ flattens the chat and reports a cut-off reply as complete.
_OLLAMA = _OwnServer("ollama_chat", "OLLAMA", "http://127.0.0.1:11434")
_OWN_SERVERS = {
    "apfel": _OwnServer("openai", "APFEL", "http://127.0.0.1:11434/v1"),
    "lms": _LM_STUDIO,
    "lm_studio": _LM_STUDIO,
    "ollama": _OLLAMA,
    "ollama_chat": _OLLAMA,
} | {
    name: _OwnServer(name, name.upper())
    for name in ("hosted_vllm", "litellm_proxy", "openai_like", "custom_openai", "xinference")
}
# These always have a custom address, so they keep their usual key when an entry gives one.
_ALWAYS_ADDRESSED = ("azure", "azure_ai", "bedrock", "vertex_ai")


@dataclass(frozen=True)
class Route:
    """Where a model's requests go, with the key and the price."""

    provider: str
    params: Params  # with LiteLLM's name for the model, and the key itself
    key_source: str = _IN_THE_FILE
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
    if name and prefix in _OWN_SERVERS:
        return _OWN_SERVERS[prefix].provider, name

    from robotwars_agents.models.quiet_litellm import litellm

    providers = [getattr(known, "value", known) for known in litellm.provider_list]
    providers += litellm.openai_compatible_providers
    if name and prefix in providers:
        return prefix, name
    provider = litellm.model_cost.get(params.model, {}).get("litellm_provider")
    if provider in providers and not slash:
        return provider, params.model
    if name:
        known = nearest(prefix.lower(), [*providers, *_OWN_SERVERS, "local"])
        raise InputError(
            f"unknown provider {prefix!r} in {params.model!r}; the nearest is {known!r}"
        )
    raise InputError(
        f"model {params.model!r} should be PROVIDER/MODEL, such as openai/gpt-4o-mini, "
        f"or a name in the {option('models')} file"
    )


def resolve(params: Params, keys: Keys) -> Route:
    """Finds a model's address, key and price. Raises InputError if it could not be called."""
    provider, name = check_name(params)
    if provider == "local":
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        return Route(provider, params.model_copy(update=free))

    server = _OWN_SERVERS.get(params.model.partition("/")[0])
    address = params.api_base or _address(params.model, provider, server)
    source, key = _key(params, provider, server, keys)
    keys.add_secret(key or "")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{source} holds a character that no key has; paste it again")
    final = {"model": f"{provider}/{name}", "api_base": address, "api_key": key}
    return Route(provider, params.model_copy(update=final), source, price_entry(params))


def _address(model: str, provider: str, server: _OwnServer | None) -> str | None:
    if not server:  # LiteLLM reads these itself, but reports a typo as an outage.
        for variable in f"{provider.upper()}_API_BASE", f"{provider.upper()}_BASE_URL":
            check_address(os.environ.get(variable), variable)
        return None
    variable = f"{server.variables}_API_BASE"
    if address := check_address(os.environ.get(variable), variable) or server.address:
        return address
    raise InputError(f"{model} has no address; export {variable}, or list it in a models file")


def _key(
    params: Params, provider: str, server: _OwnServer | None, keys: Keys
) -> tuple[str, str | None]:
    """Where the key comes from, and the key. None leaves LiteLLM to find the credentials."""
    if params.api_key and params.api_key.startswith(FROM_ENVIRONMENT):
        names = [params.api_key.removeprefix(FROM_ENVIRONMENT)]
    elif params.api_key or (params.api_base and provider not in _ALWAYS_ADDRESSED):
        return _IN_THE_FILE, params.api_key or _NO_KEY
    elif server:
        return f"{server.variables}_API_KEY", keys.get(f"{server.variables}_API_KEY") or _NO_KEY
    else:
        usual = f"{provider.upper().replace('-', '_')}_API_KEY"
        missing = _missing_keys(params.model, usual)
        if not missing and not keys.get(usual):
            return f"your {provider} credentials", None
        names = [usual, *missing]
    for name in names:
        if key := keys.get(name):
            return name, key
    raise InputError(f"{params.model} needs a key; export {names[-1]}, or put it in .env")


def _missing_keys(model: str, usual: str) -> list[str]:
    """The variables of which LiteLLM wants one, or none if it has what it needs."""
    from robotwars_agents.models.quiet_litellm import litellm

    try:
        _, provider, found, _ = litellm.get_llm_provider(model)
    except Exception:  # For a provider that it lists but has retired, or a name that it rejects.
        raise InputError(f"LiteLLM cannot route {model!r}; check the name") from None
    if found:
        return []
    missing = litellm.validate_environment(model)["missing_keys"]
    missing = [name for name in missing if name.endswith(("_API_KEY", "_TOKEN"))]
    # LiteLLM counts an empty variable as set, and would send OPENAI_API_KEY to a provider in
    # OpenAI's style that it knows nothing about.
    needs_usual = usual in os.environ or provider in litellm.openai_compatible_providers
    return missing or [usual] * needs_usual


def price_entry(params: Params) -> str | None:
    """The model's key in LiteLLM's table of prices, if it has one."""
    if params.model.partition("/")[0] in (*_OWN_SERVERS, "local"):
        return None
    from robotwars_agents.models.quiet_litellm import litellm

    provider, name = check_name(params)
    for candidate in (f"{provider}/{name}", name):
        entry = litellm.model_cost.get(candidate, {})
        # A price of zero in the table usually means that it is unknown.
        if entry.get("input_cost_per_token") and entry["litellm_provider"].startswith(provider):
            return candidate
    return None
