"""Attacks: which are on offer, how the defender may answer, and what comes of them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, PAIRS, PARTS, Cell, Contingent, Strike


class _Aim(NamedTuple):
    """A strike that a piece could make."""

    piece: int
    target: Cell
    striker: tuple[Cell, int]  # its cell and its index there, since two scouts can share a cell
    text: str


def options(position: Position, contingent: Contingent, means: int, *, allies: bool) -> set[str]:
    """The attacks that a contingent has the means for; with `allies`, joint ones too."""
    choices: set[str] = set()
    aims = _aims(position, contingent, means)
    if not aims:
        return choices
    surcharge = _strike_surcharge(position)
    if surcharge:
        aims = [aim for aim in aims if aim.piece + surcharge <= means]
    for aim in aims:
        if aim.piece >= position.total(aim.target):
            choices.add(f"ATTACK {aim.text}")
    if not position.rules.coordinated_attacks:
        return choices
    pairs = [
        (first, second)
        for first, second in combinations(aims, 2)
        if first.piece + second.piece + 2 * surcharge <= means
    ]
    if allies:
        for ally in position.state["contingents"]:
            if ally is not contingent and ally["actions"] < position.cap:
                pairs += product(aims, _aims(position, ally, ally["budget"] - surcharge))
    for first, second in pairs:
        if first.striker != second.striker and _are_strong_enough(position, first, second):
            choices.add(f"ATTACK {first.text} AND {second.text}")
    return choices


def declare(position: Position, strikes: list[Strike]) -> None:
    """Begins an attack, which the defender then answers."""
    if len(strikes) == 1:
        position.pay(strikes[0]["piece"] + _strike_surcharge(position), "fire")
    position.state["strikes"] = strikes
    position.state["unanswered"] = _targets(strikes)
    position.tell("attacked", position.mover, strikes=strikes)


def answers(position: Position) -> Iterator[str]:
    """The defender's choices for the target that is in question."""
    side = OTHER[position.mover]
    at = position.state["unanswered"][0]
    targets = _targets(position.state["strikes"])
    ways = [cell for cell in position.map.neighbours[at] if cell not in targets]
    # A scout must be the first to retreat into an empty cell, and only this many scouts may.
    openings = position.rules.scout_retreats + position.passive(side, "air")

    def may_go(piece: int, to: Cell, openings: int) -> bool:
        if not position.fits(side, piece, to):
            return False
        return to in position.board or (piece == 1 and openings > 0)

    yield "STAND"
    pieces = position.pieces(side, at)
    for piece, *rest in pieces, pieces[::-1]:
        for to in ways:
            if not may_go(piece, to, openings):
                continue
            yield f"RETREAT {piece} {to}"
            if not rest:
                continue
            second = rest[0]
            was_empty = to not in position.board
            may_follow = was_empty and (piece, second) in PAIRS
            openings_left = openings - 1 if was_empty else openings
            for way in ways:
                is_open = may_follow if way == to else may_go(second, way, openings_left)
                if is_open:
                    yield f"RETREAT {piece} {to} {second} {way}"


def answer(position: Position, retreats: Sequence[tuple[int, Cell]]) -> None:
    """Carries out the defender's retreats from the target that is in question."""
    side = OTHER[position.mover]
    at, *rest = position.state["unanswered"]
    for piece, to in retreats:
        position.move(side, piece, at, to)
        position.tell("retreated", side, piece=piece, origin=at, to=to)
    if not retreats:
        position.tell("stood", side, at=at)
    position.state["unanswered"] = rest


def resolve(position: Position) -> None:
    """Fights out an attack once every target has been answered for."""
    strikes = position.state["strikes"]
    position.state["strikes"] = []
    spared = position.passive(OTHER[position.mover], "water") > 0
    for target in _targets(strikes):
        strikers = [strike for strike in strikes if strike["target"] == target]
        _fight(position, target, strikers, spared=spared, coordinated=len(strikes) > 1)
    if len(strikes) > 1:
        _pay_for_coordinated_attack(position, strikes)


def _fight(
    position: Position, target: Cell, strikers: list[Strike], *, spared: bool, coordinated: bool
) -> None:
    side = position.mover
    force = sum(strike["piece"] for strike in strikers)
    defence = position.total(target)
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


def _pay_for_coordinated_attack(position: Position, strikes: list[Strike]) -> None:
    """Charges every contingent that commands a striker, once the attack is over."""
    surcharge = _strike_surcharge(position)
    for index, contingent in enumerate(position.state["contingents"]):
        owed = sum(
            strike["piece"] + surcharge
            for strike in strikes
            if strike["origin"] in contingent["zone"]
        )
        if index == position.state["current"]:
            position.pay(owed, "fire")
        elif owed:
            ally = position.revise(index)
            ally["budget"] = max(0, ally["budget"] - owed)
            ally["actions"] += 1


def _aims(position: Position, contingent: Contingent, largest: int) -> list[_Aim]:
    """Each piece of the contingent, up to `largest`, with each enemy cell beside it."""
    side = position.mover
    board = position.board
    least = position.rules.smallest_attacker
    aims = []
    for cell in contingent["zone"]:
        if cell not in board:
            continue
        stack = board[cell]
        if stack[1] < least or stack[0] != side:
            continue
        indices = (1, 2) if len(stack) > 2 else (1,)
        for index in indices:
            piece = stack[index]
            if not least <= piece <= largest:
                continue
            for target in position.map.neighbours[cell]:
                if target in board and board[target][0] != side:
                    aims.append(_Aim(piece, target, (cell, index), f"{piece} {cell} {target}"))
    return aims


def _are_strong_enough(position: Position, first: _Aim, second: _Aim) -> bool:
    if first.target == second.target:
        return first.piece + second.piece >= position.total(first.target)
    return all(aim.piece >= position.total(aim.target) for aim in (first, second))


def _strike_surcharge(position: Position) -> int:
    return position.passive(OTHER[position.mover], "earth")


def _targets(strikes: Sequence[Strike]) -> list[Cell]:
    return list(dict.fromkeys(strike["target"] for strike in strikes))
