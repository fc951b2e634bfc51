"""Measures the `hard` suite: every bot's score, and the champion's with random moves.

Usage: python -m benchmarks.hard
"""

from multiprocessing import Pool
from statistics import fmean

from benchmarks.playing import Played, play, with_random_moves
from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.experiment.statistics.intervals import score_interval
from robotwars_agents.games.registry import load_game

MATCHES = 4000
SUITE = load_suite("hard")
GAME = load_game(SUITE.game, SUITE.settings)


def gauntlet(name: str, random_share: float = 0, matches: int = MATCHES) -> list[Played]:
    """A bot's matches against each of the suite's line-ups in turn."""
    bot = with_random_moves(GAME, GAME.builtin_bots[name], random_share)
    line_ups = [[GAME.builtin_bots[rival] for rival in line_up] for line_up in SUITE.opponents]
    return [play(GAME, bot, line_ups[seed % len(line_ups)], seed) for seed in range(matches)]


def main() -> None:
    entries = [*((name, 0) for name in GAME.builtin_bots), ("champion", 0.1), ("champion", 0.3)]
    with Pool(2) as pool:
        results = pool.starmap(gauntlet, entries, chunksize=1)
    print("Bot        Random moves  Score  95% interval  Turns  At the limit")
    for (name, share), played in zip(entries, results, strict=True):
        score, turns = fmean(p.score for p in played), fmean(p.turns for p in played)
        low, high = score_interval(score * MATCHES, MATCHES)
        at_limit = fmean(p.ending == "turn_limit" for p in played)
        interval = f"{low:.3f}-{high:.3f}"
        print(f"{name:10} {share:12.0%} {score:6.3f} {interval:>13} {turns:6.1f} {at_limit:13.0%}")


if __name__ == "__main__":
    main()
