"""The whole truth about a position. A cell is written "x,y", so that it can key a JSON object."""

from typing import Any, Literal, NotRequired, TypedDict

Cell = str
Side = str  # "A" or "B"
Stack = list[Any]  # the owner, then one or two pieces, the larger first
Phase = Literal["place", "lead", "act", "retreat", "react", "over"]

SIDES = ("A", "B")
VALUES = (1, 2, 3, 5, 8)
ELEMENTS = ("fire", "earth", "air", "water")
# The two pieces that each piece is made of.
PARTS = {1: (), 2: (1, 1), 3: (2, 1), 5: (3, 2), 8: (5, 3)}
# The pieces that may share a cell, in both orders.
PAIRS = {(a, b) for x, y in ((1, 1), (2, 1), (3, 2), (5, 3), (8, 5)) for a, b in ((x, y), (y, x))}
# The pieces that each piece may share a cell with.
MATES = {value: {b for a, b in PAIRS if a == value} for value in VALUES}
OTHER = {"A": "B", "B": "A"}


class Contingent(TypedDict):
    """A connected group of the mover's cells, and what it may still spend this turn."""

    zone: list[Cell]
    budget: int
    actions: int


class Strike(TypedDict):
    """One piece's part in an attack."""

    piece: int
    origin: Cell
    target: Cell


class State(TypedDict):
    """The whole position."""

    players: dict[Side, str]
    phase: Phase
    turn: int
    board: dict[Cell, Stack]
    sideboards: dict[Side, list[int]]
    contingents: list[Contingent]  # the mover's; while leading, those picked so far
    current: int
    pools: dict[str, int]
    cast: list[str]
    strikes: list[Strike]  # of the attack being answered
    unanswered: list[Cell]  # its targets, the one now in question first
    winner: Side | None
    ending: str | None
    legal: list[str]  # Stored, since the engine has to work the choices out to know whom to ask.
    levels: NotRequired[dict[Side, dict[str, int]]]  # cached, from the first choice on
    recent: list[str]  # the latest choices of both sides
    problems: dict[Side, str]  # what was wrong with each side's last reply


Event = dict[str, Any]  # docs/rockwar.md lists them
