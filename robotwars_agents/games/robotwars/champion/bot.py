"""The champion, and the bots that play like it except for one habit."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.champion.knowledge import Knowledge, deduce
from robotwars_agents.games.robotwars.champion.situation import BANDS, Situation, Tactic
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN

WEIGHTS_FILE = files(__package__) / "weights.json"
# The weights are stored as whole numbers, this many times too large. Sums of whole numbers are
# exact, so a seed gives the same match on every machine.
SCALE = 256
# The network has an input for each band of each feature. These are where the features begin.
*STARTS, INPUTS = np.cumsum([0, *(len(bands) + 1 for bands in BANDS.values())]).tolist()
_RAREST = 0.03  # as a share of the likeliest tactic; rarer ones are left over from exploring


class Policy:
    """A network's layers, each a matrix whose last row is the bias."""

    def __init__(self, layers: Sequence[Sequence[Sequence[int]]]) -> None:
        self._first, *self._later = (np.array(layer, dtype=np.float64) for layer in layers)
        self._starts = np.array(STARTS)

    def odds(self, situation: Situation) -> NDArray[np.float64]:
        """The chance of each tactic, in the order of `Tactic`."""
        signal = self._first[self._starts + situation.features].sum(axis=0) + self._first[-1]
        for layer in self._later:
            signal = np.maximum(signal, 0) @ layer[:-1] // SCALE + layer[-1]
        logits = np.where(situation.open_tactics, signal / SCALE, -np.inf)
        odds: NDArray[np.float64] = np.exp(logits - logits.max())
        odds[odds < _RAREST] = 0
        return odds / float(odds.sum())


@cache
def trained() -> Policy:
    """The policy that ships with the package."""
    return Policy(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["layers"])


_Move = tuple[str, Knowledge]
_TURNS_TO_HIDE = 4  # A rival that has gone unseen for this long is taken to be hiding.


def champion(seen: Observation, known: Knowledge | None, chance: Chance) -> _Move:
    """Draws a tactic with the odds that self-play gave it."""
    return _play(seen, deduce(seen, known), chance)


def ambusher(seen: Observation, known: Knowledge | None, chance: Chance) -> _Move:
    """Always fires at a fresh claim, which punishes resting on one."""
    is_fresh = any(seen["owned"][square] != seen["name"] for square in seen["claimed"])
    return _play(seen, deduce(seen, known), chance, Tactic.SHOOT_SIGHTING if is_fresh else None)


def baiter(seen: Observation, known: Knowledge | None, chance: Chance) -> _Move:
    """Always defends the square that it has just claimed, which punishes firing at every claim."""
    is_bait = seen["at"] in seen["claimed"]
    habit = Tactic.DEFEND if is_bait else Tactic.REST if seen["turn"] <= STREAK_TO_OWN else None
    return _play(seen, deduce(seen, known), chance, habit)


def sweeper(seen: Observation, known: Knowledge | None, chance: Chance) -> _Move:
    """Shells the whole board while no rival shows itself, which punishes hiding for a draw."""
    known, habit = deduce(seen, known), None
    if all(clues["age"] >= _TURNS_TO_HIDE for clues in known["rivals"].values()):
        would_claim = seen["streak"] == STREAK_TO_OWN - 1 and seen["at"] not in seen["owned"]
        can_spare_a_step = 2 * seen["life"] > known["full_life"]
        habit = Tactic.STEP_AWAY if would_claim and can_spare_a_step else Tactic.SHOOT_ANYWHERE
    return _play(seen, known, chance, habit)


def _play(
    seen: Observation, known: Knowledge, chance: Chance, tactic: Tactic | None = None
) -> _Move:
    """Plays this tactic if it is open, and otherwise one that the policy draws."""
    # Imported here, so that a match without these bots does not wait for NumPy.
    from robotwars_agents.games.robotwars.champion.bot import trained

    situation = Situation(seen, known)
    if tactic is None or not situation.open_tactics[tactic]:
        tactic = chance.weighted(list(Tactic), trained().odds(situation).tolist(), "tactic")
    return situation.action(tactic, chance), known
