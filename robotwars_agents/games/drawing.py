"""A position and its choices, drawn alike for any game. Cells are (column, row) from top left."""

import json
from dataclasses import dataclass, field
from typing import Literal

Cell = tuple[int, int]
# A `move` is one that was made, and a `step` one that was chosen.
EffectKind = Literal[
    "move", "step", "shot", "hurt", "fight", "death", "guard", "gain", "slip", "changed"
]

_SHORT_LINE = 40  # JSON up to this long stays on one line.
_SHORT_TEXT = 3  # Text up to this long, such as a card or a cell, needs no line of its own.


@dataclass(frozen=True, slots=True)
class Piece:
    """A player's piece on the board. A `player` who is not in the match is shown as text."""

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
class News:
    """One thing that a player was told of its own last turn."""

    sentence: str
    effect: Effect | None = None


@dataclass(frozen=True, slots=True)
class Drawing:
    """All that a view shows of one position: a board, or else text."""

    title: str
    when: str = ""  # such as "turn 3 of 50"
    columns: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    territory: dict[Cell, str] = field(default_factory=dict)
    pieces: dict[Cell, Piece] = field(default_factory=dict)
    marks: dict[Cell, str] = field(default_factory=dict)
    panel: dict[str, Gauge] = field(default_factory=dict)  # A player may have no gauge.
    regions: dict[Cell, str] = field(default_factory=dict)  # named parts of the board
    text: str = ""

    @property
    def caption(self) -> str:
        return f"{self.title}, {self.when}" if self.when else self.title


@dataclass(frozen=True, slots=True)
class Choice:
    """One legal action, as the series of clicks that picks it."""

    reply: str
    picks: tuple[str | Cell, ...]  # a button's words, or a cell of the drawing
    most: int | None = None  # If set, a number from 1 to this is added to the reply.
    asks: tuple[str, ...] = ()  # the question that each pick answers, where that is not plain
    takes_text: bool = False  # If so, the person's own text is added to the reply.


def as_text(value: object) -> str:
    """Text as it is, and anything else as JSON in which each row of a grid has a line."""
    return value if isinstance(value, str) else _json_lines(value, "")


def _json_lines(value: object, indent: str) -> str:
    """JSON in which a long object, or a long list of rows, has a line for each item."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= _SHORT_LINE:
        return line
    inner = f"{indent}  "
    if isinstance(value, dict):
        items = [f"{_json_lines(key, '')}: {_json_lines(v, inner)}" for key, v in value.items()]
    elif isinstance(value, list) and all(map(_is_row, value)):
        items = [_json_lines(each, inner) for each in value]
    else:
        return line
    opening, closing = line[0], line[-1]
    body = ",\n".join(inner + item for item in items)
    return f"{opening}\n{body}\n{indent}{closing}"


def _is_row(value: object) -> bool:
    return isinstance(value, dict | list) or (isinstance(value, str) and len(value) > _SHORT_TEXT)
