"""The baseline bots."""

from robotwars_agents.games.botbattle.state import Observation
from robotwars_agents.games.botbattle.view import ATTACKS, DIRECTIONS, Action
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Takes any of the nine actions."""
    return chance.pick(list(Action), "action").value, None


def chaser(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Hits a neighbour, or else steps toward the nearest bot."""
    gaps = _gaps(seen)
    nearest = chance.pick([move for move in gaps if gaps[move] == min(gaps.values())], "move")
    return (ATTACKS[nearest] if gaps[nearest] == 0 else nearest).value, None


def coward(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Steps to wherever is furthest from the nearest bot."""
    gaps = _gaps(seen)
    best = [move for move in gaps if gaps[move] == max(gaps.values()) > 0]
    return (chance.pick(best, "move") if best else Action.WAIT).value, None


def _gaps(seen: Observation) -> dict[Action, int]:
    """For each neighbouring square on the grid, how far it is from the nearest rival."""
    gaps = {}
    for move, (dx, dy) in DIRECTIONS.items():
        x, y = seen["me"]["x"] + dx, seen["me"]["y"] + dy
        if 0 <= x < seen["width"] and 0 <= y < seen["height"]:
            gaps[move] = min(abs(x - other["x"]) + abs(y - other["y"]) for other in seen["others"])
    return gaps


BOTS = {"random": Bot(random), "chaser": Bot(chaser), "coward": Bot(coward)}
