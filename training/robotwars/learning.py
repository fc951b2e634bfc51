"""Improves a policy from a batch of experience, by PPO with a reward for being unpredictable.

Plain self-play goes round in circles, as in rock-paper-scissors. The entropy reward makes it
settle, and as the reward shrinks it settles nearer to an equilibrium (Sokota and others, 2023).
"""

import autograd.numpy as anp
import numpy as np
from autograd import grad

from robotwars_agents.games.robotwars.champion.policy import input_starts
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert.features import BANDS
from training.network import Adam, Array, Layers, log_odds, new_network, one_hot, output
from training.robotwars.practice import SECRET_BANDS, Experience

_BATCH = 1024
_PASSES = 2
_CLIP = 0.2  # how far one batch may move a tactic's chance, as a share of it
# GAE's lambda: how much a decision is judged by what followed, and not by the critic.
_HINDSIGHT, _CRITICS_HINDSIGHT = 0.75, 0.9
_DISCOUNT = 0.999  # Without one, a won match is never worth finishing.
_SHORT_MATCH = 30  # turns
_CRITICS_BANDS = BANDS | SECRET_BANDS
_INPUTS = input_starts(BANDS)[-1]


def new_critic(random: np.random.Generator) -> Layers:
    """A network that predicts what is left of a match's result, from the whole position."""
    return new_network([input_starts(_CRITICS_BANDS)[-1], 128, 48, 1], random)


class Learner:
    """It changes the policy and the critic in place."""

    def __init__(self, policy: Layers, critic: Layers, seed: int) -> None:
        self.policy, self.critic = policy, critic
        self._random = np.random.default_rng(seed)
        self._optimisers = Adam(policy), Adam(critic)

    def learn(self, batch: Experience, rate: float, entropy: float, critics_rate: float) -> None:
        position = one_hot(batch.features, _CRITICS_BANDS)
        inputs = position[:, :_INPUTS]
        values = output(self.critic, position)[:, 0]
        advantages = _advantages(values, batch, _HINDSIGHT)
        wanted = values + _advantages(values, batch, _CRITICS_HINDSIGHT)
        chosen = np.eye(len(Tactic), dtype=np.float32)[batch.tactics]
        before = (log_odds(self.policy, inputs, batch.open_tactics) * chosen).sum(axis=1)
        # One move matters less in a long match. The full reward would make its play random.
        entropies = entropy * np.minimum(1, _SHORT_MATCH / batch.turn_limits).astype(np.float32)

        def policy_loss(policy: Layers, rows: Array) -> float:
            logs = log_odds(policy, inputs[rows], batch.open_tactics[rows])
            ratio = anp.exp(anp.sum(logs * chosen[rows], axis=1) - before[rows])
            unclipped = (ratio - 1) * np.sign(advantages[rows]) < _CLIP
            gain = anp.sum(ratio * (advantages[rows] * unclipped))
            predictability = anp.sum(anp.exp(logs) * logs * entropies[rows, None])
            return (predictability - gain) / len(rows)

        def critic_loss(critic: Layers, rows: Array) -> float:
            error = output(critic, position[rows])[:, 0] - wanted[rows]
            return anp.sum(error * error) / len(rows)

        for number in range(_PASSES):
            order = self._random.permutation(np.flatnonzero(~batch.is_cut))
            for rows in np.array_split(order, max(1, len(order) // _BATCH)):
                self._optimisers[0].descend(grad(policy_loss)(self.policy, rows), rate)
                if not number:  # With more passes, the critic would learn the batch by heart.
                    self._optimisers[1].descend(grad(critic_loss)(self.critic, rows), critics_rate)


def _advantages(values: Array, batch: Experience, hindsight: float) -> Array:
    """How much better each decision turned out than the critic expected."""
    next_values = np.where(batch.is_final, 0, np.roll(values, -1))
    surprises = np.where(batch.is_cut, 0, batch.rewards + _DISCOUNT * next_values - values)
    carried = np.where(batch.is_final | batch.is_cut, 0, hindsight * _DISCOUNT)
    advantages, later = [], 0.0
    for surprise, share in zip(surprises[::-1].tolist(), carried[::-1].tolist(), strict=True):
        later = surprise + share * later
        advantages.append(later)
    return np.array(advantages[::-1], np.float32)
