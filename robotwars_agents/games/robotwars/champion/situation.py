"""A position as the champion's policy sees it: some features, and the tactics that are open.

Both are independent of the board's size and of the number of rivals.
"""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.board import Square, all_squares, distance, neighbours, ring
from robotwars_agents.games.robotwars.champion.knowledge import Clues, Knowledge, most_life
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Recap
from robotwars_agents.games.robotwars.tactics import any_other_square


class Tactic(IntEnum):
    """A kind of action. The square or the direction is then drawn at random."""

    REST = 0
    DEFEND = 1
    STEP_HOME = 2  # onto its own ground
    STEP_AWAY = 3  # further from where it was last seen
    STEP_AROUND = 4  # onto any other free square
    SHOOT_SIGHTING = 5
    SHOOT_NEAR = 6  # one step from the sighting
    SHOOT_FAR = 7  # two steps from it
    SHOOT_GROUND = 8  # another of the rival's latest claims
    SHOOT_ANYWHERE = 9


ABSENT = -(10**9)  # falls in a feature's first band
_AGE = (0, 1, 2, 3, 4, 6, 10)
_COUNT = (1, 2, 3)
_LEAD = (ABSENT + 1, -9, -4, -2, -1, 0, 1, 2, 3, 4, 7, 12)
_GAIN = (-6, -2, -1, 0, 1, 2, 3, 4, 5, 7, 11)
_VERB_CODES = {"S": 1, "M": 2, "D": 3, "A": 4}  # by the first letter of an action

# Each feature is a number, and the policy is told only which of these bands it falls in.
BANDS: dict[str, tuple[float, ...]] = {
    "turn": (2, 3, 4, 5, 6, 7, 8, 10, 14),
    "turns left": (1, 2, 3, 5, 9, 17, 33),
    "squares": (10, 17, 26, 37, 65),
    "rivals": (2, 3, 5),
    "full life": (7, 14, 31),
    "life": (2, 3, 4, 6, 11),
    "life gained": _GAIN,
    "streak": (1, 2, 3, 4, 5, 7),
    "ground underfoot": (1, 2),
    "ways out": (4, 6),
    "last action": (1, 2, 3, 4, 5),
    "just hurt": (1,),
    "own claims": _COUNT,
    "own sighting's age": _AGE,
    "steps from own sighting": _COUNT,
    "life that rivals overrate": (1, 2, 3, 5),
    "rival's claims": _COUNT,
    "sighting's age": _AGE,
    "sighting is owned": (1,),
    "sighting's neighbours": (1, 4, 6),
    "checks": _COUNT,
    "turns since a check": (0, 1, 2, 4),
    "rival's life gained": _GAIN,
    "rival's life as a share": (0.25, 0.5, 1, 2, 4),
    "lead when sighted": _LEAD,
    "lead on its newest claim": _LEAD,
    "lead on its older claims": _LEAD,
    "lead elsewhere": _LEAD,
    "next sighting's age": (0, 1, 3),
}
_BANDS = tuple(BANDS.values())


