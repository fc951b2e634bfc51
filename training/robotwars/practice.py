"""Plays many matches side by side on the real engine, and keeps what the learner did in them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.board import distance
from robotwars_agents.games.robotwars.bots import BOTS
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.games.robotwars.expert.features import BANDS, situation_of
from robotwars_agents.games.robotwars.expert.history import remember
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.robotwars.observation import observe
from robotwars_agents.games.robotwars.state import State
from training.network import Layers, log_odds, one_hot
from training.robotwars.tables import ITSELF, MEMBER, QUIRKY, STYLES, Draw

_TACTICS = list(Tactic)
_RATIO = (0.1, 0.3, 0.6, 0.85, 0.97, 1.03, 1.15, 1.4, 2, 4)
# What a robot could not know. Only the critic reads these, to judge a decision more surely.
SECRET_BANDS: dict[str, tuple[float, ...]] = {
    "rival's style": tuple(range(1, len(STYLES))),
    "true lead": (-30, -9, -4, -2, -1, 0, 1, 2, 3, 5, 9, 30),
    "rival's true life as a share": _RATIO,
    "strongest rival's true life as a share": _RATIO,
    "weakest rival's true life as a share": _RATIO,
    "steps apart": (2, 3),
    "rival's steps from its sighting": (0, 1, 2, 3),
    "rival's streak": (2, 3),
    "rival is on its ground": (1,),
}
_SECRETS = tuple(SECRET_BANDS.values())


class Experience(NamedTuple):
    """The learner's decisions, a row each. One robot's are together, in the order of its turns."""

    features: NDArray[np.int8]  # those of BANDS, then those of SECRET_BANDS
    open_tactics: NDArray[np.bool_]
    tactics: NDArray[np.int8]
    turn_limits: NDArray[np.int16]
    rewards: NDArray[np.float32]  # A match's sum to its result, from -1 to 1.
    is_final: NDArray[np.bool_]  # whether the robot's match ended with it
    is_cut: NDArray[np.bool_]  # whether the match goes on in the next batch, which repeats the row


@dataclass
class _Row:
    features: bytes
    open_tactics: bytes
    tactic: int
    turn_limit: int
    reward: float = 0
    is_final: bool = False


@dataclass
class _Seat:
    style: str
    member: int = -1  # which of the league it is, or -1 for the learner's network
    quirk: list[float] | None = None
    memory: Any = None
    rows: list[_Row] = field(default_factory=list)
    result: float = 0


class _Match:
    def __init__(self, draw: Draw, random: Random, members: int) -> None:
        self.draw = draw
        self.settings, rivals = draw(random)
        seats = [_Seat(ITSELF), *(_seat(style, random, members) for style in rivals)]
        self.first = seats[0]
        random.shuffle(seats)
        self.seats = dict(zip("abcdefgh", seats, strict=False))
        self.state = RobotWars(self.settings).start(list(self.seats), random.getrandbits(48))
        self.decisions: dict[str, Decision] = {}

    def ask(self) -> list[tuple[str, Situation]]:
        """Lets the bots decide, and gives the situations that wait for a network."""
        self.decisions = {}
        waiting = []
        for name in self.state["robots"]:
            seat, seen = self.seats[name], observe(self.settings, self.state, name)
            if bot := BOTS.get(seat.style):
                action, seat.memory = bot.decide(seen, seat.memory, self._chance(name))
                self.decisions[name] = Decision(action)
            else:
                seat.memory = remember(seen, seat.memory, self._chance(name))
                waiting.append((name, situation_of(seen, seat.memory)))
        return waiting

    def answer(self, name: str, situation: Situation, tactic: int) -> None:
        self.decisions[name] = Decision(situation.action(_TACTICS[tactic], self._chance(name)))
        if (seat := self.seats[name]).style == ITSELF:
            style = self.seats[situation.rivals[0]].style
            features = bytes(situation.features + _secrets(self.state, situation, style))
            open_tactics = bytes(situation.open_tactics)
            seat.rows.append(_Row(features, open_tactics, tactic, self.settings.max_turns))

    def step(self) -> bool:
        """Plays the turn, and says whether any learner has more to play."""
        before = self.state["robots"]
        self.state, _ = Turn(self.settings, self.state, self.decisions).play()
        alive = self.state["robots"]
        is_over = len(alive) < 2 or self.state["played"] >= self.settings.max_turns
        goes_on = False
        for name in before:
            if (seat := self.seats[name]).style != ITSELF:
                continue
            outranked = len(before) - len(alive) if name in alive else -len(alive)
            row = seat.rows[-1]
            row.reward = outranked / (len(self.seats) - 1)
            row.is_final = is_over or name not in alive
            seat.result += row.reward
            goes_on = goes_on or not row.is_final
        return goes_on

    def _chance(self, name: str) -> Chance:
        return Chance(self.state["seed"], self.state["played"], name)


class Practice:
    """Has one match going for each of `draws`, so long matches get no more turns than short."""

    def __init__(self, draws: Sequence[Draw], seed: int) -> None:
        self._draws = draws
        self._random, self._noise = Random(seed), np.random.default_rng(seed)
        self._matches: list[_Match] = []

    def play(
        self, policy: Layers, league: list[Layers], turns: int
    ) -> tuple[Experience, dict[str, list[float]]]:
        """Plays on for some turns. It also gives the finished matches' scores, by their draw."""
        if not self._matches:
            self._matches = [_Match(draw, self._random, len(league)) for draw in self._draws]
        rows: list[_Row] = []
        cuts: list[int] = []
        scores: dict[str, list[float]] = defaultdict(list)
        for _ in range(turns):
            self._decide(policy, league)
            for number, match in enumerate(self._matches):
                if not match.step():
                    rows += [row for seat in match.seats.values() for row in seat.rows]
                    scores[match.draw.__name__].append((1 + match.first.result) / 2)
                    self._matches[number] = _Match(match.draw, self._random, len(league))
        for match in self._matches:
            for seat in match.seats.values():
                rows += seat.rows
                seat.rows = [row for row in seat.rows[-1:] if not row.is_final]
                if seat.rows:
                    cuts.append(len(rows) - 1)
        return _experience(rows, cuts), scores

    def _decide(self, policy: Layers, league: list[Layers]) -> None:
        """Each network answers all of its situations at once."""
        waiting: dict[int, list[tuple[_Match, str, Situation]]] = defaultdict(list)
        for match in self._matches:
            for name, situation in match.ask():
                waiting[match.seats[name].member].append((match, name, situation))
        for member, asked in waiting.items():
            inputs = one_hot(_matrix([bytes(each[2].features) for each in asked]), BANDS)
            open_tactics = _matrix([bytes(each[2].open_tactics) for each in asked]) > 0
            logits = log_odds(policy if member < 0 else league[member], inputs, open_tactics)
            for number, (match, name, _) in enumerate(asked):
                if quirk := match.seats[name].quirk:
                    logits[number] += quirk
            drawn = (logits + self._noise.gumbel(size=logits.shape)).argmax(axis=1).tolist()
            for (match, name, situation), tactic in zip(asked, drawn, strict=True):
                match.answer(name, situation, tactic)


