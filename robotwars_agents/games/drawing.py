"""A position and its choices, drawn alike for any game. Cells are (column, row) from top left."""

from dataclasses import dataclass, field
from typing import Literal

Cell = tuple[int, int]
EffectKind = Literal["move", "shot", "fight", "death", "guard", "gain", "slip"]


@dataclass(frozen=True, slots=True)
class Piece:
    """A player's piece on the board."""

    player: str
    label: str = ""  # what it is, in a game with more than one kind


@dataclass(frozen=True, slots=True)
class Gauge:
    """A player's line in the panel. A value of None marks a player who is out."""

    value: int | None
    full: int
    unit: str
    note: str


@dataclass(frozen=True, slots=True)
class Effect:
    """Something that happened in a step, for a view to animate. `to` may be just off the board."""

    kind: EffectKind
    player: str
    at: Cell
    to: Cell | None = None
    text: str = ""  # such as the damage done


@dataclass(frozen=True, slots=True)
class Drawing:
    """All that a view shows of one position."""

    caption: str
    columns: list[str]
    rows: list[str]
    territory: dict[Cell, str]
    pieces: dict[Cell, Piece]
    marks: dict[Cell, str]
    panel: dict[str, Gauge]
    regions: dict[Cell, str] = field(default_factory=dict)  # named parts of the board


@dataclass(frozen=True, slots=True)
class Choice:
    """One legal action, as the series of clicks that picks it."""

    reply: str
    picks: tuple[str | Cell, ...]  # a button's words, or a cell of the drawing
    most: int | None = None  # If set, a number from 1 to this is added to the reply.
    asks: tuple[str, ...] = ()  # the question that each pick answers, where that is not plain
