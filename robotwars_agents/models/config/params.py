"""The parameters that a models file passes on: which can change a reply, and which are stored."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any

from robotwars_agents.models.adjustments import setting_named
from robotwars_agents.models.config.deployment import FROM_ENVIRONMENT, Deployment, FromEnvironment
from robotwars_agents.models.config.keys import is_secret_name, may_be_secret

ADDRESS_NAME = re.compile(r"(url|uri|base|endpoint|host|proxy)$", re.IGNORECASE)

_DIGEST = re.compile("#[0-9a-f]{8}")
# Text under these names is one of a few words that a provider defines, and so is nobody's secret.
_CHOICE = re.compile(
    r"(.*\.)?(\w*effort|think|thinking_?level|verbosity|service_tier|speed|type|summary|aws_region_name"
    r"|stop(_?sequences)?)",
    re.IGNORECASE,
)
# Values under these names may identify a person or an account.
_PERSONAL = re.compile(r"(.*\.)?(user|\w*_id|id)|(.*\.)?(\w*headers|metadata)\..*", re.IGNORECASE)
_LARGE = 1000  # A number this large may be an account's or a PIN, unless its name says what it is.
_MAY_BE_LARGE = re.compile(
    r"tokens|budget|seed|ctx|predict|len|top_?k|size|limit|max", re.IGNORECASE
)
_CREDENTIAL = re.compile(
    "api.?key|token|secret|pass|credential|auth|cookie|signature", re.IGNORECASE
)
_ROUTING_HEADER = re.compile("virtual|rout", re.IGNORECASE)
# The parts of a request's body in which providers take sampling settings.
_HOLDS_SAMPLING = re.compile(
    r"options|parameters|reasoning|chat_template_kwargs|(generation|inference|output)_?config",
    re.IGNORECASE,
)


def flattened(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no secret, under a key like `extra_body.seed`."""
    for key, value in params.items():
        if is_secret(key, value):
            continue
        if isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
            by_index = {str(index): each for index, each in enumerate(value)}
            yield from flattened(by_index, f"{prefix}{key}.")
        elif isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def identity_params(deployments: Sequence[Deployment]) -> dict[str, Any]:
    """What a pool passes on that could change a reply. It is hashed into keys, and never stored."""
    by_deployment = [_identity_params_of(deployment) for deployment in deployments]
    identity = {}
    for key in sorted({key for params in by_deployment for key in params}):
        values = [params.get(key) for params in by_deployment]
        all_agree = values.count(values[0]) == len(values)
        identity[key] = values[0] if all_agree else sorted(values, key=str)
    return identity


def _identity_params_of(deployment: Deployment) -> dict[str, Any]:
    return {
        key: _without_keys(value, is_header="headers." in key)
        for key, value in flattened(deployment.passed_on)
        if "." in key or not ADDRESS_NAME.search(key)
    }


def routing_keys(params: Mapping[str, Any]) -> list[str]:
    """Values that are named like secrets but may choose what answers, such as a virtual key."""
    body = params.get("extra_body", {})
    headers = params.get("extra_headers", {})
    named = {key: value for key, value in headers.items() if _ROUTING_HEADER.search(key)} | body
    return [
        f"{key}={value}"
        for key, value in named.items()
        if is_secret_name(key) and not _CREDENTIAL.search(key)
    ]


def public_params(deployments: Sequence[Deployment]) -> dict[str, Any]:
    """A pool's `identity_params`, masked so that they can be stored and shown."""
    return {key: masked(key, value) for key, value in identity_params(deployments).items()}


def masked(key: str, value: Any) -> Any:
    """A small number or a provider's own word as it is, and a digest in place of anything else."""
    if isinstance(value, dict):
        return {k: masked(f"{key}.{k}", v) for k, v in value.items() if not is_secret(k, v)}
    if isinstance(value, list):
        return [masked(key, each) for each in value]
    if value is None or _DIGEST.fullmatch(str(value)):
        return value
    is_safe_number = isinstance(value, int | float) and (
        value < _LARGE or _MAY_BE_LARGE.search(key)
    )
    is_plain = is_safe_number or _CHOICE.fullmatch(key)
    if is_plain and not (_PERSONAL.fullmatch(key) or may_be_secret(value)):
        return value
    return _digest(str(value))


def with_own_sampling(body: Mapping[str, Any], sampling: Mapping[str, Any]) -> dict[str, Any]:
    """An `extra_body` with a warrior's settings in place of its own. None removes a setting.

    LiteLLM lays `extra_body` over the rest of a request, so it would otherwise win.
    """
    changed = {}
    for key, value in body.items():
        if isinstance(value, dict) and _HOLDS_SAMPLING.fullmatch(key):
            changed[key] = with_own_sampling(value, sampling)
            continue
        name = setting_named(key)
        if name not in sampling:
            changed[key] = value
        elif sampling[name] is not None:
            changed[key] = sampling[name]
    return changed


def is_secret(key: str, value: object) -> bool:
    """Whether a value is a secret, by its own name or that of the variable that holds it."""
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT) and is_secret_name(value):
        return True
    return isinstance(value, str | dict) and is_secret_name(key)


def _without_keys(value: Any, *, is_header: bool) -> Any:
    """The value, with a digest in place of any text that may be a key.

    Stored matches are found by a hash of the result, so changing this function would lose them.
    """
    if isinstance(value, list):
        return [_without_keys(each, is_header=False) for each in value]
    if not isinstance(value, str):
        return value
    is_opaque = is_header and (len(value) > 24 or isinstance(value, FromEnvironment))
    return _digest(value) if is_opaque or may_be_secret(value) else str(value)


def _digest(text: str) -> str:
    return f"#{sha256(text.encode(errors='replace')).hexdigest()[:8]}"
