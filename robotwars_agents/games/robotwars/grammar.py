"""The actions that the embedded model may choose from, as GBNF."""

from collections.abc import Collection

from robotwars_agents.games import gbnf
from robotwars_agents.games.robotwars.board import DIRECTIONS, coordinates
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import open_directions

GUARD = (
    "shots at its own square and steps into a wall or onto a rival's ground, "
    "which zeroes the figures `self_hit` and `wall`"
)


def legal(seen: Observation) -> str:
    """Every legal action that aims at the board."""
    return _actions(seen, DIRECTIONS, ['x "," y'])


def guarded(seen: Observation) -> str:
    """The same, less what `GUARD` names."""
    x, y = coordinates(seen["at"])
    columns = gbnf.one_of(str(other) for other in range(seen["width"]) if other != x)
    rows = gbnf.one_of(str(other) for other in range(seen["height"]) if other != y)
    targets = [f'({columns}) "," y'] * bool(columns) + [f'"{x}," ({rows})'] * bool(rows)
    return _actions(seen, open_directions(seen), targets)


def _actions(seen: Observation, directions: Collection[str], targets: list[str]) -> str:
    moves = [f'"MOVE " ({gbnf.one_of(directions)})'] if directions else []
    actions = ['"STAY"', *moves, '"ATTACK " target " " points', '"DEFEND " points']
    rules = {
        "action": " | ".join(actions),
        "target": " | ".join(targets),
        "x": gbnf.number(0, seen["width"] - 1),
        "y": gbnf.number(0, seen["height"] - 1),
        "points": gbnf.number(1, seen["life"]),
    }
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items())
