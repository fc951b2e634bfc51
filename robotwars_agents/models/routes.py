"""From a model's name to where its requests go, with which key and at what price."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from robotwars_agents.errors import InputError, nearest, option
from robotwars_agents.models.deployment import (
    FROM_ENVIRONMENT,
    Deployment,
    is_secret,
    may_be_secret,
)
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.entries import check_address
from robotwars_agents.models.keys import Keys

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
    deployment: Deployment  # with LiteLLM's name for the model, and the secrets themselves
    key_source: str = _IN_THE_FILE
    prices: tuple[float, float] | None = None  # for a token in, and a token out

    @property
    def priced(self) -> bool:
        return bool(self.prices) or self.provider == "openrouter"  # It says what each call cost.


def check_name(deployment: Deployment) -> tuple[str, str]:
    """The provider and the model's name there. Needs no key and contacts nobody."""
    prefix, slash, name = deployment.model.partition("/")
    if weights.is_embedded(deployment.model):
        weights.check_name(deployment.model)
        return prefix, name
    if name and prefix in _OWN_SERVERS:
        return _OWN_SERVERS[prefix].provider, name

    from robotwars_agents.models.quiet_litellm import key_variable, litellm

    providers = [getattr(known, "value", known) for known in litellm.provider_list]
    providers += litellm.openai_compatible_providers
    if name and (prefix in providers or key_variable(prefix)):
        return prefix, name
    if not slash and deployment.model in litellm.model_cost:
        with suppress(Exception):  # The table also holds models that it cannot route.
            return litellm.get_llm_provider(deployment.model)[1], deployment.model
    if name:
        known = nearest(prefix.lower(), [*providers, *_OWN_SERVERS, "local"])
        raise InputError(
            f"unknown provider {prefix!r} in {deployment.model!r}; the nearest is {known!r}"
        )
    raise InputError(
        f"model {deployment.model!r} should be PROVIDER/MODEL, such as openai/gpt-4o-mini, "
        f"or a name in the {option('models')} file"
    )


def resolve(deployment: Deployment, keys: Keys) -> Route:
    """Finds a model's address, key and price. Raises InputError if it could not be called."""
    provider, name = check_name(deployment)
    if provider == "local":
        return Route(provider, deployment, prices=prices_of(deployment))

    server = _OWN_SERVERS.get(deployment.model.partition("/")[0])
    address = deployment.api_base or _address(deployment.model, provider, server)
    source, key = _key(deployment, provider, server, keys)
    keys.add_secret(key or "")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{source} holds a character that no key has; paste it again")
    final = {"model": f"{provider}/{name}", "api_base": address, "api_key": key}
    passed_on = _with_secrets("", deployment.passed_on, keys, deployment.model)
    resolved = deployment.model_copy(update=final | {"passed_on": passed_on})
    return Route(provider, resolved, source, prices_of(deployment))


def _with_secrets(key: str, value: Any, keys: Keys, model: str) -> Any:
    """Fills in the secrets that an entry names, and makes sure that none is ever shown."""
    if isinstance(value, dict):
        return {name: _with_secrets(name, each, keys, model) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_secrets(key, each, keys, model) for each in value]
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT):
        if not (secret := keys.get(name := value.removeprefix(FROM_ENVIRONMENT).strip())):
            raise InputError(f"{model} needs {key}; export {name}, or put it in .env")
        value = secret
    elif not (is_secret(key, value) or may_be_secret(value)):
        return value
    keys.add_secret(value.removeprefix("Bearer "))
    return value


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
    deployment: Deployment, provider: str, server: _OwnServer | None, keys: Keys
) -> tuple[str, str | None]:
    """Where the key comes from, and the key. None leaves LiteLLM to find the credentials."""
    if deployment.api_key and deployment.api_key.startswith(FROM_ENVIRONMENT):
        names = [deployment.api_key.removeprefix(FROM_ENVIRONMENT)]
    elif deployment.api_key or (deployment.api_base and provider not in _ALWAYS_ADDRESSED):
        return _IN_THE_FILE, deployment.api_key or _NO_KEY
    elif provider in _ALWAYS_ADDRESSED and any(is_secret(*p) for p in deployment.passed_on.items()):
        return "the credentials in the models file", None
    elif server:
        return f"{server.variables}_API_KEY", keys.get(f"{server.variables}_API_KEY") or _NO_KEY
    else:
        from robotwars_agents.models.quiet_litellm import key_variable

        usual = key_variable(provider) or f"{provider.upper().replace('-', '_')}_API_KEY"
        missing = _missing_keys(deployment.model, usual)
        if not missing and not keys.get(usual):
            return f"your {provider} credentials", None
        names = [usual, *missing]
    for name in names:
        if key := keys.get(name):
            return name, key
    raise InputError(f"{deployment.model} needs a key; export {names[-1]}, or put it in .env")


def _missing_keys(model: str, usual: str) -> list[str]:
    """The variables of which LiteLLM wants one, or none if it has what it needs."""
    from robotwars_agents.models.quiet_litellm import key_variable, litellm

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
    return missing or [usual] * bool(needs_usual or key_variable(provider))


def prices_of(deployment: Deployment) -> tuple[float, float] | None:
    """Dollars for a token in and a token out, if they are known."""
    if weights.is_embedded(deployment.model):
        return 0, 0
    is_given = deployment.input_cost_per_token is not None
    known = deployment.model_dump() if is_given else table_entry(deployment)
    return (known["input_cost_per_token"], known.get("output_cost_per_token", 0)) if known else None


def table_entry(deployment: Deployment) -> dict[str, Any]:
    """The model's entry in LiteLLM's table of prices. It is empty if there is none."""
    base = deployment.base_model
    if not base and deployment.model.partition("/")[0] in (*_OWN_SERVERS, "local"):
        return {}
    from robotwars_agents.models.quiet_litellm import litellm

    provider, name = check_name(deployment)
    own = f"{provider}/{name}", name
    for candidate in (base, base.partition("/")[2], f"{provider}/{base}") if base else own:
        entry: dict[str, Any] = litellm.model_cost.get(candidate, {})
        is_its_own = base or entry.get("litellm_provider", "").startswith(provider)
        if is_its_own and entry.get("input_cost_per_token"):  # A zero there usually means unknown.
            return entry
    return {}
