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
_POWERS = 10
_FACTS = 9


class RobotWarsEnv(ParallelEnv[str, Arrays, Sequence[int]]):  # type: ignore[misc]
    """docs/training.md lays out the spaces. Every action in them is legal."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": f"robotwars_v{RobotWars.version}",
        "render_modes": [],
        "is_parallelizable": True,
    }
    render_mode = None

    def __init__(self, game: RobotWars, players: list[str], bots: Mapping[str, Bot[Any]]) -> None:
        self._game, self._bots, self._everyone = game, bots, [*players, *bots]
        self._match = Stepper.start(game, self._everyone, bots, 0)
        self._seeds, _ = seeding.np_random()
        self.possible_agents = list(players)
        self.agents: list[str] = []
        width, height = game.settings.width, game.settings.height
        self._most = (
            1 + game.settings.max_turns / game.settings.life
        )  # Resting gains 1 life a turn.
        self.observation_spaces = {
            player: spaces.Dict(
                board=spaces.Box(0, 1, (len(_PLANES), height, width), np.float32),
                robot=spaces.Box(0, self._most, (_FACTS,), np.float32),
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
        return {agent: self._observe(agent) for agent in self.agents}, {
            agent: {} for agent in self.agents
        }

    def step(
        self, actions: Mapping[str, Sequence[int]]
    ) -> tuple[dict[str, Arrays], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not (acting := self.agents):
            return {}, {}, {}, {}, {}
        decisions = {name: Decision(str(self._action(name, actions))) for name in sorted(acting)}
        self._match.step(decisions)
        living, outcome = self._match.position["robots"], self._match.outcome
        cut_short = bool(outcome and outcome.ending == "turn_limit")
        self.agents = [] if outcome else [name for name in acting if name in living]
        # A robot's rank is settled as it dies, so that is when it is paid.
        places = ranks(self._match.position)
        return (
            {name: self._observe(name) for name in acting},
            {
                name: 0.0 if name in self.agents else share_outranked(name, places)
                for name in acting
            },
            {name: name not in living or bool(outcome and not cut_short) for name in acting},
            {name: name in living and cut_short for name in acting},
            {name: {} for name in acting},
        )

    def _action(self, name: str, actions: Mapping[str, Sequence[int]]) -> Action:
        if name not in actions or not self.action_spaces[name].contains(np.asarray(actions[name])):
            raise ValueError(f"{name} needs an action in {self.action_spaces[name]}")
        kind, direction, x, y, power = map(int, actions[name])
        points = -(-self._match.position["robots"][name]["life"] * (power + 1) // _POWERS)
        move = Move(list(DIRECTIONS)[direction])
        return (Stay(), move, Attack(square_at(x, y), points), Defend(points))[kind]

    def _observe(self, name: str) -> Arrays:
        space = self.observation_spaces[name]
        board, robot = (np.zeros(space[key].shape or (), np.float32) for key in ("board", "robot"))
        if name in self._match.position["robots"]:
            seen = self._game.observe(self._match.position, name)
            for plane, square in _squares(seen):
                x, y = coordinates(square)
                board[plane, y, x] = 1
            robot[:] = np.minimum(self._facts(seen), self._most)
        return {"board": board, "robot": robot}

    def _facts(self, seen: Observation) -> list[float]:
        last, life = dict(seen["last"] or {}), self._game.settings.life
        return [
            seen["life"] / life,
            min(seen["streak"], STREAK_TO_OWN) / STREAK_TO_OWN,
            (seen["turn"] - 1) / seen["max_turns"],
            (len(seen["alive"]) - 1) / (len(self._everyone) - 1),
            last.get("shot") == "hit",
            (seen["last"].get("damage", 0) if seen["last"] else 0) / life,
            "bounce" in last,
            "fights" in last,
            "displaced" in last,
        ]


def _squares(seen: Observation) -> list[tuple[int, str]]:
    owned = [
        (_MINE if owner == seen["name"] else _THEIRS, at) for at, owner in seen["owned"].items()
    ]
    shot = [(_MY_SHOT, at)] if (at := last_target(seen)) else []
    return [(_ME, seen["at"]), *owned, *((_CLAIMED, at) for at in seen["claimed"]), *shot]
