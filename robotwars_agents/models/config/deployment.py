"""One entry of a models file: where a model is served, and what is sent with each call."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from robotwars_agents.models.embedded import weights

FROM_ENVIRONMENT = "os.environ/"
PRICE_NAME = re.compile(r"\w*(cost_per|token_cost)\w*")

_CLAUDE = re.compile(r"claude|^anthropic/|\b(opus|sonnet|haiku)\b", re.IGNORECASE)


class FromEnvironment(str):
    """A value that was read from a variable rather than written in the file."""


class Deployment(BaseModel):
    """An entry's `litellm_params`. Its keys are still written as `os.environ/NAME`."""

    model_config = ConfigDict(
        allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    model: str
    api_base: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    api_version: str | None = None
    base_model: str | None = None  # a model in LiteLLM's table that has the same prices
    rpm: float | None = Field(default=None, gt=0)
    tpm: float | None = Field(default=None, gt=0)
    max_parallel_requests: int | None = Field(default=None, ge=1)
    weight: float | None = Field(default=None, ge=0)
    order: int | None = None
    timeout: float | None = Field(default=None, gt=0)
    stream: bool = True
    prices: dict[str, float] = {}  # under the names that LiteLLM's table uses
    passed_on: dict[str, Any] = Field(default={}, repr=False)  # all that only LiteLLM reads
    warnings: list[str] = []

    @property
    def is_claude(self) -> bool:
        return any(_CLAUDE.search(name or "") for name in (self.model, self.base_model))


def served_by(deployments: Sequence[Deployment]) -> str:
    """The model, or the models, that answer to one name."""
    return " | ".join(
        sorted({weights.without_folder(deployment.model) for deployment in deployments})
    )
