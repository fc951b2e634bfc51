"""The shape of the board: its cells, which of them touch, and the obelisks' blocks."""

from functools import lru_cache
from sys import intern

from robotwars_agents.games.rockwar.state import ELEMENTS, VALUES, Cell


class Geometry:
    """Every position on a board of one size shares this, so it must never be changed."""

    def __init__(self, width: int, height: int, block: int) -> None:
        steps = (-1, 0), (1, 0), (0, -1), (0, 1)
        corners = (0, 0), (width - block, 0), (0, height - block), (width - block, height - block)
        self.cells = {_cell(x, y): (x, y) for y in range(height) for x in range(width)}
        self.reading_order = {cell: index for index, cell in enumerate(self.cells)}
        self.neighbours = {
            cell: [near for dx, dy in steps if (near := _cell(x + dx, y + dy)) in self.cells]
            for cell, (x, y) in self.cells.items()
        }
        self.blocks = {
            element: [_cell(left + x, top + y) for y in range(block) for x in range(block)]
            for element, (left, top) in zip(ELEMENTS, corners, strict=True)
        }
        self.elements = {cell: element for element in ELEMENTS for cell in self.blocks[element]}
        # Most choices are spawns and moves, so each is spelled only once.
        self.spawns = {cell: f"SPAWN {cell}" for cell in self.cells}
        self.moves = {
            cell: {piece: [(to, f"MOVE {piece} {cell} {to}") for to in ways] for piece in VALUES}
            for cell, ways in self.neighbours.items()
        }


geometry = lru_cache(maxsize=32)(Geometry)


def _cell(x: int, y: int) -> Cell:
    return intern(f"{x},{y}")  # A key is found sooner if it is the very same string.
