"""What can happen in a turn. These are written to the record as they stand."""

from typing import Literal, TypedDict

from robotwars_agents.games.robotwars.board import Square
from robotwars_agents.games.robotwars.state import Obstacle, ShotResult

Cause = Literal["forfeit", "exhausted", "fight", "crushed", "shot"]


class Waited(TypedDict):
    """A robot stayed (`rested`), or defended and was not hit (`braced`)."""

    type: Literal["rested", "braced"]
    robot: str


class Moved(TypedDict):
    """A robot stepped, went home after a fight, or was pushed aside."""

    type: Literal["moved", "returned", "displaced"]
    robot: str
    to: Square


class Bounced(TypedDict):
    """A robot walked into a wall or a rival's ground."""

    type: Literal["bounced"]
    robot: str
    off: Obstacle
    cost: int


class Fumbled(TypedDict):
    """A robot gave an invalid reply."""

    type: Literal["fumbled"]
    robot: str
    cost: int


class Fought(TypedDict):
    """Robots met on one square."""

    type: Literal["fought"]
    at: Square
    robots: list[str]
    roll: int
    winner: str | None
    tie: bool


class Shot(TypedDict):
    """A robot attacked."""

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


class Died(TypedDict):
    """A robot is out."""

    type: Literal["died"]
    robot: str
    at: Square
    cause: Cause


class Claimed(TypedDict):
    """A robot came to own a square."""

    type: Literal["claimed"]
    robot: str
    at: Square


Event = Waited | Moved | Bounced | Fumbled | Fought | Shot | Countered | Died | Claimed
