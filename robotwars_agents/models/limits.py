"""How long to wait and how much to spend."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from robotwars_agents.errors import InputError, Stop, complaints
from robotwars_agents.files.text import counted
from robotwars_agents.models.exchange import Reply


class Limits(BaseModel):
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

    def but(self, changes: Mapping[str, object]) -> "Limits":
        try:
            return Limits.model_validate(self.model_dump() | dict(changes))
        except ValidationError as error:
            keys, clause = complaints(error)[0]
            raise InputError(f"--{keys[0].replace('_', '-')} {clause}") from None

    @property
    def longer_timeout(self) -> str:
        return f"--timeout {max(2 * self.timeout, Limits().timeout):g}"

    def share(self, workers: int, number: int) -> "Limits":
        return self.but({"concurrency": _share(self.concurrency, workers, number)})

    def not_for(self, workers: int, number: int, spent: tuple[int, float]) -> tuple[int, float]:
        """What a worker's budget starts from, so that only its share of each cap is left."""
        calls, cost = spent
        if self.max_calls is not None and calls < self.max_calls:
            calls = self.max_calls - _share(self.max_calls - calls, workers, number)
        if self.max_cost is not None and cost < self.max_cost:
            cost = self.max_cost - (self.max_cost - cost) / workers
        return calls, cost


def _share(total: int, workers: int, number: int) -> int:
    return total // workers + (number < total % workers)


class Budget:
    """Counts answered calls over all the matches that share it. A failed attempt costs nothing."""

    def __init__(self) -> None:
        self._calls = 0
        self._cost = 0.0

    @property
    def spent(self) -> tuple[int, float]:
        return self._calls, self._cost

    @spent.setter
    def spent(self, earlier: tuple[int, float]) -> None:
        self._calls, self._cost = earlier

    def spend(self, reply: Reply) -> None:
        self._calls += 1
        self._cost += reply.cost_usd or 0

    def has_room(self, limits: Limits, in_flight: int) -> bool:
        """Whether a call may start now. Raises OverBudget if none ever may."""
        calls, cost = limits.max_calls, limits.max_cost
        reached = {}
        if calls is not None and self._calls >= calls:
            reached[counted(calls, "call")] = f"--max-calls {self._calls * 2 or 100}"
        if cost is not None and self._cost >= cost:
            reached[f"${cost:g}"] = f"--max-cost {self._cost * 2 or 1:.2g}"
        if reached:
            caps, higher = " and ".join(reached), " ".join(reached.values())
            raise OverBudget(f"the cap of {caps} is reached", higher)
        return calls is None or self._calls + in_flight < calls


class OverBudget(Stop):
    pass
