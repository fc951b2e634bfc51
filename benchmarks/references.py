"""Measures what some known bots score on the shipped gauntlets, for reports to show.

Usage: python -m benchmarks.references
It rewrites evals/references.json.
"""

import json
from multiprocessing import Pool
from statistics import fmean

from benchmarks.playing import play
from robotwars_agents.experiment.planning.suite import HARD_SUITE, Suite, load_suite
from robotwars_agents.experiment.scoring.references import REFERENCES_FILE, References, line_up_key
from robotwars_agents.games.registry import load_game

MATCHES = {"robotwars": 1000, "botbattle": 1000, "rockwar": 100}  # against each line-up
_REFERENCE_BOTS = {"robotwars": ["random", "champion", "expert"]}  # Other games have `random`.
_TIMES_AS_MANY_ON_HARD = 4  # Its scores are read most closely.
_BASELINES = [name for name, bot in load_game(None, {}).builtin_bots.items() if bot.is_default]


def gauntlets() -> list[Suite]:
    """The shipped gauntlets, and then the baselines under the default settings."""
    suites = [load_suite(str(path)) for path in sorted(REFERENCES_FILE.parent.glob("*.yaml"))]
    return [*(suite for suite in suites if suite.opponents), Suite(matches=1, opponents=_BASELINES)]


def measure(suite: Suite, share: float = 1) -> References:
    """Plays this share of `MATCHES` against each of the suite's line-ups."""
    game, scores = load_game(suite.game, suite.settings), {}
    count = round(share * MATCHES[game.name])
    count *= _TIMES_AS_MANY_ON_HARD if suite.name == HARD_SUITE else 1
    for number, line_up in enumerate(dict.fromkeys(map(tuple, suite.opponents))):
        seeds = range(number * count, (number + 1) * count)  # Shared seeds would share errors.
        rivals = [game.builtin_bots[name] for name in line_up]
        scores[line_up_key((name, game.builtin_bots[name].version) for name in line_up)] = {
            name: round(
                fmean(play(game, game.builtin_bots[name], rivals, s).score for s in seeds), 3
            )
            for name in _REFERENCE_BOTS.get(game.name, ["random"])
        }
    settings = game.settings.model_dump(mode="json")
    return References(game=game.name, game_version=game.version, settings=settings, scores=scores)


if __name__ == "__main__":
    with Pool(2) as pool:
        measured = [each.model_dump() for each in pool.map(measure, gauntlets(), chunksize=1)]
    REFERENCES_FILE.write_text(json.dumps(measured, indent=2) + "\n", encoding="utf-8")
