"""The settings, the whole truth about a position, and what a bot is told."""

from typing import Any, TypedDict

from pydantic import BaseModel, ConfigDict, Field

Event = dict[str, Any]  # docs/botbattle.md lists them


class Settings(BaseModel):
    """The grid, the hit points and the limit on rounds."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(default=10, ge=1, le=200)
    height: int = Field(default=10, ge=1, le=200)
    life: int = Field(default=3, ge=1, le=1_000_000)
    max_turns: int = Field(default=200, ge=1, le=100_000)


class Fighter(TypedDict):
    """A living bot."""

    name: str
    x: int
    y: int
    hp: int


class Recap(TypedDict):
    """What came of a bot's last action."""

    round: int
    action: str
    result: str  # the type of the event that it made
    invalid: str | None


class State(TypedDict):
    """The whole position."""

    seed: int
    round: int
    waiting: list[str]  # who is yet to act in this round, in order
    fighters: dict[str, Fighter]  # the living
    fallen: list[str]  # in the order in which they fell
    last: dict[str, Recap]


class Observation(TypedDict):
    """What a bot is told: everything but the seed and the order."""

    me: Fighter
    others: list[Fighter]
    width: int
    height: int
    round: int
    max_turns: int
    last: Recap | None
