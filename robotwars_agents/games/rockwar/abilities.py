"""The four elements, cast by giving up a piece in a controlled obelisk's block."""

from collections.abc import Collection, Iterator
from itertools import permutations

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, PAIRS, PARTS, VALUES, Cell, Side


def options(position: Position, side: Side, zone: Collection[Cell]) -> Iterator[str]:
    """The casts that a side can make with fuel from these cells."""
    for element, (holder, level) in position.control.items() if position.rules.abilities else ():
        if holder != side or element in position.state["cast"]:
            continue
        for cell in position.map.blocks[element]:
            for fuel in set(position.pieces(side, cell)) if cell in zone else ():
                if fuel <= level:
                    for aim in _aims(position, side, element, fuel, cell):
                        yield f"CAST {element} {fuel} {cell} {aim}"


def _aims(position: Position, side: Side, element: str, fuel: int, source: Cell) -> Iterator[str]:
    mine, theirs = position.held(side), position.held(OTHER[side])
    if element == "fire":
        yield from theirs
        if fuel >= 3:
            yield from map(" ".join, permutations(theirs, 2))
    elif element == "water":
        yield from (f"{p} {cell}" for cell, pieces in theirs.items() for p in pieces if p <= fuel)
    elif element == "air":
        ours, rivals = (
            [cell for cell, (piece, *mate) in held.items() if piece <= fuel and not mate]
            for held in (mine, theirs)
        )
        yield from (f"{one} {other}" for one in ours if one != source for other in rivals)
    else:
        for cell, pieces in mine.items():
            for piece, *mate in pieces, pieces[::-1]:
                is_another = cell != source or mate == [fuel]
                grows = (piece, fuel) in PAIRS and position.in_stock(side, piece + fuel)
                if is_another and grows and all((piece + fuel, other) in PAIRS for other in mate):
                    yield f"{piece} {cell}"


def cast(
    position: Position, side: Side, element: str, fuel: int, source: Cell, aim: list[str]
) -> None:
    """Destroys the fuel, and applies the element's effect."""
    position.lift(fuel, source)
    position.state["cast"] = sorted([*position.state["cast"], element])
    if element == "fire":
        for cell, hit in zip(aim, PARTS[fuel] if len(aim) > 1 else [fuel], strict=True):
            _burn(position, OTHER[side], cell, hit)
    elif element == "water":
        position.send_back(OTHER[side], int(aim[0]), aim[1])
    elif element == "air":
        board, (ours, theirs) = position.board, aim
        board[ours], board[theirs] = board[theirs], board[ours]
    else:
        position.send_back(side, int(aim[0]), aim[1])
        position.deploy(side, int(aim[0]) + fuel, aim[1])
    targets = [word for word in aim if "," in word]
    position.tell("cast", side, element=element, piece=fuel, origin=source, targets=targets)


def _burn(position: Position, victim: Side, cell: Cell, hit: int) -> None:
    left = position.total(cell) - hit
    del position.board[cell]
    while left > 0:
        piece = max(value for value in VALUES if value <= left)
        position.deploy(victim, piece, cell)
        left -= piece
