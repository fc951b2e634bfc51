"""The shape of the board: its cells, which of them touch, and the obelisks' blocks."""

from dataclasses import dataclass
from functools import lru_cache

from robotwars_agents.games.rockwar.state import ELEMENTS, Cell


@dataclass(frozen=True)
class Geometry:
    """Every position on a board of one size shares this, so it must never be changed."""

    cells: dict[Cell, tuple[int, int]]  # in reading order
    neighbours: dict[Cell, list[Cell]]  # x-1, x+1, y-1, y+1
    blocks: dict[str, list[Cell]]


@lru_cache(maxsize=32)
def geometry(width: int, height: int, block: int) -> Geometry:
    """A board of this size, with a square block of this side in each corner."""
    cells = {f"{x},{y}": (x, y) for y in range(height) for x in range(width)}
    steps = (-1, 0), (1, 0), (0, -1), (0, 1)
    corners = (0, 0), (width - block, 0), (0, height - block), (width - block, height - block)
    return Geometry(
        cells,
        {
            cell: [near for dx, dy in steps if (near := f"{x + dx},{y + dy}") in cells]
            for cell, (x, y) in cells.items()
        },
        {
            element: [f"{left + x},{top + y}" for y in range(block) for x in range(block)]
            for element, (left, top) in zip(ELEMENTS, corners, strict=True)
        },
    )
