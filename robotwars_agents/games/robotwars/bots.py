"""The baseline bots. They decide from an observation, as a model does."""

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.robotwars.actions import Action, Attack, Defend, Move, Stay
from robotwars_agents.games.robotwars.board import (
    DIRECTIONS,
    Square,
    coordinates,
    neighbours,
    square_at,
)
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN

Leads = list[Square]  # each living rival's newest claim, the latest last


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    x, y = chance.pick(range(seen["width"]), "x"), chance.pick(range(seen["height"]), "y")
    options: list[Action] = [
        Stay(),
        Move(chance.pick(list(DIRECTIONS), "direction")),
        Attack(square_at(x, y), seen["life"]),
        Defend(seen["life"]),
    ]
    return str(chance.pick(options, "action")), None


def idle(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    return str(Stay()), None


def settler(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    step = _step(seen, chance) if _owns_its_square(seen) else None
    return str(step or Stay()), None


def porcupine(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    return str(Defend(seen["life"]) if _owns_its_square(seen) else Stay()), None


def sniper(seen: Observation, memory: Leads | None, chance: Chance) -> tuple[str, Leads]:
    leads = _follow_claims(seen, memory or [], chance)
    return str(Attack(_target(seen, leads, chance), seen["life"])), leads


def ghost(seen: Observation, memory: Leads | None, chance: Chance) -> tuple[str, Leads]:
    shot, leads = sniper(seen, memory, chance)
    step = _step(seen, chance) if seen["streak"] >= STREAK_TO_OWN - 1 else None
    return str(step or shot), leads


def _owns_its_square(seen: Observation) -> bool:
    return seen["owned"].get(seen["at"]) == seen["name"]


def _step(seen: Observation, chance: Chance) -> Move | None:
    around = neighbours(seen["at"], seen["width"], seen["height"])
    me = seen["name"]
    legal = [way for way, square in around.items() if seen["owned"].get(square, me) == me]
    return Move(chance.pick(legal, "direction")) if legal else None


def _follow_claims(seen: Observation, leads: Leads, chance: Chance) -> Leads:
    owned = seen["owned"]
    newest: dict[str, Square] = {}
    for square in leads + chance.shuffled(seen["claimed"], "claims"):
        if (owner := owned.get(square, seen["name"])) != seen["name"]:
            newest.pop(owner, None)
            newest[owner] = square
    return list(newest.values())


def _target(seen: Observation, leads: Leads, chance: Chance) -> Square:
    last = seen["last"]
    if last and last["action"] and last.get("shot") == "hit":
        return last["action"].split()[1]
    if leads:
        return leads[-1]
    x, y = coordinates(seen["at"])
    width, squares = seen["width"], seen["width"] * seen["height"]
    other = (y * width + x + chance.pick(range(1, squares), "target")) % squares
    return square_at(other % width, other // width)


BOTS = {
    "random": Bot(random),
    "idle": Bot(idle),
    "settler": Bot(settler),
    "porcupine": Bot(porcupine),
    "sniper": Bot(sniper),
    "ghost": Bot(ghost),
}
