"""Attacks: which are on offer, how the defender may answer, and what comes of them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, PAIRS, PARTS, Cell, Contingent, Strike


class _Aim(NamedTuple):
    piece: int
    origin: Cell
    target: Cell
    who: tuple[Cell, int]  # Two scouts can share a cell, and are still different pieces.

    def __str__(self) -> str:
        return f"{self.piece} {self.origin} {self.target}"


def options(position: Position, contingent: Contingent, *, allies: bool) -> Iterator[str]:
    """The attacks that a contingent can make; with `allies`, those with other groups too."""
    if not (aims := _aims(position, contingent)):
        return
    toll, means = _strike_surcharge(position), position.means(contingent, "fire")
    affordable = [aim for aim in aims if aim.piece + toll <= means]
    yield from (f"ATTACK {aim}" for aim in affordable if aim.piece >= position.total(aim.target))
    if not (affordable and position.rules.coordinated_attacks):
        return
    pairs = [(a, b) for a, b in combinations(aims, 2) if a.piece + b.piece + 2 * toll <= means]
    for ally in position.state["contingents"] if allies else ():
        if ally is not contingent and ally["actions"] < position.cap:
            help_ = [aim for aim in _aims(position, ally) if aim.piece + toll <= ally["budget"]]
            pairs += [(first, second) for first in affordable for second in help_]
    for first, second in pairs:
        if first.who != second.who and _are_enough(position, first, second):
            yield f"ATTACK {first} AND {second}"


def declare(position: Position, strikes: list[Strike]) -> None:
    """Begins an attack, which the defender then answers."""
    if len(strikes) == 1:
        position.pay(strikes[0]["piece"] + _strike_surcharge(position), "fire")
    position.state["strikes"], position.state["unanswered"] = strikes, _targets(strikes)
    position.tell("attacked", position.mover, strikes=strikes)


def answers(position: Position) -> Iterator[str]:
    """The defender's choices for the target that is in question."""
    side, at = OTHER[position.mover], position.state["unanswered"][0]
    targets = _targets(position.state["strikes"])
    ways = [cell for cell in position.map.neighbours[at] if cell not in targets]
    openings = position.rules.scout_retreats + position.passive(side, "air")

    def may_go(piece: int, to: Cell, openings: int) -> bool:
        return position.fits(side, piece, to) and (to in position.board or piece == 1 <= openings)

    yield "STAND"
    pieces = position.pieces(side, at)
    for piece, *rest in pieces, pieces[::-1]:
        for to in (way for way in ways if may_go(piece, way, openings)):
            yield f"RETREAT {piece} {to}"
            was_empty = to not in position.board
            for second in rest:
                for way in ways:
                    follows = was_empty and (piece, second) in PAIRS
                    if follows if way == to else may_go(second, way, openings - was_empty):
                        yield f"RETREAT {piece} {to} {second} {way}"


def answer(position: Position, retreats: Sequence[tuple[int, Cell]]) -> None:
    """Carries out the defender's retreats from that target."""
    side, (at, *rest) = OTHER[position.mover], position.state["unanswered"]
    for piece, to in retreats:
        position.move(side, piece, at, to)
        position.tell("retreated", side, piece=piece, origin=at, to=to)
    if not retreats:
        position.tell("stood", side, at=at)
    position.state["unanswered"] = rest


def resolve(position: Position) -> None:
    """Fights out an attack once every target has been answered for."""
    strikes, position.state["strikes"] = position.state["strikes"], []
    spared = position.passive(OTHER[position.mover], "water") > 0
    for target in _targets(strikes):
        strikers = [strike for strike in strikes if strike["target"] == target]
        _fight(position, target, strikers, spared=spared, coordinated=len(strikes) > 1)
    if len(strikes) > 1:
        _bill(position, strikes)


def _fight(
    position: Position, target: Cell, strikers: list[Strike], *, spared: bool, coordinated: bool
) -> None:
    side = position.mover
    force, defence = sum(strike["piece"] for strike in strikers), position.total(target)
    for piece in position.pieces(OTHER[side], target):
        if spared:
            position.send_back(OTHER[side], piece, target)
        else:
            position.lift(piece, target)
    fate = _fate(position, force, defence)
    if fate == "advances":
        largest = max(strikers, key=lambda strike: strike["piece"])
        position.move(side, largest["piece"], largest["origin"], target)
    for strike in strikers:
        if fate == "dies":
            position.lift(strike["piece"], strike["origin"])
        elif fate == "devolves":
            position.send_back(side, strike["piece"], strike["origin"])
            for part in PARTS[strike["piece"]]:
                position.deploy(side, part, strike["origin"] if coordinated else target)
    if target in position.board:
        position.enter(target)
    position.tell("fought", side, at=target, force=force, defence=defence, fate=fate, spared=spared)


def _fate(position: Position, force: int, defence: int) -> str:
    rule = position.rules.attacker_fate
    if not defence or rule == "never_dies":
        return "advances"
    if defence == force or rule == "always_dies":
        return "dies"
    is_close = defence / force > position.rules.devolve_threshold
    return "devolves" if is_close and rule == "devolves" else "advances"


def _bill(position: Position, strikes: list[Strike]) -> None:
    """A coordinated attack is paid for afterwards, by every contingent that commands a striker."""
    toll = _strike_surcharge(position)
    for contingent in position.state["contingents"]:
        owed = sum(s["piece"] + toll for s in strikes if s["origin"] in contingent["zone"])
        if contingent is position.acting:
            position.pay(owed, "fire")
        elif owed:
            contingent["budget"] = max(0, contingent["budget"] - owed)
            contingent["actions"] += 1


def _aims(position: Position, contingent: Contingent) -> list[_Aim]:
    side, board, least = position.mover, position.board, position.rules.smallest_attacker
    return [
        _Aim(piece, cell, target, (cell, index))
        for cell in contingent["zone"]
        for index, piece in enumerate(position.pieces(side, cell))
        if piece >= least
        for target in position.map.neighbours[cell]
        if target in board and board[target][0] != side
    ]


def _are_enough(position: Position, first: _Aim, second: _Aim) -> bool:
    if first.target == second.target:
        return first.piece + second.piece >= position.total(first.target)
    return all(aim.piece >= position.total(aim.target) for aim in (first, second))


def _strike_surcharge(position: Position) -> int:
    return position.passive(OTHER[position.mover], "earth")


def _targets(strikes: Sequence[Strike]) -> list[Cell]:
    return list(dict.fromkeys(strike["target"] for strike in strikes))