def _seat(style: str, random: Random, members: int) -> _Seat:
    if style == MEMBER:  # The newer members are the more telling.
        return _Seat(style, member=max(random.randrange(members), random.randrange(members)))
    if style == QUIRKY:
        return _Seat(style, quirk=[random.gauss(0, 2) for _ in _TACTICS])
    return _Seat(style)


def _secrets(state: State, situation: Situation, style: str) -> list[int]:
    seen, sighting = situation.seen, situation.rival["sighting"]
    life, rival = seen["life"], state["robots"][situation.rivals[0]]
    lives = [state["robots"][name]["life"] for name in situation.rivals]
    numbers: list[float] = [
        STYLES.index(style),
        life - rival["life"],
        rival["life"] / life,
        max(lives) / life,
        min(lives) / life,
        distance(seen["at"], rival["at"]),
        distance(sighting, rival["at"]) if sighting else -1,
        rival["streak"],
        int(rival["at"] in state["owned"]),
    ]
    return list(map(bisect_right, _SECRETS, numbers))


def _matrix(rows: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)


def _experience(rows: list[_Row], cuts: list[int]) -> Experience:
    is_cut = np.zeros(len(rows), bool)
    is_cut[cuts] = True
    return Experience(
        features=_matrix([row.features for row in rows]),
        open_tactics=_matrix([row.open_tactics for row in rows]) > 0,
        tactics=np.array([row.tactic for row in rows], np.int8),
        turn_limits=np.array([row.turn_limit for row in rows], np.int16),
        rewards=np.array([row.reward for row in rows], np.float32),
        is_final=np.array([row.is_final for row in rows]),
        is_cut=is_cut,
    )
