"""Fits the value function to matches in which all sorts of players meet the shipped bots.

Both networks learn by TD(lambda). The one for moves is corrected toward the champion's own play
after each move, and so values a move as if the champion went on from it.
"""

import gc
import json
import time
from collections.abc import Callable, Sequence
from multiprocessing.pool import Pool
from pathlib import Path
from random import Random
from typing import Annotated, NamedTuple

import autograd.numpy as anp
import numpy as np
import typer
from autograd import grad
from numpy.typing import NDArray

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.suite import load_suite
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Decision, score
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.robotwars.board import DIRECTIONS, all_squares
from robotwars_agents.games.robotwars.champion.expert import (
    KNOWN_BANDS,
    MOST_RIVALS,
    OUTLOOK_BANDS,
    RIVALS,
    VALUE_SCALE,
    VALUES_FILE,
    RobotAnalyst,
)
from robotwars_agents.games.robotwars.champion.kinds import KINDS, kind_of
from robotwars_agents.games.robotwars.champion.policy import input_starts
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.stepper import Stepper
from training.network import Adam, Layers, as_whole_numbers, new_network, output

_SUITE = load_suite("hard")
_GAME = load_game(_SUITE.game, _SUITE.settings)
_SHIPPED = Path(str(VALUES_FILE))
_FIRST_SEED = 10**12  # above every seed of an evaluation
_OTHER_LINE_UPS = 0.12  # the share of matches against any bots, which only outlooks learn from
_HIDDEN, _BATCH, _RATE = [128, 48], 2048, (2e-3, 6e-5)
_MATCHES_A_TASK = 2000

# It gives an action, and whether that was the champion's own draw.
Chooser = Callable[[RobotAnalyst, Chance], tuple[str | None, bool]]


class Decisions(NamedTuple):
    """One row for each decision, in the order of play."""

    features: NDArray[np.int8]
    kind: NDArray[np.int8]
    odds: NDArray[np.float32]  # the champion's, for each tactic
    is_champions: NDArray[np.bool_]
    at_stake: NDArray[np.float32]  # the share of the score that is still open
    to_go: NDArray[np.int8]  # decisions after this one
    score: NDArray[np.float32]  # at the end
    is_hard: NDArray[np.bool_]  # whether the line-up is one of the suite's


def _champion(bias: list[float] | None) -> Chooser:
    def choose(view: RobotAnalyst, chance: Chance) -> tuple[str | None, bool]:
        odds: Sequence[float] = view.odds
        if bias:
            open_ = view.situation.open_tactics
            odds = [
                (p + 0.02) * by * is_open for p, by, is_open in zip(odds, bias, open_, strict=True)
            ]
        tactic = chance.weighted(list(Tactic), odds, "tactic")
        return view.situation.action(tactic, chance), not bias

    return choose


def _bot(name: str) -> Chooser:
    memory = [None]

    def choose(view: RobotAnalyst, chance: Chance) -> tuple[str | None, bool]:
        action, memory[0] = _GAME.builtin_bots[name].decide(view.seen, memory[0], chance)
        return action, False

    return choose


def _stray(view: RobotAnalyst, random: Random, chance: Chance) -> str | None:
    """Any tactic, or now and then something that the champion never does."""
    situation, seen = view.situation, view.seen
    tactic = random.choice([each for each in Tactic if situation.open_tactics[each]])
    if random.random() < 0.72:
        return situation.action(tactic, chance)
    life, few = seen["life"], random.randint(1, seen["life"])
    anywhere = random.choice(all_squares(seen["width"], seen["height"]))
    mine = [square for square, owner in seen["owned"].items() if owner == seen["name"]]
    missed = random.choice(situation.known["misses"] or [anywhere])
    return random.choice(
        [
            None,
            f"DEFEND {random.choice([few, few, life])}",
            f"MOVE {random.choice(list(DIRECTIONS))}",
            f"MOVE {random.choice(list(DIRECTIONS))}",
            f"ATTACK {anywhere} {few}",
            f"ATTACK {situation.rival['sighting'] or anywhere} {few}",
            f"ATTACK {missed} {life}",
            f"ATTACK {missed} {life}",
            f"ATTACK {random.choice(mine or [anywhere])} {life}",
            f"ATTACK {random.choice([seen['at'], '-1,-1'])} {random.choice([few, life])}",
        ]
    )


def _draw_player(random: Random) -> tuple[Chooser, float]:
    """A player, and the share of its moves that are strays."""
    draw = random.random()
    if draw < 0.6:
        return _champion(None), random.choice([0, 0, 0.05, 0.1, 0.1, 0.2, 0.3, 0.5])
    if draw < 0.8:
        spread = random.choice([0.5, 1, 2, 3])
        return _champion([random.lognormvariate(0, spread) for _ in Tactic]), 0.02
    if draw < 0.99:
        name = random.choice([*RIVALS[1:], "hunter", "hunter", "idle"])
        return _bot(name), random.choice([0, 0, 0.1, 0.3])
    return lambda view, chance: (None, False), 0


