"""The four elements, cast by giving up a piece in a controlled obelisk's block."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import permutations, product

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, PAIRS, PARTS, VALUES, Cell, Side


def options(position: Position, side: Side, zone: Collection[Cell]) -> Iterator[str]:
    """The casts that a side can make with fuel from these cells. Some may come twice."""
    if not position.rules.abilities:
        return
    for element, (holder, level) in position.control.items():
        if holder != side or element in position.state["cast"]:
            continue
        for cell in position.map.blocks[element]:
            if cell not in zone:
                continue
            for fuel in position.pieces(side, cell):
                if fuel <= level:
                    cast = f"CAST {element} {fuel} {cell} "
                    for aim in _aims(position, side, element, fuel, cell):
                        yield cast + aim


def _aims(position: Position, side: Side, element: str, fuel: int, source: Cell) -> Iterable[str]:
    """The words that can end a cast of this element, with this fuel from `source`."""
    if element == "fire":
        return _fire_aims(position, side, fuel)
    if element == "water":
        return _water_aims(position, side, fuel)
    if element == "air":
        return _air_aims(position, side, fuel, source)
    return _earth_aims(position, side, fuel, source)


def _fire_aims(position: Position, side: Side, fuel: int) -> Iterator[str]:
    """Any enemy cell, or any two if the fuel is large enough to split."""
    theirs = position.held(OTHER[side])
    yield from theirs
    if fuel >= 3:
        yield from map(" ".join, permutations(theirs, 2))


def _water_aims(position: Position, side: Side, fuel: int) -> list[str]:
    """Any enemy piece that is no larger than the fuel."""
    theirs = position.held(OTHER[side])
    return [
        f"{piece} {cell}" for cell, pieces in theirs.items() for piece in pieces if piece <= fuel
    ]


def _air_aims(position: Position, side: Side, fuel: int, source: Cell) -> Iterator[str]:
    """A lone piece of each side, neither of them larger than the fuel."""
    swappable: dict[Side, list[Cell]] = {"A": [], "B": []}
    for cell, stack in position.board.items():
        if len(stack) == 2 and stack[1] <= fuel and cell != source:
            swappable[stack[0]].append(cell)
    return map(" ".join, product(swappable[side], swappable[OTHER[side]]))


def _earth_aims(position: Position, side: Side, fuel: int, source: Cell) -> Iterator[str]:
    """Any other friendly piece that pairs with the fuel, if the piece it grows into fits."""
    for cell, pieces in position.held(side).items():
        for piece, *mates in pieces, pieces[::-1]:
            is_another = cell != source or mates == [fuel]
            grows = (piece, fuel) in PAIRS and position.in_stock(side, piece + fuel)
            if is_another and grows and all((piece + fuel, mate) in PAIRS for mate in mates):
                yield f"{piece} {cell}"


def cast(
    position: Position, side: Side, element: str, fuel: int, source: Cell, aim: Sequence[str]
) -> None:
    """Destroys the fuel, and applies the element's effect."""
    position.lift(fuel, source)
    position.state["cast"] = sorted([*position.state["cast"], element])
    if element == "fire":
        hits = PARTS[fuel] if len(aim) > 1 else (fuel,)
        for cell, hit in zip(aim, hits, strict=True):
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
    """Takes `hit` off a cell's total, and rebuilds the rest from the sideboard, largest first."""
    left = position.total(cell) - hit
    for piece in position.pieces(victim, cell):
        position.lift(piece, cell)
    while left > 0:
        piece = max(value for value in VALUES if value <= left)
        position.deploy(victim, piece, cell)
        left -= piece
