"""Squares and directions. A square is written "x,y", so that it can key a JSON object."""

from collections.abc import Mapping
from functools import lru_cache

Square = str

DIRECTIONS = {
    "north": (0, 1),
    "northeast": (1, 1),
    "east": (1, 0),
    "southeast": (1, -1),
    "south": (0, -1),
    "southwest": (-1, -1),
    "west": (-1, 0),
    "northwest": (-1, 1),
}


def square_at(x: int, y: int) -> Square:
    """The square with these coordinates."""
    return f"{x},{y}"


@lru_cache(maxsize=65_536)
def coordinates(square: Square) -> tuple[int, int]:
    """A square's x and y."""
    x, y = square.split(",")
    return int(x), int(y)


def on_board(square: Square, width: int, height: int) -> bool:
    """Whether a square is inside the walls."""
    x, y = coordinates(square)
    return 0 <= x < width and 0 <= y < height


@lru_cache(maxsize=4096)
def neighbours(square: Square, width: int, height: int) -> Mapping[str, Square]:
    """The adjacent squares by direction, leaving out the walls."""
    x, y = coordinates(square)
    return {
        direction: square_at(x + dx, y + dy)
        for direction, (dx, dy) in DIRECTIONS.items()
        if 0 <= x + dx < width and 0 <= y + dy < height
    }
