"""Which provider a model's name means, and which server. No key or connection is needed."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import urlsplit

from robotwars_agents.errors import InputError, nearest, option
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.config.params import ADDRESS_NAME, routing_keys
from robotwars_agents.models.embedded import weights


@dataclass(frozen=True)
class OwnServer:
    """A server that the user runs. It needs no key, and has no price."""

    provider: str  # LiteLLM's name for it
    variables: str  # how the names of its _API_BASE and _API_KEY begin
    address: str | None = None  # With none at all, LiteLLM would call OpenAI instead.


_LM_STUDIO = OwnServer("lm_studio", "LM_STUDIO", "http://127.0.0.1:1234/v1")
# LiteLLM's own ollama/ flattens the chat and reports a cut-off reply as complete.
_OLLAMA = OwnServer("ollama_chat", "OLLAMA", "http://127.0.0.1:11434")
OWN_SERVERS = {
    "apfel": OwnServer("openai", "APFEL", "http://127.0.0.1:11434/v1"),
    "lms": _LM_STUDIO,
    "lm_studio": _LM_STUDIO,
    "ollama": _OLLAMA,
    "ollama_chat": _OLLAMA,
} | {
    name: OwnServer(name, name.upper())
    for name in ("hosted_vllm", "litellm_proxy", "openai_like", "custom_openai", "xinference")
}
AGENT_SERVERS = "langgraph", "a2a"  # These serve an agent, whose own model calls cannot be seen.
OWN_SERVERS |= {name: OwnServer(name, name.upper()) for name in AGENT_SERVERS}

# The hosts whose prices differ from those of the provider whose API they copy.
_PROVIDERS_BY_HOST = {
    "azure.com": "azure",
    "aiplatform.googleapis.com": "vertex_ai",
    "generativelanguage.googleapis.com": "gemini",
    "openrouter.ai": "openrouter",
    "api.cerebras.ai": "cerebras",
    "api.deepinfra.com": "deepinfra",
    "api.deepseek.com": "deepseek",
    "api.fireworks.ai": "fireworks_ai",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral",
    "api.moonshot.ai": "moonshot",
    "api.perplexity.ai": "perplexity",
    "api.together.ai": "together_ai",
    "api.together.xyz": "together_ai",
    "api.x.ai": "xai",
}
# LiteLLM is not imported only to confirm that it has one of these.
WELL_KNOWN = {"openai", "anthropic", "azure_ai", "bedrock", *_PROVIDERS_BY_HOST.values()}
_ADDRESS_VARIABLE = r"\w*_(API_BASE|BASE_URL|ENDPOINT|API_VERSION|LOCATION|PROJECT|REGION(_NAME)?)"
_PASSWORD_OR_LAST_SLASH = re.compile(r"(?<=://)[^/@]*@|/+$")


def is_local_server(model: str) -> bool:
    """Whether the name is of a program that usually runs on this machine, such as Ollama."""
    server = OWN_SERVERS.get(model.partition("/")[0])
    return bool(server and server.address)


def provider_at(url: str) -> str | None:
    """LiteLLM's name for the provider at this address, if that is known."""
    parts = urlsplit(url)
    if "/openai/deployments/" in parts.path:  # A gateway in front of Azure keeps its paths.
        return "azure"
    host = parts.hostname or ""
    return next((name for end, name in _PROVIDERS_BY_HOST.items() if host.endswith(end)), None)


def address_digest(deployments: Sequence[Deployment]) -> str:
    """A digest of where a name's calls go. It changes with the server, and not with the key."""
    parts = [part for deployment in deployments for part in _address_parts(deployment)]
    cleaned = sorted({_PASSWORD_OR_LAST_SLASH.sub("", part) for part in parts})
    return sha256(json.dumps(cleaned).encode()).hexdigest()[:12]


def _address_parts(deployment: Deployment) -> list[str]:
    """Every value that decides which server answers for this entry."""
    if weights.is_embedded(deployment.model):
        return []
    others = [str(value) for key, value in deployment.passed_on.items() if ADDRESS_NAME.search(key)]
    others += filter(None, [deployment.api_version, *routing_keys(deployment.passed_on)])
    if deployment.api_base:
        return [deployment.api_base, *others]
    if server := OWN_SERVERS.get(deployment.model.partition("/")[0]):
        address = os.environ.get(f"{server.variables}_API_BASE") or server.address or ""
        return [address, *others]
    # LiteLLM reads the address from variables whose names begin as the provider's does.
    provider = check_name(deployment)[0].partition("_")[0].upper()
    prefix = "AWS" if provider == "BEDROCK" else provider
    pattern = re.compile(prefix + _ADDRESS_VARIABLE)
    exported = [value for name, value in os.environ.items() if value and pattern.fullmatch(name)]
    return exported + others


def check_name(deployment: Deployment) -> tuple[str, str]:
    """The provider and the model's name there. Needs no key and contacts nobody."""
    prefix, slash, name = deployment.model.partition("/")
    if weights.is_embedded(deployment.model):
        weights.check_name(deployment.model)
        return prefix, name
    if name and prefix in OWN_SERVERS:
        return OWN_SERVERS[prefix].provider, name
    if name and prefix in WELL_KNOWN:
        return prefix, name

    from robotwars_agents.models.quiet_litellm import key_variable, litellm

    providers = [getattr(known, "value", known) for known in litellm.provider_list]
    providers += litellm.openai_compatible_providers
    if name and (prefix in providers or key_variable(prefix)):
        return prefix, name
    if not slash and deployment.model in litellm.model_cost:
        with suppress(Exception):  # The table also holds models that it cannot route.
            return litellm.get_llm_provider(deployment.model)[1], deployment.model
    if name:
        fix = "start the name with one of LiteLLM's providers, as in openai/gpt-4o-mini"
        if close := nearest(prefix, [*providers, *OWN_SERVERS, "local"]):
            fix = f"did you mean {close!r}?"
        raise InputError(f"unknown provider {prefix!r} in {deployment.model!r}; {fix}")
    raise InputError(
        f"model {deployment.model!r} should be PROVIDER/MODEL, such as openai/gpt-4o-mini, "
        f"or a name in the {option('models')} file"
    )
