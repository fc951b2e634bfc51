"""How long to wait and how much to spend."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from robotwars_agents.errors import InputError, option, validation_problems


class Limits(BaseModel):
    """The deadlines and caps of a run, as its record stores them."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    timeout: float = Field(default=60, gt=0)
    on_timeout: Literal["stop", "forfeit"] = "stop"
    retry_for: float = Field(default=60, ge=0)
    concurrency: int = Field(default=64, ge=1, le=256)
    max_cost: float | None = Field(default=None, ge=0)
    max_calls: int | None = Field(default=None, ge=0)

    @field_validator("max_cost", mode="before")
    @classmethod
    def _no_cap(cls, cost: object) -> object:
        return None if cost == float("inf") else cost

    def updated(self, changes: Mapping[str, object]) -> "Limits":
        """A copy with those of the given options that are limits. None means not given."""
        given = {key: value for key, value in changes.items() if value is not None}
        try:
            return Limits.model_validate(self.model_dump() | given)
        except ValidationError as error:
            keys, clause = validation_problems(error)[0]
            raise InputError(f"{option(keys[0])} {clause}") from None


@dataclass(frozen=True)
class Spend:
    """A number of answered calls, and as much of their cost in dollars as is known."""

    calls: int = 0
    cost: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.calls + other.calls, self.cost + other.cost)

    def __mul__(self, times: float) -> "Spend":
        return Spend(round(self.calls * times), self.cost * times)
