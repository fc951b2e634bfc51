"""What can happen in a turn. These are written to the record as they stand."""

from typing import Literal, TypedDict

from robotwars_agents.games.robotwars.board import Square
from robotwars_agents.games.robotwars.state import Obstacle, ShotResult

Cause = Literal["forfeit", "exhausted", "fight", "crushed", "shot"]


class Rested(TypedDict):
    type: Literal["rested"]
    robot: str


class Moved(TypedDict):
    type: Literal["moved"]
    robot: str
    to: Square


class Bounced(TypedDict):
    type: Literal["bounced"]
    robot: str
    off: Obstacle
    cost: int


class Fumbled(TypedDict):
    """An invalid reply."""

    type: Literal["fumbled"]
    robot: str
    cost: int


class Fought(TypedDict):
    type: Literal["fought"]
    at: Square
    robots: list[str]
    roll: int
    winner: str | None
    tie: bool


class Returned(TypedDict):
    type: Literal["returned"]
    robot: str
    to: Square


class Displaced(TypedDict):
    type: Literal["displaced"]
    robot: str
    to: Square


class Shot(TypedDict):
    type: Literal["shot"]
    robot: str
    at: Square
    points: int
    result: ShotResult
    victim: str | None
    cost: int


class Countered(TypedDict):
    """A defender fired back."""

    type: Literal["countered"]
    robot: str
    victim: str
    points: int


class Braced(TypedDict):
    """A defender that nobody hit."""

    type: Literal["braced"]
    robot: str


class Died(TypedDict):
    type: Literal["died"]
    robot: str
    at: Square
    cause: Cause


class Claimed(TypedDict):
    type: Literal["claimed"]
    robot: str
    at: Square


Event = (
    Rested
    | Moved
    | Bounced
    | Fumbled
    | Fought
    | Returned
    | Displaced
    | Shot
    | Countered
    | Braced
    | Died
    | Claimed
)
