"""The expert's three networks, and the inputs of the two that give values."""

from bisect import bisect_right
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np

from robotwars_agents.games.robotwars.champion.knowledge import Clues, most_life
from robotwars_agents.games.robotwars.champion.policy import Layers, Network, Policy
from robotwars_agents.games.robotwars.champion.situation import ABSENT, Situation
from robotwars_agents.games.robotwars.expert.features import BANDS

POLICY_FILE = files(__package__) / "policy.npz"
MOVES_FILE = files(__package__) / "moves.npz"
OUTLOOK_FILE = files(__package__) / "outlook.npz"
VALUE_SCALE = 1024  # The weights are whole numbers, this many times too large.
RIVALS = (
    "champion",
    "ambusher",
    "baiter",
    "sweeper",
    "expert",
    "random",
    "idle",
    "settler",
    "porcupine",
    "sniper",
    "ghost",
    "hunter",
)

_LEAD = (ABSENT + 1, -4, -2, -1, 0, 1, 2, 3, 5)
_AGE = (0, 1, 2, 4)
_SHARE = (0.01, 0.15, 0.3, 0.5, 0.7, 0.99)
_RIVAL = tuple(range(len(RIVALS)))
_MORE_KNOWN: dict[str, tuple[float, ...]] = {
    "lead": _LEAD,
    "lead over the third rival": _LEAD,
    "next rival's claims": (0, 1, 2),
    "third sighting's age": _AGE,
    "rivals on their newest claim": (1, 2, 3),
    "exact life": (5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 20, 40, 70),
    "exact turns left": (4, 6, 7, 12, 20, 22, 24),
}
# What a player could know.
KNOWN_BANDS = BANDS | _MORE_KNOWN
# What only an outlook is told: who the rivals are, and how the player has played so far.
_ONLY_OUTLOOKS: dict[str, tuple[float, ...]] = {
    "rival": _RIVAL,
    "next rival": _RIVAL,
    "third rival": _RIVAL,
    "surprise": (0.2, 0.4, 0.6, 0.8, 1.1, 1.5, 2, 3),
    "moves that the expert never makes": (1, 2, 4, 8),
    "rests": _SHARE,
    "defences": _SHARE,
    "steps": _SHARE,
    "shots": _SHARE,
}
OUTLOOK_BANDS = KNOWN_BANDS | _ONLY_OUTLOOKS


@cache
def policy() -> Policy:
    """The network that gives the odds of each tactic."""
    return Policy(_layers(POLICY_FILE), BANDS)


@cache
def move_values() -> Network:
    """The network that values each kind of action.

    A value is the share of the living rivals that the expert would outrank.
    """
    return Network(_layers(MOVES_FILE), KNOWN_BANDS, VALUE_SCALE)


@cache
def outlook_values() -> Network:
    """The network that gives the share of the living rivals that a player will outrank."""
    return Network(_layers(OUTLOOK_FILE), OUTLOOK_BANDS, VALUE_SCALE)


def known_features(situation: Situation) -> list[int]:
    """The band of each of `KNOWN_BANDS`."""
    seen = situation.seen
    life = seen["life"]
    rivals: list[Clues] = [situation.known["rivals"][name] for name in situation.rivals]
    third = rivals[2] if len(rivals) > 2 else None
    numbers = [
        life - most_life(rivals[0]),
        life - most_life(third) if third else ABSENT,
        len(rivals[1]["ground"]) if len(rivals) > 1 else ABSENT,
        third["age"] if third and third["sighting"] else ABSENT,
        len([clues for clues in rivals if clues["on_newest"]]),
        life,
        seen["max_turns"] - seen["turn"],
    ]
    return situation.features + list(map(bisect_right, _MORE_KNOWN.values(), numbers))


def outlook_features(situation: Situation, bots: list[str], style: list[float]) -> list[int]:
    """The band of each of `OUTLOOK_BANDS`. `bots` are in the order of the situation's rivals."""
    numbers = [RIVALS.index(bot) for bot in bots[:3]]
    numbers += [ABSENT] * (3 - len(numbers))
    bands = map(bisect_right, _ONLY_OUTLOOKS.values(), [*numbers, *style])
    return [*known_features(situation), *bands]


def _layers(file: Traversable) -> Layers:
    with file.open("rb") as stream, np.load(stream) as stored:
        return list(stored.values())
