"""The champion, and the bots that play like it except for one habit."""

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.champion.knowledge import Knowledge, deduce
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN

_ActionAndMemory = tuple[str, Knowledge]
_TACTICS = tuple(Tactic)
_TURNS_TO_HIDE = 4  # A rival that has gone unseen for this long is taken to be hiding.


def champion(seen: Observation, known: Knowledge | None, chance: Chance) -> _ActionAndMemory:
    """Draws a tactic with the odds that self-play gave it."""
    return _play(seen, deduce(seen, known), chance)


def ambusher(seen: Observation, known: Knowledge | None, chance: Chance) -> _ActionAndMemory:
    """Always fires at a fresh claim, which punishes resting on one."""
    is_fresh = any(seen["owned"][square] != seen["name"] for square in seen["claimed"])
    return _play(seen, deduce(seen, known), chance, Tactic.SHOOT_SIGHTING if is_fresh else None)


def baiter(seen: Observation, known: Knowledge | None, chance: Chance) -> _ActionAndMemory:
    """Always defends the square that it has just claimed, which punishes firing at every claim."""
    habit = None
    if seen["at"] in seen["claimed"]:
        habit = Tactic.DEFEND
    elif seen["turn"] <= STREAK_TO_OWN:
        habit = Tactic.REST
    return _play(seen, deduce(seen, known), chance, habit)


def sweeper(seen: Observation, known: Knowledge | None, chance: Chance) -> _ActionAndMemory:
    """Shells the whole board while no rival shows itself, which punishes hiding for a draw."""
    known = deduce(seen, known)
    habit = None
    if all(clues["age"] >= _TURNS_TO_HIDE for clues in known["rivals"].values()):
        would_claim = seen["streak"] == STREAK_TO_OWN - 1 and seen["at"] not in seen["owned"]
        can_spare_a_step = 2 * seen["life"] > known["full_life"]
        habit = Tactic.STEP_AWAY if would_claim and can_spare_a_step else Tactic.SHOOT_ANYWHERE
    return _play(seen, known, chance, habit)


def _play(
    seen: Observation, known: Knowledge, chance: Chance, tactic: Tactic | None = None
) -> _ActionAndMemory:
    """Plays this tactic if it is open, and otherwise one that the policy draws."""
    # Imported here, so that a match without these bots does not wait for NumPy.
    from robotwars_agents.games.robotwars.champion.policy import trained

    situation = Situation(seen, known)
    if tactic is None or not situation.open_tactics[tactic]:
        tactic = chance.weighted(_TACTICS, trained().odds(situation), "tactic")
    return situation.action(tactic, chance), known
