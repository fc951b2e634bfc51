"""Simulates scores and verdicts on `hard`, with and without luck, for docs/measurements.md.

Usage: python -m benchmarks.verdicts [--matches 1200]
Bots stand in for models, and each of their decisions counts as a call. Each plays one pool of
matches with its own chance. The real estimators are then run on many samples of those pools.
"""

import time
from collections import Counter
from multiprocessing import Pool
from random import Random
from statistics import fmean, median, stdev, variance

import numpy as np
import typer

from benchmarks.hard import GAME, SUITE
from benchmarks.playing import Played, play, play_with_luck, with_random_moves
from robotwars_agents.experiment.statistics.intervals import (
    LuckWeight,
    is_beyond_chance,
    luck_free_interval,
)
from robotwars_agents.experiment.statistics.sequential import (
    BettingTest,
    MixtureTest,
    SequentialTest,
)
from robotwars_agents.games.protocol import Bot

_MARGIN, _MAX_PAIRS = 0.1, 300  # the defaults of `ab`
_SIZES = 8, 20, 80  # of the evaluations whose intervals are checked

Player = tuple[str, float]  # a bot, and the share of its moves that are random
CHAMPION, INVALID = ("champion", 0), ("only invalid replies", 0)
PLANTED: list[tuple[Player, Player]] = [
    (("hunter", 0), CHAMPION),
    (("champion", 0.1), CHAMPION),
    (("champion", 0.2), ("champion", 0.1)),
    (("champion", 0.1), ("ambusher", 0)),
    *(((name, 0.3), (name, 0)) for name in ("champion", "hunter", "ghost", "sniper", "settler")),
    (("idle", 0), ("sniper", 0)),
    (("random", 0), ("ghost", 0)),
    (("idle", 0), ("hunter", 0)),
]
SCORED: list[Player] = [
    *(CHAMPION, ("champion", 0.1), ("hunter", 0), ("ghost", 0), ("idle", 0), ("random", 0)),
    INVALID,
]


def pool_of(player: Player, matches: int) -> list[Played]:
    """Its matches against each line-up in turn."""
    name, share = player
    bot = Bot(lambda seen, memory, chance: (None, None))
    if player != INVALID:
        bot = with_random_moves(GAME, GAME.builtin_bots[name], share, side=str(player))
    line_ups = SUITE.opponents
    return [play_with_luck(GAME, bot, line_ups[s % len(line_ups)], s) for s in range(matches)]


def centred(pool: list[Played]) -> list[Played]:
    """With a mean luck of exactly 0, so that both estimates have the pool's score as the truth."""
    mean = fmean(match.luck for match in pool)
    return [match._replace(luck=match.luck - mean) for match in pool]


def luck_free(matches: list[Played]) -> list[float]:
    weight = LuckWeight()
    return [match.score - weight.weigh(match.luck, match.score) for match in matches]


def coverage(pool: list[Played], size: int, runs: int) -> float:
    """How often an evaluation's interval holds the pool's score."""
    random, truth = Random(size), fmean(match.score for match in pool)
    samples = (np.array(luck_free(random.choices(pool, k=size))) for _ in range(runs))
    return fmean(low <= truth <= high for low, high in map(luck_free_interval, samples))


def compare(pairs: list[tuple[Played, Played]], seed: int, with_luck: bool) -> tuple[str, int]:
    """One run of `ab`: its verdict and its calls."""
    test: SequentialTest = MixtureTest(_MARGIN) if with_luck else BettingTest(_MARGIN)
    random, weights, calls = Random(seed), (LuckWeight(), LuckWeight()), 0
    while test.verdict == "inconclusive" and test.pairs < _MAX_PAIRS:
        pair = random.choice(pairs)
        a, b = (
            match.score - with_luck * weight.weigh(match.luck, match.score)
            for match, weight in zip(pair, weights, strict=True)
        )
        test.add(b - a)
        calls += sum(match.turns for match in pair)
    return test.verdict, calls


def false_winners(pool: list[Played], runs: int) -> float:
    """How often `ab` names a winner between two copies of one player."""
    pairs = list(zip(pool, Random(0).sample(pool, len(pool)), strict=True))
    return fmean(compare(pairs, seed, True)[0] in ("a", "b") for seed in range(runs))


def accusations(pool: list[Played], size: int, runs: int) -> int:
    """In how many evaluations of this size the player is said to know more than it was told."""
    random, lucks = Random(size), [match.luck for match in pool]
    return sum(is_beyond_chance(random.choices(lucks, k=size), 1) for _ in range(runs))


def score_row(player: Player, pool: list[Played]) -> str:
    lucks, truth = [match.luck for match in pool], centred(pool)
    ratio = variance(match.score for match in pool) / variance(luck_free(pool))
    covered = " ".join(f"{coverage(truth, size, 2000):7.1%}" for size in _SIZES)
    luck = f"{fmean(lucks):+.3f} ± {1.96 * stdev(lucks) / len(pool) ** 0.5:.3f}"
    accused = sum(accusations(truth, size, 25_000) for size in (*_SIZES, 160))
    wrong = f"{false_winners(truth, 1000):8.1%} {accused:14}"
    return f"{_name(player):22} {luck} {ratio:9.1f} {covered} {wrong}"


def verdict_row(players: tuple[Player, Player], a: list[Played], b: list[Played]) -> str:
    pairs, cells = list(zip(centred(a), centred(b), strict=True)), []
    for with_luck in False, True:
        verdicts, calls = zip(
            *(compare(pairs, seed, with_luck) for seed in range(200)), strict=True
        )
        [(verdict, runs)] = Counter(verdicts).most_common(1)
        cells.append(f"{median(calls):8,.0f}  {f'{verdict} {runs / 200:.0%}':18}")
    gap = fmean(b.score - a.score for a, b in pairs)
    return f"{' -> '.join(map(_name, players)):44} {gap:+5.2f} {' '.join(cells)}"


def milliseconds_a_duel() -> float:
    """The CPU time of a champion's duel with its luck, less that of the duel alone."""
    bots, duels = GAME.builtin_bots, [each for each in SUITE.opponents if len(each) == 1] * 40
    began = time.process_time()
    for seed, rivals in enumerate(duels):
        play_with_luck(GAME, bots["champion"], rivals, seed)
    between = time.process_time()
    for seed, [rival] in enumerate(duels):
        play(GAME, bots["champion"], [bots[rival]], seed)
    return 1000 * (2 * between - began - time.process_time()) / len(duels)


def _name(player: Player) -> str:
    return f"{player[0]} {player[1]:.0%} random" if player[1] else player[0]


def main(matches: int = 1200) -> None:
    print(f"A duel's luck takes {milliseconds_a_duel():.0f} ms of CPU.\n")
    players = list(dict.fromkeys([*SCORED, *(player for pair in PLANTED for player in pair)]))
    with Pool(2) as workers:
        played = workers.starmap(pool_of, [(player, matches) for player in players], 1)
        pools = dict(zip(players, played, strict=True))
        wrong = "False winners  Accused in 100,000"
        print(f"{'Entrant':27}Mean luck  Var. ratio  Coverage at {_SIZES}  {wrong}")
        print(*workers.starmap(score_row, [(each, pools[each]) for each in SCORED], 1), sep="\n")
        print(f"\n{'From A to B':47}Gap   Calls and verdict, raw      The same, luck-free")
        work = [((a, b), pools[a], pools[b]) for a, b in PLANTED]
        print(*workers.starmap(verdict_row, work, 1), sep="\n")


if __name__ == "__main__":
    typer.run(main)
