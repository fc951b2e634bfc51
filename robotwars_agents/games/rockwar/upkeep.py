"""Spawning, moving and evolving."""

from collections.abc import Iterator

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import Cell, Contingent


def options(position: Position, contingent: Contingent) -> Iterator[str]:
    """The spawns, moves and evolutions that a contingent can afford."""
    side = position.mover
    water, air, earth = (position.means(contingent, pool) for pool in ("water", "air", "earth"))
    for cell in contingent["zone"]:
        if not (pieces := position.pieces(side, cell)):
            continue
        if water >= 1 and position.in_stock(side, 1) and position.fits(side, 1, cell):
            yield f"SPAWN {cell}"
        is_pair = len(pieces) == 2 and position.in_stock(side, sum(pieces))
        if is_pair and _evolve_cost(position, pieces) <= earth:
            yield f"EVOLVE {cell}"
        for piece in pieces if air > 0 else ():
            for to in position.map.neighbours[cell]:
                if position.fits(side, piece, to) and _move_cost(position, piece, to) <= air:
                    yield f"MOVE {piece} {cell} {to}"


def spawn(position: Position, cell: Cell) -> None:
    """Adds a scout to a cell, and pays for it."""
    position.pay(1, "water")
    position.deploy(position.mover, 1, cell)
    position.tell("spawned", position.mover, at=cell)


def move(position: Position, piece: int, origin: Cell, to: Cell) -> None:
    """Moves a piece, and pays for it."""
    position.pay(_move_cost(position, piece, to), "air")
    position.move(position.mover, piece, origin, to)
    position.enter(to)
    position.tell("moved", position.mover, piece=piece, origin=origin, to=to)


def evolve(position: Position, cell: Cell) -> None:
    """Trades a cell's pair for the piece of its sum, and pays for it."""
    side = position.mover
    pieces = position.pieces(side, cell)
    position.pay(_evolve_cost(position, pieces), "earth")
    for piece in pieces:
        position.send_back(side, piece, cell)
    position.deploy(side, sum(pieces), cell)
    position.tell("evolved", side, piece=sum(pieces), at=cell)


def _move_cost(position: Position, piece: int, to: Cell) -> int:
    return 1 if piece == 1 else abs(piece - position.total(to))


def _evolve_cost(position: Position, pieces: list[int]) -> int:
    larger, smaller = pieces
    return {"smaller": smaller, "larger": larger, "sum": sum(pieces)}[position.rules.evolve_cost]
