"""What a bot file knows as `botbattle.view`. A bot's process loads this file on its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

IMPORTED_AS = "botbattle.view"


class Action(StrEnum):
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
    name: str
    x: int
    y: int
    hp: int


@dataclass(frozen=True)
class BotView:
    me: BotInfo
    others: tuple[BotInfo, ...]
    width: int
    height: int
    round: int


def view_of(seen: Mapping[str, Any]) -> BotView:
    others = tuple(BotInfo(**other) for other in seen["others"])
    return BotView(BotInfo(**seen["me"]), others, seen["width"], seen["height"], seen["round"])
