"""A position as the network reads it: yes-or-no facts about each cell, and about the whole.

The facts are the bits of whole numbers, which are quick to look up and to combine. They are told
from the mover's side, so that what is learned for one side holds for the other.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from robotwars_agents.games.rockwar.position import Geometry, Position
from robotwars_agents.games.rockwar.state import ELEMENTS, OTHER, PAIRS, SIDES, VALUES

BITS = 64  # in each number
WHOLE = 2  # how many numbers describe the whole position. They follow those of the cells.

_PHASES = "place", "lead", "act", "retreat", "react"
_LEVELS = 1, 2, 3, 5
# The counts that are told apart on a sideboard, for each of VALUES.
_STOCKS = (1, 2, 3, 4, 5, 6, 7, 8), (1, 2, 3, 4, 5), (1, 2, 3), (1, 2), (1,)
_STACKS = [(value,) for value in VALUES] + [pair for pair in PAIRS if pair[0] >= pair[1]]

# The first bit of each group of facts about a cell.
_OWN_STACK = 0
_RIVAL_STACK = 12
_PLACE = 24
_OWN_LEVEL = 31
_RIVAL_LEVEL = 35
_CONTINGENT = 39
_STRIKE = 51

# The first bit of the second group of facts in each number about the whole position.
_PROGRESS = 38
_POOLS = 41


def encode(position: Position) -> list[int]:
    """A number for each cell in reading order, and then those for the whole position."""
    state = position.state
    mover = position.mover
    index = position.map.reading_order
    numbers = _empty_board(position.map).copy()

    lead = 0
    stacks = _stack_facts(mover)
    for cell, stack in position.board.items():
        facts, strength = stacks[tuple(stack)]
        numbers[index[cell]] |= facts
        lead += strength

    for element, (holder, level) in position.control.items():
        first_bit = _OWN_LEVEL if holder == mover else _RIVAL_LEVEL
        facts = _reaches_as_bits(level, _LEVELS) << first_bit
        for cell in position.map.blocks[element]:
            numbers[index[cell]] |= facts

    for number, contingent in enumerate(state["contingents"]):
        facts = _contingent_facts(
            number - state["current"], position.cap - contingent["actions"], contingent["budget"]
        )
        for cell in contingent["zone"]:
            numbers[index[cell]] |= facts

    for strike in state["strikes"]:
        target = strike["target"]
        force = sum(each["piece"] for each in state["strikes"] if each["target"] == target)
        is_unanswered = target in state["unanswered"]
        numbers[index[strike["origin"]]] |= 1 << _STRIKE
        numbers[index[target]] |= _force_facts(force, is_unanswered) << (_STRIKE + 1)

    stocks = state["sideboards"]
    numbers.append(
        _stock_facts(*stocks[mover], *stocks[OTHER[mover]])
        | _progress_facts(
            min(state["turn"], 3),
            min(position.rules.max_turns - state["turn"], 40),
            state["phase"] == "place" and position.chooser == mover,
            lead,
        )
    )
    numbers.append(
        _turn_facts(
            state["phase"],
            mover,
            tuple(position.control.items()),
            position.rules.obelisks_to_win,
        )
        | _pool_facts(tuple(state["pools"].values()), tuple(state["cast"]))
    )
    return numbers


def _bits(facts: Iterable[bool]) -> int:
    """Packs facts into a number, with the first fact as its lowest bit."""
    return sum(fact << place for place, fact in enumerate(facts))


def _reaches(amount: int, steps: Sequence[int]) -> list[bool]:
    """Whether the amount reaches each of the steps."""
    return [amount >= step for step in steps]


@cache
def _reaches_as_bits(amount: int, steps: tuple[int, ...]) -> int:
    return _bits(_reaches(amount, steps))


@cache
def _empty_board(geometry: Geometry) -> list[int]:
    numbers = []
    for cell, neighbours in geometry.neighbours.items():
        in_block = [geometry.elements[cell] == element for element in ELEMENTS]
        numbers.append(_bits([*in_block, *_reaches(len(neighbours), (2, 3, 4))]) << _PLACE)
    return numbers


@cache
def _stack_facts(mover: str) -> dict[tuple[object, ...], tuple[int, int]]:
    """The facts about each stack, and what it adds to the mover's lead in strength."""
    table: dict[tuple[object, ...], tuple[int, int]] = {}
    for pieces in _STACKS:
        total = sum(pieces)
        has = [value in pieces for value in VALUES]
        facts = _bits([*has, len(pieces) > 1, *_reaches(total, (1, 2, 3, 4, 6, 9))])
        table[mover, *pieces] = facts << _OWN_STACK, total
        table[OTHER[mover], *pieces] = facts << _RIVAL_STACK, -total
    return table


@cache
def _contingent_facts(place: int, actions_left: int, budget: int) -> int:
    """The facts about a contingent's cells.

    `place` is 0 for the contingent that is acting, and above 0 for one that has yet to act.
    """
    means = budget if actions_left > 0 else 0
    order = place == 0, place > 0, place < 0
    facts = [*order, *_reaches(actions_left, (1, 2)), *_reaches(means, (1, 2, 3, 4, 5, 6, 8))]
    return _bits(facts) << _CONTINGENT


@cache
def _force_facts(force: int, is_unanswered: bool) -> int:
    return _bits([is_unanswered, *_reaches(force, (1, 3, 4, 5, 6, 8))])


@cache
def _stock_facts(*counts: int) -> int:
    """The facts about both sideboards, which fill the bits below `_PROGRESS`."""
    by_piece = map(_reaches, counts, _STOCKS * len(SIDES))
    return _bits(fact for facts in by_piece for fact in facts)


@cache
def _progress_facts(turn: int, turns_left: int, mover_places: bool, lead: int) -> int:
    facts = [
        *_reaches(-turn, (-3, -2, -1)),
        *_reaches(-turns_left, (-39, -19, -9, -5, -3, -2, -1, 0)),
        mover_places,
        *_reaches(lead, (-9, -6, -4, -2, -1, 0, 1, 2, 3, 5, 7, 10)),
    ]
    return _bits(facts) << _PROGRESS


@cache
def _turn_facts(
    phase: str, mover: str, control: tuple[tuple[str, tuple[str, int]], ...], to_win: int
) -> int:
    """The facts about the phase and the obelisks, which fill the bits below `_POOLS`."""
    facts = [phase == each for each in _PHASES]
    for side in mover, OTHER[mover]:
        levels = {element: level for element, (holder, level) in control if holder == side}
        facts += _reaches(len(levels), (to_win - 2, to_win - 1))
        for element in ELEMENTS:
            facts += _reaches(levels.get(element, 0), _LEVELS)
    return _bits(facts)


@cache
def _pool_facts(pools: tuple[int, ...], cast: tuple[str, ...]) -> int:
    facts = [element in cast for element in ELEMENTS]
    for pool in pools:
        facts += _reaches(pool, _LEVELS)
    return _bits(facts) << _POOLS
