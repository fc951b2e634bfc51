"""A position as the expert sees it: the champion's situation, with more features."""

from bisect import bisect_right

from robotwars_agents.games.robotwars.board import distance
from robotwars_agents.games.robotwars.champion import situation as champion
from robotwars_agents.games.robotwars.champion.knowledge import most_life
from robotwars_agents.games.robotwars.champion.situation import ABSENT, Situation
from robotwars_agents.games.robotwars.expert.history import NO_CLAIMS, History
from robotwars_agents.games.robotwars.observation import Observation

_COUNT = (1, 2, 3, 5)
_SHARE = (0.1, 0.3, 0.6, 0.85, 0.97, 1.03, 1.12, 1.25, 1.4, 1.6, 2)
_SINCE = (0, 1, 2, 4, 10, 30)
_LEAD = (ABSENT + 1, -20, -4, -1, 0, 1, 2, 4, 10, 30, 70)

# The champion's features come first, so that training can start from its weights.
_MORE_BANDS: dict[str, tuple[float, ...]] = {
    "turn, in a long match": (18, 24, 35, 50, 70, 100, 150, 250),
    "turn as a share of full life": (0.15, 0.3, 0.42, 0.5, 0.6, 0.8, 1.1, 1.5, 2.2, 3),
    "turns left, in a long match": (13, 22, 50, 100, 200, 350),
    "squares, on a large board": (50, 82, 101, 122),
    "rivals, in a large crowd": (4, 6, 7),
    "rivals out": _COUNT,
    "rivals never seen": _COUNT,
    "rivals just seen": (1, 2, 3),
    "full life, exactly": (6, 9, 11, 20, 50, 80),
    "life as a share of full life": _SHARE,
    "life as a share of the strongest rival's": _SHARE,
    "lead over the next rival": _LEAD,
    "lead over a rival that only defends": _LEAD,
    "steps to the sighting": (0, 1, 2, 3),
    "sighting's age, in a long match": (14, 20, 35, 60, 100),
    "own sighting's age, in a long match": (14, 20, 35, 60, 100),
    "rival's claims in all": (4, 6, 10),
    "rival's first claim": (1, 3, 4, 5, 7, 12),
    "turns between the rival's claims": (1, 3, 4, 5, 7, 12),
    "turns since a death": _SINCE,
    "times shot": (1, 2, 3),
    "turns since it was shot": _SINCE,
    "last damage as a share of life": (0.01, 0.5, 1, 3),
    "hits": _COUNT,
    "return fire as a share of life": (0.01, 0.5, 1, 3),
    "misses in a row": (1, 2, 3, 5, 9, 20),
    "fresh claims hit": (1, 2),
    "fresh claims missed": _COUNT,
    "idle defences": (1, 2, 4),
}
BANDS = champion.BANDS | _MORE_BANDS
_MORE = tuple(_MORE_BANDS.values())


def situation_of(seen: Observation, history: History) -> Situation:
    """The champion's situation, with its features extended to all of `BANDS`."""
    situation = Situation(seen, history["known"])
    numbers = _numbers(situation, history)
    situation.features += map(bisect_right, _MORE, numbers)
    return situation


def _numbers(situation: Situation, history: History) -> list[float]:
    """The further features, in the order of `_MORE_BANDS`."""
    seen = situation.seen
    known = situation.known
    rival = situation.rival
    life = seen["life"]
    turn = seen["turn"]
    full = known["full_life"]
    rivals = [known["rivals"][name] for name in situation.rivals]
    claims = history["claims"].get(situation.rivals[0], NO_CLAIMS)
    sighting = rival["sighting"]
    return [
        turn,
        turn / full,
        seen["max_turns"] - turn,
        seen["width"] * seen["height"],
        len(rivals),
        history["rivals_at_first"] - len(rivals),
        len([clues for clues in rivals if not clues["sighting"]]),
        len([clues for clues in rivals if clues["sighting"] and not clues["age"]]),
        full,
        life / full,
        life / max([most_life(clues) for clues in rivals]),
        life - most_life(rivals[1]) if len(rivals) > 1 else ABSENT,
        life - (rival["life_then"] - rival["age"]),
        distance(seen["at"], sighting) if sighting else ABSENT,
        rival["age"],
        known["given"]["age"],
        claims["count"],
        claims["first"],
        claims["gap"],
        _turns_since(history["last_death"], turn),
        history["times_shot"],
        _turns_since(history["last_shot"], turn),
        history["last_damage"] / life,
        history["hits"],
        history["return_fire"] / life,
        history["misses_in_a_row"],
        history["fresh_claims_hit"],
        history["fresh_claims_missed"],
        history["idle_defences"],
    ]


def _turns_since(then: int, turn: int) -> int:
    return turn - 1 - then if then else ABSENT