def _play(seed: int) -> list[tuple[object, ...]]:
    random = Random(seed)
    line_up = random.choice(_SUITE.opponents)
    if not (is_hard := random.random() > _OTHER_LINE_UPS):
        line_up = random.choices(RIVALS, k=random.choice([1, 1, 1, 1, 2, MOST_RIVALS]))
    me, *others = random.sample(names := neutral_names(1 + len(line_up)), len(names))
    rivals = dict(zip(others, line_up, strict=True))
    bots = {name: _GAME.builtin_bots[bot] for name, bot in rivals.items()}
    match, view, rows = Stepper.start(_GAME, names, bots, seed), RobotAnalyst(), []
    choose, strays = _draw_player(random)
    while not (outcome := match.outcome or _GAME.decided(match.position, [me])):
        view.see(seen := match.observe(me))
        action, is_champions = choose(view, chance := Chance(seed, me, match.steps))
        if random.random() < strays:
            action, is_champions = _stray(view, random, chance), False
        kind = KINDS.index(kind_of(view.situation, action))
        at_stake = (len(seen["alive"]) - 1) / len(line_up)
        rows.append(
            (view.features(view.situation, rivals), kind, view.odds, is_champions, at_stake)
        )
        view.note(action)
        match.step({me: Decision(action) if action else Decision(invalid="empty")})
    final = score(me, outcome.ranks)
    return [(*row, len(rows) - 1 - index, final, is_hard) for index, row in enumerate(rows)]


def _play_many(seeds: range) -> Decisions:
    columns = zip(*(row for seed in seeds for row in _play(seed)), strict=True)
    types = np.int8, np.int8, np.float32, np.bool_, np.float32, np.int8, np.float32, np.bool_
    return Decisions(*map(np.array, columns, types))


class _Fit:
    """One network. With `for_moves` it has an output for each kind of action."""

    def __init__(self, data: Decisions, for_moves: bool, seed: int) -> None:
        bands = KNOWN_BANDS if for_moves else OUTLOOK_BANDS
        *starts, self._inputs = input_starts(bands)
        self._data = Decisions(*(column[data.is_hard] for column in data)) if for_moves else data
        self._active = (self._data.features[:, : len(bands)] + starts).astype(np.int16)
        self._taken = self._data.kind.astype(int) if for_moves else np.zeros(len(data.kind), int)
        self._for_moves, self._random = for_moves, np.random.default_rng(seed)
        sizes = [self._inputs, *_HIDDEN, len(KINDS) if for_moves else 1]
        self.layers = new_network(sizes, self._random)

    def fit(self, epochs: int) -> Layers:
        optimiser, count = Adam(self.layers), len(self._taken)
        rates = iter(np.geomspace(*_RATE, epochs * (count // _BATCH)))
        for epoch in range(epochs):
            # At first the network knows nothing, so the targets lean on the final scores.
            wanted = self._targets(0.95 if epoch < 2 else 0.7, corrects=epoch > 0)
            order = self._random.permutation(count)
            for start in range(0, count - _BATCH + 1, _BATCH):
                rows = order[start : start + _BATCH]
                slopes = grad(self._loss)(self.layers, rows, wanted[rows])
                optimiser.descend(slopes, float(next(rates)))
        return self.layers

    def _one_hot(self, rows: NDArray[np.int64] | slice) -> NDArray[np.float32]:
        active = self._active[rows]
        inputs = np.zeros((len(active), self._inputs), np.float32)
        np.put_along_axis(inputs, active, 1, axis=1)
        return inputs

    def _loss(self, layers: Layers, rows: NDArray[np.int64], wanted: NDArray[np.float32]) -> float:
        taken = np.eye(layers[-1].shape[1], dtype=np.float32)[self._taken[rows]]
        logits = anp.sum(output(layers, self._one_hot(rows)) * taken, axis=1)
        return anp.mean(anp.logaddexp(0, logits) - wanted * logits)

    def _targets(self, trace: float, corrects: bool) -> NDArray[np.float32]:
        """For each decision, the share of the open score to learn."""
        data, chunks = self._data, range(0, len(self._taken), 8 * _BATCH)
        logits = [output(self.layers, self._one_hot(slice(at, at + 8 * _BATCH))) for at in chunks]
        values = 1 - data.at_stake[:, None] / (1 + np.exp(np.concatenate(logits)))
        taken = values[np.arange(len(values)), self._taken]
        before, follows = taken, np.ones(len(taken), bool)
        if self._for_moves:
            before = (values[:, : len(Tactic)] * data.odds).sum(axis=1)
            follows = data.is_champions if corrects else follows
        returns = data.score.copy()
        for to_go in range(1, data.to_go.max() + 1):
            after = np.flatnonzero(data.to_go == to_go) + 1
            surprise = follows[after] * (returns[after] - taken[after])
            returns[after - 1] = before[after] + trace * surprise
        return 1 - (1 - returns) / data.at_stake


def _fit(data: Decisions, for_moves: bool, seed: int, epochs: int) -> Layers:
    return _Fit(data, for_moves, seed).fit(epochs)


def train_values(
    matches: Annotated[int, typer.Option(min=400, help="Matches to learn from.")] = 240_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over them.")] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = _SHIPPED,
) -> None:
    """Trains the value function for the champion that is in the package."""
    began, seeds = time.monotonic(), range(seed * _FIRST_SEED, seed * _FIRST_SEED + matches)
    tasks = [seeds[at : at + _MATCHES_A_TASK] for at in range(0, matches, _MATCHES_A_TASK)]
    with Pool(2, initializer=gc.set_threshold, initargs=[100_000]) as pool:
        data = Decisions(*map(np.concatenate, zip(*pool.map(_play_many, tasks, 1), strict=True)))
        print(f"{len(data.kind):,} decisions after {time.monotonic() - began:.0f} s", flush=True)
        fitted = pool.starmap(_fit, [(data, each, seed, epochs) for each in (True, False)], 1)
    moves, outlook = (as_whole_numbers(layers, VALUE_SCALE) for layers in fitted)
    text = json.dumps({"moves": moves, "outlook": outlook}, separators=(",", ":"))
    out.write_text(text.replace("],", "],\n") + "\n", encoding="utf-8")
    print(f"Wrote {out} after {time.monotonic() - began:.0f} s.")
