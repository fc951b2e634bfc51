"""Plays a batch of matches on the real engine, and keeps what the learner did in them."""

from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.suite import load_suite
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot, Decision, score
from robotwars_agents.games.robotwars.board import distance
from robotwars_agents.games.robotwars.bots import BOTS
from robotwars_agents.games.robotwars.champion.knowledge import deduce
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.robotwars.state import Settings, State
from training.network import Layers, log_odds, one_hot

_TACTICS = list(Tactic)
_NO_QUIRK = np.zeros(len(Tactic))
_BASELINES = [bot for bot in BOTS.values() if bot.is_default]
_HARD = Settings(**load_suite("hard").settings)
SECRETS = 20


class Experience(NamedTuple):
    """The learner's decisions, a row each. One robot's are together, in the order of its turns."""

    features: NDArray[np.int8]
    open_tactics: NDArray[np.bool_]
    tactics: NDArray[np.int8]
    # What the robot could not know. Only the critic reads these, to judge a decision more surely.
    rival_features: NDArray[np.int8]
    secrets: NDArray[np.int8]
    # On a robot's last decision, its result from -1 to 1. NaN on the others.
    results: NDArray[np.float32]


@dataclass
class _Seat:
    """A baseline, or the policy with a liking for some tactics, or else the learner itself."""

    bot: Bot[Any] | None = None
    quirk: NDArray[np.float64] | None = None
    memory: Any = None
    features: list[int] | None = None
    rows: list[tuple[Any, ...]] = field(default_factory=list)

    @property
    def learns(self) -> bool:
        return self.bot is None and self.quirk is None


class _Match:
    def __init__(self, random: Random) -> None:
        self.game = RobotWars(_settings(random))
        rivals = random.choice([2, 2, 3, 3, 5]) if random.random() < 0.08 else 1
        seats = [_Seat(), *(_rival(random, self.game.settings) for _ in range(rivals))]
        self.seats = dict(zip("abcdef", seats, strict=False))
        self.state = self.game.start(list(self.seats), random.getrandbits(48))
        self.decisions: dict[str, Decision] = {}

    def ask(self) -> list[tuple["_Match", str, Situation]]:
        """Lets the bots decide, and gives the situations that wait for the policy."""
        self.decisions, waiting = {}, []
        for name in self.state["robots"]:
            seat, seen = self.seats[name], self.game.observe(self.state, name)
            if seat.bot:
                action, seat.memory = seat.bot.decide(seen, seat.memory, self._chance(name))
                self.decisions[name] = Decision(action)
            else:
                seat.memory = deduce(seen, seat.memory)
                situation = Situation(seen, seat.memory)
                seat.features = situation.features
                waiting.append((self, name, situation))
        return waiting

    def answer(self, name: str, situation: Situation, tactic: Tactic) -> None:
        self.decisions[name] = Decision(situation.action(tactic, self._chance(name)))
        if (seat := self.seats[name]).learns:
            rival = next(other for other in self.state["robots"] if other != name)
            theirs = self.seats[rival]
            style = _BASELINES.index(theirs.bot) + 2 if theirs.bot else int(not theirs.learns)
            secrets = style, *_secrets(self.state, name, rival)
            hidden = theirs.features or situation.features, secrets
            seat.rows.append((situation.features, situation.open_tactics, tactic, *hidden))

    def step(self) -> bool:
        """Plays the turn, and says whether any learner has more to play."""
        self.state, _ = self.game.settle(self.state, self.decisions)
        alive = self.state["robots"]
        return not self.game.outcome(self.state) and any(self.seats[n].learns for n in alive)

    def result(self, name: str) -> float:
        outcome = self.game.outcome(self.state) or self.game.decided(self.state, [name])
        assert outcome
        return 2 * score(name, outcome.ranks) - 1

    def _chance(self, name: str) -> Chance:
        return Chance(self.state["seed"], self.state["played"], name)


def practise(policy: Layers, matches: int, seed: int) -> Experience:
    """Plays the matches side by side, so that the network answers a whole turn of them at once."""
    random, noise = Random(seed), np.random.default_rng(seed)
    going = played = [_Match(random) for _ in range(matches)]
    while going:
        waiting = [question for match in going for question in match.ask()]
        inputs = one_hot([situation.features for _, _, situation in waiting])
        logits = log_odds(policy, inputs, np.array([s.open_tactics for _, _, s in waiting]))
        quirks = [match.seats[name].quirk for match, name, _ in waiting]
        logits = logits + np.array([_NO_QUIRK if quirk is None else quirk for quirk in quirks])
        drawn = (logits + noise.gumbel(size=logits.shape)).argmax(axis=1).tolist()
        for (match, name, situation), tactic in zip(waiting, drawn, strict=True):
            match.answer(name, situation, _TACTICS[tactic])
        going = [match for match in going if match.step()]
    rows, results = [], []
    for match in played:
        for name, seat in match.seats.items():
            if seat.learns:
                rows += seat.rows
                results += [np.nan] * (len(seat.rows) - 1) + [match.result(name)]
    features, open_tactics, *rest = (np.array(c, np.int8) for c in zip(*rows, strict=True))
    return Experience(features, open_tactics > 0, *rest, np.array(results, np.float32))


def _settings(random: Random) -> Settings:
    """Mostly those of the `hard` suite. The rest teach it to play on any board."""
    kind = random.random()
    if kind < 0.76:
        return _HARD
    if kind < 0.96:
        sides, lives, turns = [3, 4, 5, 6, 7], [5, 10, 20], [10, 20, 40]
    else:
        sides, lives, turns = [8, 10, 10, 16], [10, 30, 100, 100], [50, 150]
    side, life, max_turns = map(random.choice, [sides, lives, turns])
    return Settings(width=side, height=side, life=life, max_turns=max_turns)


def _rival(random: Random, settings: Settings) -> _Seat:
    kind = random.random()
    # On a large board, self-play is mostly long draws, which teach little.
    if kind < (0.15 if settings.width < 8 else 0.6):
        return _Seat(bot=random.choice(_BASELINES))
    if kind > 0.8:
        return _Seat(quirk=np.array([random.gauss(0, 2) for _ in Tactic]))
    return _Seat()


def _secrets(state: State, name: str, rival: str) -> tuple[int, int, int]:
    """The true lead in life, how far apart the two are, and whether the rival is on its ground."""
    me, other = state["robots"][name], state["robots"][rival]
    lead = min(max(me["life"] - other["life"], -9), 9) + 9
    return lead, min(distance(me["at"], other["at"]), 3), other["at"] in state["owned"]
