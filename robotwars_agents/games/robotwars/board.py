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


@lru_cache(maxsize=4096)
def distance(one: Square, other: Square) -> int:
    """How many steps apart two squares are."""
    x, y = coordinates(one)
    u, v = coordinates(other)
    return max(abs(x - u), abs(y - v))


@lru_cache(maxsize=4096)
def ring(centre: Square, steps: int, width: int, height: int) -> tuple[Square, ...]:
    """The squares that are exactly this many steps from the centre."""
    x, y = coordinates(centre)
    return tuple(
        square_at(u, v)
        for u in range(max(0, x - steps), min(width, x + steps + 1))
        for v in range(max(0, y - steps), min(height, y + steps + 1))
        if max(abs(x - u), abs(y - v)) == steps
    )


@lru_cache(maxsize=16)
def all_squares(width: int, height: int) -> tuple[Square, ...]:
    """Every square of the board."""
    return tuple(square_at(x, y) for x in range(width) for y in range(height))
