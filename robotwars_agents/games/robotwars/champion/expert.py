"""RobotWars' expert. It covers the settings of the `hard` suite."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import log, prod

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import (
    Analysis,
    Analyst,
    Choice,
    Expert,
    Kind,
    LuckModel,
    Option,
    Outlooks,
    Value,
)
from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.board import all_squares, distance
from robotwars_agents.games.robotwars.champion.bot import champion
from robotwars_agents.games.robotwars.champion.kinds import (
    KINDS,
    PHRASES,
    kind_of,
    situation_phrase,
)
from robotwars_agents.games.robotwars.champion.knowledge import Knowledge, deduce, most_life
from robotwars_agents.games.robotwars.champion.policy import Network, trained
from robotwars_agents.games.robotwars.champion.situation import BANDS, Situation, Tactic
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import State

VALUES_FILE = files(__package__) / "values.json"
VALUE_SCALE = 1024  # The weights are whole numbers, this many times too large.
MOST_RIVALS = 3
RIVALS = (
    *("champion", "ambusher", "baiter", "sweeper"),
    *("random", "idle", "settler", "porcupine", "sniper", "ghost", "hunter"),
)

_OPENING_TURNS = 4
_LEAST_ODDS = 0.01
_LEAD = (-99, -4, -2, -1, 0, 1, 2, 3, 5)
_SHARE = (0.01, 0.15, 0.3, 0.5, 0.7, 0.99)
# What a player could know, beside the policy's own features.
KNOWN_BANDS: dict[str, tuple[float, ...]] = BANDS | {
    "rivals out": (1, 2),
    "steps to the sighting": (0, 1, 2, 3),
    "lead": _LEAD,
    "lead over the next rival": _LEAD,
    "exact life": (5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 20),
    "exact turns left": (4, 6, 7, 12, 20, 22, 24),
}
# What only an outlook is told: who the rivals are, and how the player has played so far.
OUTLOOK_BANDS: dict[str, tuple[float, ...]] = KNOWN_BANDS | {
    "rival": tuple(range(1, len(RIVALS))),
    "next rival": tuple(range(len(RIVALS))),
    "surprise": (0.2, 0.4, 0.6, 0.8, 1.1, 1.5, 2, 3),
    "moves that the champion never makes": (1, 2, 4, 8),
    "rests": _SHARE,
    "defences": _SHARE,
    "steps": _SHARE,
    "shots": _SHARE,
}
_EXTRA_BANDS = tuple(OUTLOOK_BANDS.values())[len(BANDS) :]


class RobotWarsExpert(Expert):
    """The champion, and two small networks over its features, which `make champion` trains."""

    name = "robotwars-1"
    title = "the champion"
    most_players = 1 + MOST_RIVALS
    values_kinds = True
    has_tested_gains = True

    def __init__(self) -> None:
        self.bots = {"expert": champion}
        self.luck = RobotWarsLuck()

    def analyst(self) -> "RobotAnalyst":
        return RobotAnalyst()


class RobotWarsLuck(LuckModel):
    """Other worlds differ in where the rivals began, and in the dice."""

    def outlooks(self) -> "RobotAnalyst":
        return RobotAnalyst()

    def other_start(self, start: State, player: str, seed: int) -> State:
        robots, chance = dict(start["robots"]), Chance(seed, "other start")
        free = [square for square in all_squares(5, 5) if square != robots[player]["at"]]
        for rival in sorted(robots.keys() - {player}):
            free.remove(square := chance.pick(free, rival))
            robots[rival] = {**robots[rival], "at": square}
        return {**start, "robots": robots, "seed": seed}

    def reseeded(self, position: State, seed: int) -> State:
        return {**position, "seed": seed}


class RobotAnalyst(Analyst, Outlooks):
    """It keeps what the champion would deduce, and counts of what the player did."""

    seen: Observation
    situation: Situation
    odds: Sequence[float]  # the champion's, for each tactic

    def __init__(self) -> None:
        self.known: Knowledge | None = None
        self._rivals_at_first = 0
        self._verbs, self._surprise, self._unheard_of = Counter[str](), 0.0, 0
        self._opening: list[tuple[str, float]] = []

    def see(self, observation: Observation) -> None:
        self._rivals_at_first = self._rivals_at_first or len(observation["alive"]) - 1
        self.seen, self.known = observation, deduce(observation, self.known)
        self.situation = Situation(observation, self.known)
        self.odds = trained().odds(self.situation)

    def note(self, action: str | None) -> None:
        odds = self._odds_of(kind_of(self.situation, action))
        self._verbs[(action or " ")[0]] += 1
        self._surprise -= log(max(odds, _LEAST_ODDS))
        self._unheard_of += not odds

    def follow(self, observation: Observation, action: str | None) -> None:
        self.see(observation)
        self.note(action)

    def analyse(self, observation: Observation, action: str | None) -> Analysis:
        """Actions of one kind are taken to be worth the same."""
        self.see(observation)
        situation, kind = self.situation, kind_of(self.situation, action)
        shares = _networks()[0].shares([self.features(situation)[: len(KNOWN_BANDS)]])[0]
        values = self.as_scores(shares, self.seen).tolist()
        chance = Chance(self.seen["turn"], self.seen["at"])
        options = [
            Option(
                situation.action(tactic, chance),
                _kind(KINDS[tactic]),
                Value(values[tactic], self.odds[tactic]),
            )
            for tactic in Tactic
            if situation.open_tactics[tactic]
        ]
        played = Option(action, _kind(kind), Value(values[KINDS.index(kind)]))
        choices = self._choices(kind, action)
        self.note(action)
        return Analysis(situation_phrase(situation, kind), played, options, choices)

    def outlooks(
        self, observations: Sequence[Observation], rivals: Mapping[str, str]
    ) -> list[float]:
        situations = (Situation(seen, deduce(seen, self.known)) for seen in observations)
        shares = _networks()[1].shares([self.features(each, rivals) for each in situations])
        return [
            float(self.as_scores(share, seen)[0])
            for share, seen in zip(shares, observations, strict=True)
        ]

    def as_scores(self, shares: NDArray[np.float64], seen: Observation) -> NDArray[np.float64]:
        """A network gives the share of living rivals to outrank. The dead are outranked already."""
        living = len(seen["alive"]) - 1
        return 1 - (1 - shares) * living / self._rivals_at_first

    def features(self, situation: Situation, rivals: Mapping[str, str] | None = None) -> list[int]:
        """The band of each of OUTLOOK_BANDS, or without `rivals` of each of KNOWN_BANDS."""
        seen, (first, *others) = situation.seen, situation.rivals
        clues, life = situation.known["rivals"], seen["life"]
        sighting = clues[first]["sighting"]
        numbers: list[float] = [
            self._rivals_at_first - len(clues),
            distance(seen["at"], sighting) if sighting else -1,
            life - most_life(clues[first]),
            life - most_life(clues[others[0]]) if others else -100,
            life,
            seen["max_turns"] - seen["turn"],
        ]
        if rivals:
            moves = max(1, self._verbs.total())
            numbers += (
                _rival_number(rivals[first]),
                _rival_number(rivals[others[0]]) if others else -1,
            )
            numbers += self._surprise / moves, self._unheard_of
            numbers += (self._verbs[verb] / moves for verb in "SDMA")
        return situation.features + list(map(bisect_right, _EXTRA_BANDS, numbers))

    def _odds_of(self, kind: str) -> float:
        return self.odds[index] if (index := KINDS.index(kind)) < len(Tactic) else 0

    def _choices(self, kind: str, action: str | None) -> list[Choice]:
        does, odds, played = PHRASES[kind][0], self._odds_of(kind), action_of(action or "")
        choices = []
        if odds:  # Any other kind is a leak, if it matters.
            choices.append(Choice(situation_phrase(self.situation, kind), f"it {does}", odds))
        # The champion's aim and steps are as likely one way as another, over many matches.
        if isinstance(played, Attack):
            squares = self.seen["width"] * self.seen["height"]
            choices.append(Choice("When it shoots", f"it aims at {played.target}", 1 / squares))
        if isinstance(played, Move):
            choices.append(Choice("When it moves", f"it goes {played.direction}", 1 / 8))
        if self.seen["turn"] <= _OPENING_TURNS:
            verb = (action or "nothing").split()[0]
            same = (t for t in Tactic if self.situation.verb(t) == verb)
            self._opening.append((verb, sum(self.odds[tactic] for tactic in same)))
        if self.seen["turn"] == _OPENING_TURNS:
            verbs, chances = zip(*self._opening, strict=True)
            choices.append(Choice("In the opening", f"it plays {', '.join(verbs)}", prod(chances)))
        return choices


@cache
def _kind(name: str) -> Kind:
    return Kind(name, *PHRASES[name])


def _rival_number(bot: str) -> int:
    return RIVALS.index("champion" if bot == "expert" else bot)


@cache
def _networks() -> tuple[Network, Network]:
    stored = json.loads(VALUES_FILE.read_text(encoding="utf-8"))
    return (
        Network(stored["moves"], KNOWN_BANDS, VALUE_SCALE),
        Network(stored["outlook"], OUTLOOK_BANDS, VALUE_SCALE),
    )
