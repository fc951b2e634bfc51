"""Chooses the suite that an evaluation or a comparison plays."""

from os import fspath
from typing import cast

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.planning.baseline import played_in_baseline
from robotwars_agents.experiment.planning.options import path_of
from robotwars_agents.experiment.planning.suite import (
    HARD_SUITE,
    Suite,
    is_a_suite,
    load_suite,
)
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.registry import find_game
from robotwars_agents.match.migration.folders import unnamed_suite
from robotwars_agents.options import CompareOptions, EvaluateOptions
from robotwars_agents.players.entrant import Location

_DEFAULT_MATCHES = 16  # matches of `hard`, which is twice through its line-ups


def evaluation_suite(options: EvaluateOptions, earlier: Experiment | None) -> Suite:
    """The suite that is named, or else the folder's or the baseline's, or else the game's usual."""
    if named := options.get("suite"):
        return load_suite(fspath(cast("Location", named)), options.get("game"))
    spec = options.get("game")
    game = find_game(spec).name
    played = None
    if earlier and earlier.game == game and not earlier.stops_at_verdict:
        played = earlier.suite, earlier.matches
    elif baseline := path_of(options.get("baseline")):
        played = played_in_baseline(baseline, game)
    if played:
        name, matches = played
    else:
        name = HARD_SUITE if game == DEFAULT_GAME else game
        matches = 0
    name = name or unnamed_suite(game)
    if name == game:
        return load_suite(None, spec)
    if not is_a_suite(name):
        raise InputError(
            f"the earlier run played the suite {name}, which is not in evals/; name its file"
        )
    suite = load_suite(name, spec)
    if suite.matches:
        suite.matches = max(matches, min(suite.matches, _DEFAULT_MATCHES))
    return suite


def comparison_suite(options: CompareOptions, earlier: Experiment | None) -> Suite:
    """The suite that is named, or else what the folder has played, or else the game's usual."""
    if named := options.get("suite"):
        return load_suite(fspath(named), options.get("game"))
    game = find_game(options.get("game")).name
    if earlier and earlier.is_ladder and earlier.game == game and not options.get("against"):
        return Suite(game=game, format="ladder", settings=earlier.settings)
    if options.get("against") or game != DEFAULT_GAME:
        return Suite(game=game)
    suite = load_suite(HARD_SUITE)
    if earlier and earlier.game == game and earlier.stops_at_verdict:
        line_ups = [[rival.player.builtin for rival in line_up] for line_up in earlier.opponents]
        are_all_builtin = all(all(line_up) for line_up in line_ups)
        if line_ups and are_all_builtin:
            suite.opponents = [[bot.name for bot in line_up if bot] for line_up in line_ups]
            suite.settings = earlier.settings
    return suite
