"""How long to wait and how much to spend."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from robotwars_agents.errors import (
    CapReached,
    DefaultCapReached,
    InputError,
    option,
    validation_problems,
)
from robotwars_agents.files.text import counted

CAPS = "max_cost", "max_calls"
DEFAULT_CAP = 10.0  # in dollars
REPLY_SECONDS = 1200  # Reasoning models think for minutes, and a slow service tier for fifteen.
BOT_SECONDS = 60


class Limits(BaseModel):
    """The deadlines and caps of a run, as its record stores them.

    `max_cost` is the user's, and is kept strictly: a run whose cost cannot be known is refused.
    `default_cap` holds until the user gives one, and counts only the costs that can be known.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    timeout: float | None = Field(default=None, gt=0)  # None leaves it to the kind of player.
    on_timeout: Literal["stop", "forfeit"] = "stop"
    retry_for: float = Field(default=60, ge=0)
    concurrency: int = Field(default=64, ge=1, le=256)
    max_cost: float | None = Field(default=None, ge=0)
    max_calls: int | None = Field(default=None, ge=0)
    calls_per_decision: int = Field(default=50, ge=1)  # of an agent
    default_cap: float | None = Field(default=DEFAULT_CAP, ge=0)

    @field_validator(*CAPS, mode="before")
    @classmethod
    def _infinity_as_none(cls, cap: object) -> object:
        return None if cap == float("inf") else cap

    @property
    def cost_cap(self) -> float | None:
        """The dollars at which the run stops."""
        return self.default_cap if self.max_cost is None else self.max_cost

    @property
    def has_default_cap(self) -> bool:
        return self.max_cost is None and self.default_cap is not None

    @property
    def is_capped(self) -> bool:
        return self.cost_cap is not None or self.max_calls is not None

    @property
    def bot_timeout(self) -> float:
        return self.timeout or BOT_SECONDS

    def reply_timeout(self, listed: float | None = None) -> float:
        """The deadline for anything but a bot file. `listed` is the models file's."""
        return self.timeout or listed or REPLY_SECONDS

    def updated(self, changes: Mapping[str, object]) -> "Limits":
        """A copy with these options applied. One that is None, or is not a limit, is ignored."""
        given = {key: value for key, value in changes.items() if value is not None}
        if "max_cost" in given:
            given["default_cap"] = None
        try:
            return Limits.model_validate(self.model_dump() | given)
        except ValidationError as error:
            keys, clause = validation_problems(error)[0]
            raise InputError(f"{option(keys[0])} {clause}") from None

    def cap_reached(self, spent: "Spend") -> CapReached | None:
        """The stop for a run that has spent this much, if it has reached a cap."""
        caps = []
        remedies = []
        if self.max_calls is not None and spent.calls >= self.max_calls:
            caps.append(counted(self.max_calls, "call"))
            more_calls = spent.calls * 2 if spent.calls else 100
            remedies.append(f"--max-calls {more_calls}")
        if self.cost_cap is not None and spent.cost >= self.cost_cap:
            caps.append(f"${DEFAULT_CAP if self.has_default_cap else self.cost_cap:g}")
            more_dollars = spent.cost * 2 if spent.cost else 1
            rounded = float(f"{more_dollars:.2g}")
            remedies.append(f"--max-cost {rounded:g}")
            if self.has_default_cap and len(caps) == 1:
                return DefaultCapReached(f"the default cap of {caps[0]} is reached", remedies[0])
        if not caps:
            return None
        return CapReached(f"the cap of {' and '.join(caps)} is reached", " ".join(remedies))


@dataclass(frozen=True)
class Spend:
    """A number of calls that may have been billed, and as much of their cost as is known."""

    calls: int = 0
    cost: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.calls + other.calls, self.cost + other.cost)

    def __sub__(self, other: "Spend") -> "Spend":
        """The difference stops at zero, since a user may delete a match that `other` counted."""
        return Spend(max(0, self.calls - other.calls), max(0.0, self.cost - other.cost))

    def __mul__(self, times: float) -> "Spend":
        return Spend(round(self.calls * times), self.cost * times)
