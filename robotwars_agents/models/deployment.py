"""One entry of a models file: where a model is served, and what is sent with each call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robotwars_agents.models.keys import is_secret_name

FROM_ENVIRONMENT = "os.environ/"
ADDRESS_NAME = re.compile(r"(url|uri|base|endpoint|host|proxy)$", re.IGNORECASE)

_LOOKS_RANDOM = re.compile(r"[A-Za-z0-9]{16}|^Bearer ")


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
        elif prefix.endswith("headers.") and _LOOKS_RANDOM.search(str(value)):
            yield (
                prefix + key,
                f"#{sha256(str(value).encode()).hexdigest()[:8]}",
            )  # It may be a key.
        else:
            yield prefix + key, value


def is_secret(key: str, value: object) -> bool:
    """Whether a value is a secret, by its own name or that of the variable that holds it."""
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT) and is_secret_name(value):
        return True
    return isinstance(value, str | dict) and is_secret_name(key)
