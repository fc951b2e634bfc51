"""What a robot may do, and the part of that which the embedded model may choose from."""

from functools import lru_cache

from robotwars_agents.games.legal import ActionPattern, LegalActions
from robotwars_agents.games.robotwars.board import DIRECTIONS, coordinates
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import open_directions

GUARD = (
    "shots at its own square and steps into a wall or onto a rival's ground, "
    "which zeroes the figures `self_hit` and `wall`"
)


def legal_actions(seen: Observation) -> LegalActions:
    """Every legal action. A shot off the board is legal too, but is not offered."""
    return _legal_actions(seen["width"], seen["height"], seen["life"])


@lru_cache(maxsize=1024)
def _legal_actions(width: int, height: int, life: int) -> LegalActions:
    rule = f"points must be from 1 to your life, {life}"
    attack = ActionPattern("ATTACK {},{}", life, rule, (range(width), range(height)))
    moves = (f"MOVE {way}" for way in DIRECTIONS)
    return "STAY", *moves, attack, ActionPattern("DEFEND", life, rule)


def guarded_actions(seen: Observation) -> LegalActions:
    """The same, less what `GUARD` names."""
    stay, *_, attack, defend = legal_actions(seen)
    assert isinstance(attack, ActionPattern)
    (x, y), (columns, rows) = coordinates(seen["at"]), attack.offered
    other_columns = attack._replace(offered=([each for each in columns if each != x], rows))
    own_column = attack._replace(offered=([x], [each for each in rows if each != y]))
    moves = (f"MOVE {way}" for way in open_directions(seen))
    return stay, *moves, other_columns, own_column, defend
