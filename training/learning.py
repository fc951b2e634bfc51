"""Improves the policy from a batch of experience, by PPO with a reward for being unpredictable.

Plain self-play goes round in circles, as in rock-paper-scissors. The entropy reward makes it
settle, and as the reward shrinks it settles nearer to an equilibrium (Sokota and others, 2023).
"""

import autograd.numpy as anp
import numpy as np
from autograd import grad

from robotwars_agents.games.robotwars.champion.policy import INPUTS
from robotwars_agents.games.robotwars.champion.situation import Tactic
from training.network import Adam, Array, Layers, log_odds, new_network, one_hot, output
from training.practice import SECRETS, Experience

_BATCH = 1024
_PASSES = 2
_CLIP = 0.2  # how far one batch may move a tactic's chance, as a share of it
_HINDSIGHT = 0.7  # GAE's lambda: how much a decision is judged by what followed, not by the critic


class Learner:
    """The policy, and a critic that predicts a match's result from the whole position."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.policy = new_network([INPUTS, 128, 64, len(Tactic)], self._random)
        self._critic = new_network([2 * INPUTS + 4 * SECRETS, 96, 48, 1], self._random)
        self._optimisers = Adam(self.policy), Adam(self._critic)

    def learn(self, batch: Experience, rate: float, entropy: float) -> None:
        inputs, count = one_hot(batch.features), len(batch.tactics)
        secrets = np.eye(SECRETS, dtype=np.float32)[batch.secrets].reshape(count, -1)
        position = np.hstack([inputs, one_hot(batch.rival_features), secrets])
        values = output(self._critic, position)[:, 0]
        advantages = _advantages(values, batch.results)
        chosen = np.eye(len(Tactic), dtype=np.float32)[batch.tactics]
        before = (log_odds(self.policy, inputs, batch.open_tactics) * chosen).sum(axis=1)

        def policy_loss(policy: Layers, rows: Array) -> float:
            logs = log_odds(policy, inputs[rows], batch.open_tactics[rows])
            ratio = anp.exp(anp.sum(logs * chosen[rows], axis=1) - before[rows])
            unclipped = (ratio - 1) * np.sign(advantages[rows]) < _CLIP
            gain = anp.sum(ratio * advantages[rows] * unclipped)
            return (entropy * anp.sum(anp.exp(logs) * logs) - gain) / len(rows)

        def critic_loss(critic: Layers, rows: Array) -> float:
            error = output(critic, position[rows])[:, 0] - values[rows] - advantages[rows]
            return anp.sum(error * error) / len(rows)

        for each in range(_PASSES):
            for rows in np.array_split(self._random.permutation(count), max(1, count // _BATCH)):
                self._optimisers[0].descend(grad(policy_loss)(self.policy, rows), rate)
                if not each:
                    self._optimisers[1].descend(grad(critic_loss)(self._critic, rows), 2 * rate)


def _advantages(values: Array, results: Array) -> Array:
    """How much better each decision turned out than the critic expected."""
    advantages, later, next_value = [], 0.0, 0.0
    for value, result in zip(values[::-1].tolist(), results[::-1].tolist(), strict=True):
        if result == result:  # Not NaN, so this was the robot's last decision.
            later, next_value = 0.0, result
        later, next_value = next_value - value + _HINDSIGHT * later, value
        advantages.append(later)
    return np.array(advantages[::-1], np.float32)
