"""How long to wait and how much to spend."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from robotwars_agents.errors import CapReached, InputError, option, validation_problems
from robotwars_agents.files.text import counted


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

    def cap_reached(self, spent: "Spend") -> CapReached | None:
        """The stop for a run that has spent this much, if it has reached a cap."""
        calls, cost, reached = self.max_calls, self.max_cost, {}
        if calls is not None and spent.calls >= calls:
            reached[counted(calls, "call")] = f"--max-calls {spent.calls * 2 or 100}"
        if cost is not None and spent.cost >= cost:
            reached[f"${cost:g}"] = f"--max-cost {spent.cost * 2 or 1:.2g}"
        reason = f"the cap of {' and '.join(reached)} is reached"
        return CapReached(reason, " ".join(reached.values())) if reached else None


@dataclass(frozen=True)
class Spend:
    """A number of answered calls, and as much of their cost in dollars as is known."""

    calls: int = 0
    cost: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.calls + other.calls, self.cost + other.cost)

    def __mul__(self, times: float) -> "Spend":
        return Spend(round(self.calls * times), self.cost * times)
