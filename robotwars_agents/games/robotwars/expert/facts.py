"""What the review works out from a robot's observations, and what it keeps of each decision."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.champion.situation import Situation
from robotwars_agents.games.robotwars.expert.features import situation_of
from robotwars_agents.games.robotwars.expert.history import History, remember
from robotwars_agents.games.robotwars.expert.kinds import kind_of, lead_of, situation_phrase
from robotwars_agents.games.robotwars.expert.networks import known_features
from robotwars_agents.games.robotwars.observation import Observation

# Chance would give a square or a direction far less than these shares of the shots or steps.
_FAVOURITE_SHARES = {Attack: 0.3, Move: 0.5}
_LEAST_FOR_A_FAVOURITE = 6


class View(NamedTuple):
    """A position, with all that the robot can deduce."""

    history: History
    situation: Situation

    @property
    def seen(self) -> Observation:
        return self.situation.seen


class Facts(NamedTuple):
    """What the review keeps of one decision."""

    features: bytes  # the band of each of KNOWN_BANDS
    open_tactics: bytes
    situation: str
    lead: int
    life: int
    action: str  # empty for an invalid reply
    kind: str
    aim: str  # the kind that it would be with all its points


def view_of(seen: Observation, before: View | None) -> View:
    """The view after this observation."""
    chance = Chance(seen["turn"], seen["at"])
    history = remember(seen, before.history if before else None, chance)
    return View(history, situation_of(seen, history))


def facts_of(view: View, action: str | None) -> Facts:
    """The facts of this action in this position."""
    situation = view.situation
    life = situation.seen["life"]
    kind = aim = kind_of(situation, action)
    if action and kind.startswith("weak"):
        aim = kind_of(situation, with_points(action, life))
    return Facts(
        features=bytes(known_features(situation)),
        open_tactics=bytes(situation.open_tactics),
        situation=situation_phrase(situation),
        lead=lead_of(situation),
        life=life,
        action=action or "",
        kind=kind,
        aim=aim,
    )


def with_points(action: str, points: int) -> str:
    """A shot or a defence, with its points replaced."""
    return f"{action.rpartition(' ')[0]} {points}"


def heading(action: str) -> str | None:
    """A shot's square, or a step's direction."""
    match action_of(action):
        case Attack(target):
            return target
        case Move(direction):
            return direction
    return None


def favourites(decisions: Sequence[Facts]) -> dict[type, str]:
    """For `Attack` and `Move`, any square or direction that the robot keeps choosing."""
    found: dict[type, str] = {}
    for verb, share in _FAVOURITE_SHARES.items():
        actions = [each.action for each in decisions if isinstance(action_of(each.action), verb)]
        if not actions:
            continue
        chosen, count = Counter(map(heading, actions)).most_common(1)[0]
        if chosen and count >= max(_LEAST_FOR_A_FAVOURITE, share * len(actions)):
            found[verb] = chosen
    return found
