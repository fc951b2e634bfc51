"""Counts the calls that `ab` needs for a verdict on planted differences, with and without `hard`.

Usage: python -m benchmarks.verdicts
Bots stand in for models, and each of their decisions counts as a call. For each difference it
plays a pool of pairs, and then runs `ab`'s own test many times on pairs drawn from that pool.
"""

from collections import Counter
from itertools import product
from multiprocessing import Pool
from random import Random
from statistics import fmean, median

from benchmarks.playing import Played, play, with_random_moves
from benchmarks.references import DEFAULT_COMPARISON
from robotwars_agents.experiment.sequence import ConfidenceSequence
from robotwars_agents.experiment.suite import Suite, load_suite
from robotwars_agents.games.registry import load_game

_POOL, _RUNS = 560, 100
_MARGIN, _MAX_PAIRS = 0.1, 300  # the defaults of `ab`

Player = tuple[str, float]  # a bot, and the share of its moves that are random
PLANTED: list[tuple[Player, Player]] = [
    *(((name, 0.3), (name, 0)) for name in ("champion", "hunter", "ghost", "sniper", "settler")),
    (("idle", 0), ("sniper", 0)),
    (("random", 0), ("ghost", 0)),
    (("idle", 0), ("hunter", 0)),
    (("hunter", 0), ("champion", 0)),
]


def _pairs(players: tuple[Player, Player], suite: Suite) -> list[list[Played]]:
    game = load_game(suite.game, suite.settings)
    bots = [with_random_moves(game, game.builtin_bots[name], share) for name, share in players]
    line_ups = [[game.builtin_bots[name] for name in line_up] for line_up in suite.opponents]
    return [[play(game, bot, line_ups[s % len(line_ups)], s) for bot in bots] for s in range(_POOL)]


def _run(pairs: list[list[Played]], seed: int) -> tuple[str, int]:
    random, sequence, calls = Random(seed), ConfidenceSequence(_MARGIN), 0
    while sequence.verdict == "inconclusive" and sequence.pairs < _MAX_PAIRS:
        a, b = random.choice(pairs)
        sequence.add(b.score - a.score)
        calls += a.turns + b.turns
    return sequence.verdict, calls


def measure(players: tuple[Player, Player], suite: Suite) -> str:
    pairs = _pairs(players, suite)
    verdicts, calls = zip(*(_run(pairs, seed) for seed in range(_RUNS)), strict=True)
    [(verdict, runs)] = Counter(verdicts).most_common(1)
    gap = fmean(b.score - a.score for a, b in pairs)
    return f"{gap:+6.2f} {median(calls):8,.0f}  {f'{verdict} {runs / _RUNS:.0%}':18}"


def main() -> None:
    with Pool(2) as pool:
        work = product(PLANTED, [DEFAULT_COMPARISON, load_suite("hard")])
        cells = pool.starmap(measure, work, chunksize=1)
    heading = "   Gap    Calls  Commonest verdict "
    print(f"{'':34}{'By default':36}With --suite hard\n{'From A to B':32}", heading, heading)
    for players, default, hard in zip(PLANTED, cells[::2], cells[1::2], strict=True):
        names = (f"{name} {share:.0%} random" if share else name for name, share in players)
        print(f"{' -> '.join(names):32}", default, hard)


if __name__ == "__main__":
    main()
