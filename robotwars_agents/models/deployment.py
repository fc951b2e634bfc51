"""One entry of a models file: where a model is served, and what is sent with each call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robotwars_agents.models.keys import is_secret_name

FROM_ENVIRONMENT = "os.environ/"
ADDRESS_NAME = re.compile(r"(url|uri|base|endpoint|host|proxy)$", re.IGNORECASE)

_LOOKS_LIKE_A_KEY = re.compile(
    r"(?=[a-z]*[0-9])[a-z0-9]{16}|[0-9a-f]{8}-\w{4}-|\bsk-|Bearer ", re.I
)


class FromEnvironment(str):
    """A value that was read from a variable rather than written in the file."""


class Prices(BaseModel):
    """Dollars for a token, or the name of a model in LiteLLM's table that has the same prices."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    input_cost_per_token: float | None = Field(default=None, ge=0)
    output_cost_per_token: float | None = Field(default=None, ge=0)
    base_model: str | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.input_cost_per_token is None) != (self.output_cost_per_token is None):
            raise ValueError("needs both input_cost_per_token and output_cost_per_token")
        return self


class Deployment(Prices):
    """An entry's `litellm_params`. Its keys are still written as `os.environ/NAME`."""

    model_config = ConfigDict(str_strip_whitespace=True)

    model: str
    api_base: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    api_version: str | None = None
    rpm: float | None = Field(default=None, gt=0)
    tpm: float | None = Field(default=None, gt=0)
    max_parallel_requests: int | None = Field(default=None, ge=1)
    weight: float | None = Field(default=None, ge=0)
    order: int | None = None
    passed_on: dict[str, Any] = Field(default={}, repr=False)  # all that only LiteLLM reads
    warnings: list[str] = []


def served_by(pool: Sequence[Deployment]) -> str:
    """The model, or the models, that answer to one name."""
    return " | ".join(sorted({deployment.model for deployment in pool}))


def public_params(pool: Sequence[Deployment]) -> dict[str, Any]:
    """What a pool passes on, with no secret or address. Its keys are like `extra_body.seed`."""
    each = [dict(_public(deployment.passed_on, "")) for deployment in pool]
    values = {key: [params.get(key) for params in each] for params in each for key in params}
    return {
        key: found[0] if found.count(found[0]) == len(found) else sorted(found, key=str)
        for key, found in sorted(values.items())
    }


def _public(params: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in params.items():
        if is_secret(key, value) or ADDRESS_NAME.search(key):
            continue
        if isinstance(value, dict):
            yield from _public(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
            yield from _public({str(n): each for n, each in enumerate(value)}, f"{prefix}{key}.")
        else:
            yield prefix + key, shown(value, prefix.endswith("headers."))


def may_be_secret(value: object, is_header: bool = False) -> bool:
    """Whether a value could be a key, although its name does not say so."""
    if not isinstance(value, str):
        return False
    is_plain_header = len(value) <= 24 and not isinstance(value, FromEnvironment)
    return bool(_LOOKS_LIKE_A_KEY.search(value)) or (is_header and not is_plain_header)


def shown(value: Any, is_header: bool = False) -> Any:
    """The value, or a digest of it if it could be a key."""
    if isinstance(value, list):
        return [shown(each) for each in value]
    if may_be_secret(value, is_header):
        return f"#{sha256(value.encode()).hexdigest()[:8]}"
    return str(value) if isinstance(value, str) else value


def is_secret(key: str, value: object) -> bool:
    """Whether a value is a secret, by its own name or that of the variable that holds it."""
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT) and is_secret_name(value):
        return True
    return isinstance(value, str | dict) and is_secret_name(key)
