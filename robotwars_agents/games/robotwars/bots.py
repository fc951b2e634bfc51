"""The baseline bots, and the list of all bots. Each decides from an observation alone."""

from typing import Any, TypedDict

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.robotwars.actions import Attack, Defend, Stay
from robotwars_agents.games.robotwars.board import DIRECTIONS, Square
from robotwars_agents.games.robotwars.champion.bot import ambusher, baiter, champion, sweeper
from robotwars_agents.games.robotwars.hunter import hunter
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN
from robotwars_agents.games.robotwars.tactics import any_other_square, last_target, step

_DIRECTION_NAMES = tuple(DIRECTIONS)


class _Aim(TypedDict):
    hit: Square | None  # where its previous shot hit, if it did
    leads: list[Square]  # each living rival's newest claim, the latest last


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Takes any of the four actions, with equal chance."""
    verb = chance.pick(("STAY", "MOVE", "ATTACK", "DEFEND"), "action")
    if verb == "MOVE":
        return f"MOVE {chance.pick(_DIRECTION_NAMES, 'direction')}", None
    if verb == "ATTACK":
        x = chance.pick(range(seen["width"]), "x")
        y = chance.pick(range(seen["height"]), "y")
        return f"ATTACK {x},{y} {seen['life']}", None
    if verb == "DEFEND":
        return f"DEFEND {seen['life']}", None
    return "STAY", None


def idle(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Always stays."""
    return str(Stay()), None


def settler(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Claims its square, steps to a neighbour, and repeats."""
    away = step(seen, chance) if _owns_its_square(seen) else None
    return str(away or Stay()), None


def porcupine(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Claims its square, and then defends for ever."""
    return str(Defend(seen["life"]) if _owns_its_square(seen) else Stay()), None


def sniper(seen: Observation, aim: _Aim | None, chance: Chance) -> tuple[str, _Aim]:
    """Fires where it just hit, or else at the latest claim, or else at random."""
    aim = aim or _Aim(hit=None, leads=[])
    hit = aim["hit"]
    leads = _follow_claims(seen, aim["leads"], chance)
    if seen["last"] and "shot" in seen["last"]:
        hit = last_target(seen) if seen["last"]["shot"] == "hit" else None
    if hit:
        target = hit
    elif leads:
        target = leads[-1]
    else:
        target = any_other_square(seen, chance)
    return str(Attack(target, seen["life"])), _Aim(hit=hit, leads=leads)


def ghost(seen: Observation, aim: _Aim | None, chance: Chance) -> tuple[str, _Aim]:
    """Fires like `sniper`, but steps away before it would own a square."""
    shot, aim = sniper(seen, aim, chance)
    away = step(seen, chance) if seen["streak"] >= STREAK_TO_OWN - 1 else None
    return str(away or shot), aim


def _owns_its_square(seen: Observation) -> bool:
    return seen["owned"].get(seen["at"]) == seen["name"]


def _follow_claims(seen: Observation, leads: list[Square], chance: Chance) -> list[Square]:
    """Each living rival's newest claim, the latest last."""
    owned = seen["owned"]
    newest: dict[str, Square] = {}
    for square in leads + chance.shuffled(seen["claimed"], "claims"):
        owner = owned.get(square)
        if owner is not None and owner != seen["name"]:
            newest.pop(owner, None)  # Putting the owner back moves it to the end.
            newest[owner] = square
    return list(newest.values())


_BASELINES: list[Any] = [random, idle, settler, porcupine, sniper, ghost, hunter]
_HARD: list[Any] = [champion, ambusher, baiter, sweeper]
BOTS = {bot.__name__: Bot(bot, is_default=bot in _BASELINES) for bot in _BASELINES + _HARD}
