"""The four elements, cast by giving up a piece in a controlled obelisk's block."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations, product

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, PAIRS, PARTS, VALUES, Cell, Side


def options(position: Position, side: Side, zone: Collection[Cell]) -> Iterator[str]:
    """The casts that a side can make with fuel from these cells. Some may come twice."""
    for element, (holder, level) in position.control.items() if position.rules.abilities else ():
        if holder != side or element in position.state["cast"]:
            continue
        for cell in position.map.blocks[element]:
            for fuel in position.pieces(side, cell) if cell in zone else ():
                if fuel <= level:
                    cast = f"CAST {element} {fuel} {cell} "
                    for aim in _aims(position, side, element, fuel, cell):
                        yield cast + aim


def _aims(position: Position, side: Side, element: str, fuel: int, source: Cell) -> Iterator[str]:
    if element == "fire":
        yield from (theirs := position.held(OTHER[side]))
        if fuel >= 3:
            yield from map(" ".join, permutations(theirs, 2))
    elif element == "water":
        theirs = position.held(OTHER[side])
        yield from [f"{p} {cell}" for cell, pieces in theirs.items() for p in pieces if p <= fuel]
    elif element == "air":
        light: dict[Side, list[Cell]] = {"A": [], "B": []}
        for cell, stack in position.board.items():
            if len(stack) == 2 and stack[1] <= fuel and cell != source:
                light[stack[0]].append(cell)
        yield from map(" ".join, product(light[side], light[OTHER[side]]))
    else:
        for cell, pieces in position.held(side).items():
            for piece, *mate in pieces, pieces[::-1]:
                is_another = cell != source or mate == [fuel]
                grows = (piece, fuel) in PAIRS and position.in_stock(side, piece + fuel)
                if is_another and grows and all((piece + fuel, other) in PAIRS for other in mate):
                    yield f"{piece} {cell}"


def cast(
    position: Position, side: Side, element: str, fuel: int, source: Cell, aim: Sequence[str]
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
        position.swap(*aim)
    else:
        position.send_back(side, int(aim[0]), aim[1])
        position.deploy(side, int(aim[0]) + fuel, aim[1])
    targets = [word for word in aim if "," in word]
    position.tell("cast", side, element=element, piece=fuel, origin=source, targets=targets)


def _burn(position: Position, victim: Side, cell: Cell, hit: int) -> None:
    left = position.total(cell) - hit
    for piece in position.pieces(victim, cell):
        position.lift(piece, cell)
    while left > 0:
        piece = max(value for value in VALUES if value <= left)
        position.deploy(victim, piece, cell)
        left -= piece
