"""From a model's name to where its requests go, with which key and at what price."""

import os
from dataclasses import dataclass
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.models.config.deployment import FROM_ENVIRONMENT, Deployment
from robotwars_agents.models.config.entries import check_address
from robotwars_agents.models.config.keys import Keys, may_be_secret
from robotwars_agents.models.config.params import flattened, is_secret, masked
from robotwars_agents.models.config.providers import OWN_SERVERS, OwnServer, check_name
from robotwars_agents.models.costs.prices import TokenPrices, prices_of
from robotwars_agents.models.embedded.server import check_installed

# A placeholder for servers that need no key. Without it, LiteLLM would send OPENAI_API_KEY.
_NO_KEY = "none"
_IN_THE_FILE = "api_key in the models file"
# These always have a custom address, so they keep their usual key when an entry gives one.
_ALWAYS_ADDRESSED = ("azure", "azure_ai", "bedrock", "vertex_ai")
_REPORT_COSTS = "openrouter", "litellm_proxy"  # These give each call's cost in its response.


@dataclass(frozen=True)
class Route:
    """Where a model's requests go, with the key and the price."""

    provider: str
    deployment: Deployment  # with LiteLLM's name for the model, and the secrets themselves
    key_source: str = _IN_THE_FILE
    prices: TokenPrices | None = None
    priced_as: Deployment | None = None  # the entry as it was written, which gave those prices

    @property
    def model_name(self) -> str:
        """The model as its provider names it."""
        return self.deployment.model.removeprefix(f"{self.provider}/")

    @property
    def priced(self) -> bool:
        return bool(self.prices) or self.provider in _REPORT_COSTS


def resolve(deployment: Deployment, keys: Keys) -> Route:
    """Finds a model's address, key and price. Raises InputError if it could not be called."""
    provider, name = check_name(deployment)
    if provider == "local":
        check_installed()
        return Route(provider, deployment, prices=prices_of(deployment), priced_as=deployment)

    server = OWN_SERVERS.get(deployment.model.partition("/")[0])
    address = deployment.api_base or _address(deployment.model, provider, server)
    source, key = _key(deployment, provider, server, keys)
    keys.add_secret(key or "")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{source} holds a character that cannot be in an API key; paste it again")
    target = {"model": f"{provider}/{name}", "api_base": address, "api_key": key}
    passed_on = _with_secrets("", deployment.passed_on, keys, deployment.model)
    _add_private_values(deployment, keys)
    resolved = deployment.model_copy(update=target | {"passed_on": passed_on})
    return Route(provider, resolved, source, prices_of(deployment), deployment)


def _add_private_values(deployment: Deployment, keys: Keys) -> None:
    """Keeps out of error messages every parameter that a record would mask."""
    for name, value in flattened(deployment.passed_on):
        values = value if isinstance(value, list) else [value]
        for each in values:
            if masked(name, each) != each:
                keys.add_private(str(each))


def _with_secrets(key: str, value: Any, keys: Keys, model: str) -> Any:
    """Fills in the secrets that an entry names, and makes sure that none is ever shown."""
    if isinstance(value, dict):
        return {name: _with_secrets(name, each, keys, model) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_secrets(key, each, keys, model) for each in value]
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT):
        name = value.removeprefix(FROM_ENVIRONMENT).strip()
        secret = keys.get(name)
        if not secret:
            raise InputError(f"{model} needs {key}; export {name}, or put it in .env")
        value = secret
    elif not (is_secret(key, value) or may_be_secret(value)):
        return value
    keys.add_secret(value.removeprefix("Bearer "))
    return value


def _address(model: str, provider: str, server: OwnServer | None) -> str | None:
    if not server:  # LiteLLM reads these itself, but reports a typo as an outage.
        for variable in f"{provider.upper()}_API_BASE", f"{provider.upper()}_BASE_URL":
            check_address(os.environ.get(variable), variable)
        return None
    variable = f"{server.variables}_API_BASE"
    address = check_address(os.environ.get(variable), variable) or server.address
    if address:
        return address
    raise InputError(f"{model} has no address; export {variable}, or list it in a models file")


def _key(
    deployment: Deployment, provider: str, server: OwnServer | None, keys: Keys
) -> tuple[str, str | None]:
    """Where the key comes from, and the key. None leaves LiteLLM to find the credentials."""
    if deployment.api_key and deployment.api_key.startswith(FROM_ENVIRONMENT):
        names = [deployment.api_key.removeprefix(FROM_ENVIRONMENT)]
    elif deployment.api_key or (deployment.api_base and provider not in _ALWAYS_ADDRESSED):
        return _IN_THE_FILE, deployment.api_key or _NO_KEY
    elif provider in _ALWAYS_ADDRESSED and _has_credentials(deployment):
        return "the credentials in the models file", None
    elif server:
        variable = f"{server.variables}_API_KEY"
        return variable, keys.get(variable) or _NO_KEY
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


def _has_credentials(deployment: Deployment) -> bool:
    return any(is_secret(name, value) for name, value in deployment.passed_on.items())


def _missing_keys(model: str, usual: str) -> list[str]:
    """The variables of which LiteLLM wants one, or none if it has what it needs."""
    from robotwars_agents.models.quiet_litellm import key_variable, litellm

    try:
        _, provider, found, _ = litellm.get_llm_provider(model)
    except Exception:  # For a provider that it lists but has retired, or a name that it rejects.
        raise InputError(f"LiteLLM has no provider for {model!r}; check the name") from None
    if found:
        return []
    variables = litellm.validate_environment(model)["missing_keys"]
    missing = [name for name in variables if name.endswith(("_API_KEY", "_TOKEN"))]
    if missing:
        return missing
    # LiteLLM counts an empty variable as set, and would send OPENAI_API_KEY to a provider in
    # OpenAI's style that it knows nothing about.
    needs_usual = usual in os.environ or provider in litellm.openai_compatible_providers
    if needs_usual or key_variable(provider):
        return [usual]
    return []
