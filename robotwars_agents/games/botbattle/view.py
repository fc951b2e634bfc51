"""What a bot file knows as `botbattle.view`. A bot's process loads this file on its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

IMPORTED_AS = "botbattle.view"


class Action(StrEnum):
    """The nine actions."""

    UP = auto()
    DOWN = auto()
    LEFT = auto()
    RIGHT = auto()
    ATTACK_UP = auto()
    ATTACK_DOWN = auto()
    ATTACK_LEFT = auto()
    ATTACK_RIGHT = auto()
    WAIT = auto()


DIRECTIONS = {Action.UP: (0, -1), Action.DOWN: (0, 1), Action.LEFT: (-1, 0), Action.RIGHT: (1, 0)}
ATTACKS = {move: Action(f"attack_{move}") for move in DIRECTIONS}
ACTIONS = frozenset(Action)


@dataclass(frozen=True)
class BotInfo:
    """One bot's name, square and hit points."""

    name: str
    x: int
    y: int
    hp: int


@dataclass(frozen=True)
class BotView:
    """What `act` is given."""

    me: BotInfo
    others: tuple[BotInfo, ...]
    width: int
    height: int
    round: int


def view_of(seen: Mapping[str, Any]) -> BotView:
    """An observation as a BotView."""
    others = tuple(BotInfo(**other) for other in seen["others"])
    return BotView(BotInfo(**seen["me"]), others, seen["width"], seen["height"], seen["round"])
