"""Searches for the recipe that does best against some bots, on the `hard` suite's settings.

Usage: python -m benchmarks.best_response [BOT...] [--minutes 10]
With no bot named, it plays the suite's duels.
"""

import time
from statistics import fmean, stdev
from typing import Annotated

import typer

from benchmarks.playing import play
from benchmarks.recipes import Recipe
from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.games.protocol import AnyGame, Bot
from robotwars_agents.games.registry import load_game

_FRESH_SEEDS = 10**9  # The search counts up from 0, and never gets this far.


def search(game: AnyGame, rivals: list[str], seconds: float, seed: int) -> tuple[Bot, int]:
    """The best recipe found in this time, and how many matches that took."""
    recipe, began, matches = Recipe(seed), time.monotonic(), 0
    bot = Bot(recipe.decide)
    while (left := 1 - (time.monotonic() - began) / seconds) > 0:
        recipe.exploring = 0.02 + 0.2 * left
        played = play(game, bot, [game.builtin_bots[rivals[matches % len(rivals)]]], matches)
        recipe.learn(played.score, rate=0.004 + 0.08 * left**2)
        matches += 1
    recipe.exploring = 0
    return bot, matches


def main(
    bots: Annotated[list[str] | None, typer.Argument()] = None,
    minutes: float = 10,
    matches: Annotated[int, typer.Option(help="Fresh matches against each bot.")] = 4000,
    seed: int = 1,
) -> None:
    suite = load_suite("hard")
    game = load_game(suite.game, suite.settings)
    rivals = bots or [line_up[0] for line_up in suite.opponents if len(line_up) == 1]
    found, searched = search(game, rivals, 60 * minutes, seed)
    print(f"Searched {searched:,} matches. On fresh seeds, the find scores:")
    means = {}
    for rival in dict.fromkeys(rivals):
        seeds = range(_FRESH_SEEDS, _FRESH_SEEDS + matches)
        scores = [play(game, found, [game.builtin_bots[rival]], each).score for each in seeds]
        means[rival], error = fmean(scores), 1.96 * stdev(scores) / matches**0.5
        print(f"  {means[rival]:.3f} ± {error:.3f} against {rival}")
    if len(means) > 1:
        print(f"  {fmean(means[rival] for rival in rivals):.3f} over the duels")


if __name__ == "__main__":
    typer.run(main)