class Situation:
    """One decision. In a crowd, it is about the rival that was seen most recently."""

    def __init__(self, seen: Observation, known: Knowledge) -> None:
        self.seen = seen
        self.known = known
        clues = known["rivals"]
        self.rivals = sorted(clues, key=lambda name: _staleness(clues[name]))
        self.rival, *others = map(clues.__getitem__, self.rivals)
        self.choices = self._steps() | self._targets()
        self.features = list(map(bisect_right, _BANDS, self._numbers(others)))
        # A step costs a point, and so may defending. With one point left, either is death.
        can_pay = seen["life"] > 1
        self.open_tactics = [True, can_pay, *map(bool, self.choices.values())]

    def action(self, tactic: Tactic, chance: Chance) -> str:
        """The tactic as an action. It always commits all its life, since points are free."""
        seen = self.seen
        if tactic <= Tactic.DEFEND:
            return f"DEFEND {seen['life']}" if tactic == Tactic.DEFEND else "STAY"
        choices = self.choices[tactic]
        if tactic <= Tactic.STEP_AROUND:
            return f"MOVE {chance.pick(choices, 'direction')}"
        me = seen["name"]
        owned = seen["owned"]
        misses = self.known["misses"]
        possible = [at for at in choices if at != seen["at"] and owned.get(at) != me]
        untried = [at for at in possible if at not in misses]
        target = chance.pick(untried or possible or [any_other_square(seen, chance)], "aim")
        return f"ATTACK {target} {seen['life']}"

    @staticmethod
    def verb(tactic: Tactic) -> str:
        """The first word of the tactic's action."""
        if tactic <= Tactic.DEFEND:
            return "DEFEND" if tactic == Tactic.DEFEND else "STAY"
        return "MOVE" if tactic <= Tactic.STEP_AROUND else "ATTACK"

    def _steps(self) -> dict[Tactic, Sequence[str]]:
        """The directions that each way of stepping may take."""
        seen = self.seen
        home: list[str] = []
        away: list[str] = []
        around: list[str] = []
        if seen["life"] > 1:
            last_seen_at = self.known["given"]["sighting"]
            steps = distance(last_seen_at, seen["at"]) if last_seen_at else 0
            for way, square in neighbours(seen["at"], seen["width"], seen["height"]).items():
                owner = seen["owned"].get(square)
                if owner == seen["name"]:
                    home.append(way)
                elif owner:
                    continue
                elif last_seen_at and steps and distance(last_seen_at, square) <= steps:
                    around.append(way)
                else:
                    away.append(way)
        return {Tactic.STEP_HOME: home, Tactic.STEP_AWAY: away, Tactic.STEP_AROUND: around}

    def _targets(self) -> dict[Tactic, Sequence[Square]]:
        size = self.seen["width"], self.seen["height"]
        rival = self.rival
        at = rival["sighting"]
        return {
            Tactic.SHOOT_SIGHTING: [at] if at and at != self.seen["at"] else [],
            Tactic.SHOOT_NEAR: ring(at, 1, *size) if at else [],
            Tactic.SHOOT_FAR: ring(at, 2, *size) if at and rival["age"] else [],
            Tactic.SHOOT_GROUND: [square for square in rival["ground"] if square != at],
            Tactic.SHOOT_ANYWHERE: all_squares(*size),
        }

    def _numbers(self, others: list[Clues]) -> tuple[float, ...]:
        """The features, in the order of `BANDS`."""
        seen = self.seen
        life = seen["life"]
        at = seen["at"]
        last = seen["last"]
        full = self.known["full_life"]
        given = self.known["given"]
        rival = self.rival
        roaming = max(rival["arrived"], rival["lingering"])
        most = most_life(rival)
        return (
            seen["turn"],
            seen["max_turns"] - seen["turn"],
            seen["width"] * seen["height"],
            1 + len(others),
            full,
            life,
            life - full,
            seen["streak"],
            _ground_underfoot(seen, given),
            len(neighbours(at, seen["width"], seen["height"])),
            _action_code(last),
            bool(last and "damage" in last),
            len(given["ground"]),
            _age(given),
            distance(given["sighting"], at) if given["sighting"] else 0,
            most_life(given) - life,
            len(rival["ground"]),
            _age(rival),
            rival["sighting"] in rival["ground"],
            len(self.choices[Tactic.SHOOT_NEAR]),
            rival["checks"],
            rival["age"] - rival["checked"] if rival["checks"] else ABSENT,
            most - full,
            most / life,
            life - rival["life_then"],
            life - rival["on_newest"] if rival["on_newest"] else ABSENT,
            life - rival["on_older"] if rival["on_older"] else ABSENT,
            life - roaming if roaming else ABSENT,
            _age(others[0]) if others else ABSENT,
        )


def _ground_underfoot(seen: Observation, given: Clues) -> int:
    """0 on unowned ground, 1 on an older claim, and 2 on the robot's newest claim."""
    code = 1 if seen["at"] in seen["owned"] else 0
    if seen["at"] in given["ground"][-1:]:
        code += 1
    return code


def _action_code(last: Recap | None) -> int:
    """The code of the last action's verb, or 0 if there was none. A hit adds 1."""
    if not last:
        return 0
    code = _VERB_CODES.get(last["action"][0], 0) if last["action"] else 0
    return code + 1 if last.get("shot") == "hit" else code


def _age(clues: Clues) -> int:
    return clues["age"] if clues["sighting"] else ABSENT


def _staleness(clues: Clues) -> tuple[bool, int, int]:
    """A sort key that puts the rival seen most recently first, and of those the weakest."""
    return not clues["sighting"], clues["age"], most_life(clues)
