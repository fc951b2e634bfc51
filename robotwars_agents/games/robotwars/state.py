"""The settings of a match and the whole truth about a position."""

from typing import Literal, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from robotwars_agents.games.robotwars.board import Square

STREAK_TO_OWN = 3
MAX_SIDE = 200

ShotResult = Literal["hit", "miss", "off_board"]
Obstacle = Literal["wall", "territory"]


class Settings(BaseModel):
    """The board, the starting life and the turn limit."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(default=10, ge=1, le=MAX_SIDE)
    height: int = Field(default=10, ge=1, le=MAX_SIDE)
    life: int = Field(default=100, ge=1, le=1_000_000)
    max_turns: int = Field(default=500, ge=1, le=100_000)


class Bout(TypedDict):
    """One fight, as a robot that was in it is told."""

    roll: int
    result: Literal["won", "lost", "tied"]


class Recap(TypedDict):
    """What a robot is told of its own last turn. It never names a rival."""

    turn: int
    action: str | None
    invalid: NotRequired[str]
    bounce: NotRequired[Obstacle]
    penalty: NotRequired[int]
    fights: NotRequired[list[Bout]]
    displaced: NotRequired[Square]
    shot: NotRequired[ShotResult]
    damage: NotRequired[int]


class Robot(TypedDict):
    """A living robot. `streak` counts the turns in a row that it has ended on its square."""

    at: Square
    life: int
    streak: int
    last: Recap | None


class State(TypedDict):
    """The whole position."""

    seed: int
    played: int
    robots: dict[str, Robot]  # the living
    fallen: dict[str, int]  # the turn on which each of the others died
    owned: dict[Square, str]
    claimed: list[Square]  # newly owned in the last turn played
    # The turn on which each owned square was claimed. Records store the start without it.
    claimed_on: NotRequired[dict[Square, int]]
