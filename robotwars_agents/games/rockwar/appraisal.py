"""How good a position looks to a bot, in units of one point of strength on the board."""

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import OTHER, VALUES, Side

_WIN = 1000
_WORTH = {1: 1.0, 2: 2.4, 3: 3.8, 5: 6.4, 8: 10.2}  # Above their parts, so that evolving pays.
_IN_RESERVE = 0.3
_OBELISK, _LEVEL = 1.0, 0.3
_STEP_AWAY = 0.1


def worth(position: Position, side: Side) -> float:
    """How far this side is ahead."""
    if position.state["ending"]:
        return {side: _WIN, OTHER[side]: -_WIN, None: 0}[position.state["winner"]]
    pursuit = _STEP_AWAY * _distance_to_prey(position, side)
    return _assets(position, side) - _assets(position, OTHER[side]) - pursuit


def _assets(position: Position, side: Side) -> float:
    fielded = sum(_WORTH[piece] for pieces in position.held(side).values() for piece in pieces)
    stock = zip(VALUES, position.state["sideboards"][side], strict=True)
    levels = [level for holder, level in position.control.values() if holder == side]
    reserve = _IN_RESERVE * sum(value * count for value, count in stock)
    return fielded + reserve + _OBELISK * len(levels) + _LEVEL * sum(levels)


def _distance_to_prey(position: Position, side: Side) -> float:
    """How far its fighting pieces are, on average, from a cell that each could attack."""
    cells, least = position.map.cells, position.rules.smallest_attacker
    prey = [(cells[cell], sum(pieces)) for cell, pieces in position.held(OTHER[side]).items()]
    distances = []
    for cell, (piece, *_) in position.held(side).items():
        x, y = cells[cell]
        if piece >= least:
            steps = (abs(x - px) + abs(y - py) for (px, py), total in prey if total <= piece)
            distances.append(min(steps, default=position.rules.width))
    return sum(distances) / len(distances) if distances else position.rules.width
