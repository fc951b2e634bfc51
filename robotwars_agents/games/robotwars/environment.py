"""RobotWars for reinforcement learning, as a PettingZoo ParallelEnv."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import ParallelEnv

from robotwars_agents.games.protocol import Bot, Decision, share_outranked
from robotwars_agents.games.robotwars.actions import Action, Attack, Defend, Move, Stay
from robotwars_agents.games.robotwars.board import DIRECTIONS, coordinates, square_at
from robotwars_agents.games.robotwars.game import RobotWars, ranks
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN
from robotwars_agents.games.robotwars.tactics import last_target
from robotwars_agents.games.stepper import Stepper

Arrays = dict[str, np.ndarray]
Infos = dict[str, dict[str, Any]]

_PLANES = _ME, _MINE, _THEIRS, _CLAIMED, _MY_SHOT = range(5)
_POWERS = 10  # A shot or a defence commits a whole number of tenths of the robot's life.
_FACTS = 9  # the length of the `robot` vector


class RobotWarsEnv(ParallelEnv[str, Arrays, Sequence[int]]):  # type: ignore[misc]
    """RobotWars as a ParallelEnv. docs/training.md gives its spaces. Every action is legal."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": f"robotwars_v{RobotWars.version}",
        "render_modes": [],
        "is_parallelizable": True,
    }
    render_mode = None

    def __init__(self, game: RobotWars, players: list[str], bots: Mapping[str, Bot[Any]]) -> None:
        self._game = game
        self._bots = bots
        self._everyone = [*players, *bots]
        self._match = Stepper.start(game, self._everyone, bots, 0)
        self._seeds, _ = seeding.np_random()
        self.possible_agents = list(players)
        self.agents: list[str] = []
        width, height = game.settings.width, game.settings.height
        # Resting gains 1 life a turn, which bounds life as a share of the starting life.
        self._upper_bound = 1 + game.settings.max_turns / game.settings.life
        self.observation_spaces = {
            player: spaces.Dict(
                board=spaces.Box(0, 1, (len(_PLANES), height, width), np.float32),
                robot=spaces.Box(0, self._upper_bound, (_FACTS,), np.float32),
            )
            for player in players
        }
        self.action_spaces = {
            player: spaces.MultiDiscrete([4, len(DIRECTIONS), width, height, _POWERS])
            for player in players
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.MultiDiscrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: object = None
    ) -> tuple[dict[str, Arrays], Infos]:
        if seed is None:
            seed = int(self._seeds.integers(2**31))
        else:
            self._seeds, seed = seeding.np_random(int(seed))
        self._match = Stepper.start(self._game, self._everyone, self._bots, seed)
        self.agents = self.possible_agents.copy()
        observations = {agent: self._observe(agent) for agent in self.agents}
        infos: Infos = {agent: {} for agent in self.agents}
        return observations, infos

    def step(
        self, actions: Mapping[str, Sequence[int]]
    ) -> tuple[dict[str, Arrays], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        acting = self.agents
        if not acting:
            return {}, {}, {}, {}, {}
        decisions = {name: Decision(str(self._action(name, actions))) for name in sorted(acting)}
        self._match.step(decisions)
        living = self._match.position["robots"]
        outcome = self._match.outcome
        cut_short = bool(outcome and outcome.ending == "turn_limit")
        self.agents = [] if outcome else [name for name in acting if name in living]
        # A robot's rank is settled as it dies, so that is when it is paid.
        places = ranks(self._match.position)
        observations = {name: self._observe(name) for name in acting}
        rewards = {
            name: 0.0 if name in self.agents else share_outranked(name, places) for name in acting
        }
        is_played_out = bool(outcome) and not cut_short
        terminations = {name: name not in living or is_played_out for name in acting}
        truncations = {name: name in living and cut_short for name in acting}
        infos: Infos = {name: {} for name in acting}
        return observations, rewards, terminations, truncations, infos

    def _action(self, name: str, actions: Mapping[str, Sequence[int]]) -> Action:
        if name not in actions or not self.action_spaces[name].contains(np.asarray(actions[name])):
            raise ValueError(f"{name} needs an action in {self.action_spaces[name]}")
        kind, direction, x, y, power = map(int, actions[name])
        life = self._match.position["robots"][name]["life"]
        points = (life * (power + 1) + _POWERS - 1) // _POWERS  # rounded up
        move = Move(list(DIRECTIONS)[direction])
        by_kind: list[Action] = [Stay(), move, Attack(square_at(x, y), points), Defend(points)]
        return by_kind[kind]

    def _observe(self, name: str) -> Arrays:
        space = self.observation_spaces[name]
        board = np.zeros(space["board"].shape or (), np.float32)
        robot = np.zeros(space["robot"].shape or (), np.float32)
        if name in self._match.position["robots"]:
            seen = self._game.observe(self._match.position, name)
            for plane, square in _marked_squares(seen):
                x, y = coordinates(square)
                board[plane, y, x] = 1
            robot[:] = np.minimum(self._facts(seen), self._upper_bound)
        return {"board": board, "robot": robot}

    def _facts(self, seen: Observation) -> list[float]:
        last = dict(seen["last"] or {})
        damage = seen["last"].get("damage", 0) if seen["last"] else 0
        full_life = self._game.settings.life
        return [
            seen["life"] / full_life,
            min(seen["streak"], STREAK_TO_OWN) / STREAK_TO_OWN,
            (seen["turn"] - 1) / seen["max_turns"],
            (len(seen["alive"]) - 1) / (len(self._everyone) - 1),
            last.get("shot") == "hit",
            damage / full_life,
            "bounce" in last,
            "fights" in last,
            "displaced" in last,
        ]


def _marked_squares(seen: Observation) -> list[tuple[int, str]]:
    """The plane and the square of each 1 in the `board` array."""
    marked = [(_ME, seen["at"])]
    for square, owner in seen["owned"].items():
        marked.append((_MINE if owner == seen["name"] else _THEIRS, square))
    marked += [(_CLAIMED, square) for square in seen["claimed"]]
    if target := last_target(seen):
        marked.append((_MY_SHOT, target))
    return marked
