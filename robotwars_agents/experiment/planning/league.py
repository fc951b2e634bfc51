"""Turns what a user asked `eval` for into one Experiment for each of several suites."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.planning.evaluation import read_evaluation
from robotwars_agents.experiment.planning.options import out_of
from robotwars_agents.experiment.planning.suite import name_and_game_of
from robotwars_agents.experiment.spec import Part
from robotwars_agents.experiment.storing.league import (
    FOLDER_NAME,
    stored_league,
    stored_suites,
    suite_folder,
)
from robotwars_agents.games.registry import find_game, recorded_game
from robotwars_agents.match.record import SUITES_FOLDER
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import EvaluateOptions
from robotwars_agents.players.entrant import Entrants, Location
from robotwars_agents.players.kinds import as_list


def asks_for_a_league(options: EvaluateOptions) -> bool:
    """Whether the suites are given as a list, or the output folder already holds a league."""
    is_a_list = isinstance(options.get("suite"), list | tuple)
    return is_a_list or stored_league(out_of(options)) is not None


def read_league(entrants: Entrants, options: EvaluateOptions, pool: ModelPool) -> list[Part]:
    """An experiment for each suite that is named, or else for each that `out` has."""
    out = out_of(options)
    given = options.get("suite")
    if given is None and out:
        by_name = _stored_suites_options(out, options)
    elif options.get("add"):
        raise InputError(f"{option('add')} keeps the folder's suites; leave them out")
    else:
        by_name = _named_suites_options(given, options)
    entrants = as_list(entrants)
    if isinstance(entrants, Iterator):  # Every suite reads them.
        entrants = list(entrants)
    notes = _notes_on_dropped_suites(out, by_name)
    suites = []
    for name, own in by_name.items():
        folder = suite_folder(out, name) if out else None
        with _naming_suite(name):
            experiment = read_evaluation(entrants, own | {"out": folder}, pool)
        experiment.notes += notes
        suites.append(Part(experiment, folder))
    return suites


def _named_suites_options(
    given: "Location | Sequence[Location] | None", options: EvaluateOptions
) -> dict[str, EvaluateOptions]:
    """Each suite's own options, by its name. `game` is only for the suites that can take it."""
    listed = given if isinstance(given, list | tuple) else [given]
    places = [fspath(each) for each in listed if isinstance(each, str | PathLike)]
    if not places or len(places) < len(listed):
        raise InputError(f"suite should be a list of names or paths, not {given!r:.60}")
    spec = options.get("game")
    chosen = find_game(spec).name
    by_name: dict[str, EvaluateOptions] = {}
    for place in places:
        name, game = name_and_game_of(place, chosen)
        if not re.match(FOLDER_NAME, name):
            raise InputError(f"{place}: its name cannot be a folder's; rename the file")
        if name.lower() in map(str.lower, by_name):  # Some file systems ignore case.
            raise InputError(f"{place}: two of the suites are called {name}; name each only once")
        by_name[name] = options | {"suite": place, "game": spec if game == chosen else None}
    if spec and not any(own["game"] for own in by_name.values()):
        raise InputError(f"{option('game')}: none of these suites is for {chosen}; leave it out")
    return by_name


def _stored_suites_options(out: Path, options: EvaluateOptions) -> dict[str, EvaluateOptions]:
    """The options of each suite that a league's folder has, by its name."""
    by_name: dict[str, EvaluateOptions] = {}
    given = find_game(options.get("game"))
    games = set()
    for experiment, folder in stored_suites(out):
        assert folder
        game = given
        if experiment.game != given.name:
            game = recorded_game(experiment.game, experiment.game_source)
        games.add(game.name)
        by_name[folder.name] = options | {"game": game}
    if options.get("game") and given.name not in games:
        raise InputError(f"{option('game')}: none of the folder's suites is for {given.name}")
    return by_name


def _notes_on_dropped_suites(out: Path | None, names: Collection[str]) -> list[str]:
    earlier = stored_league(out)
    if not earlier:
        return []
    return [
        f"The suite {name} was not named, so it has left this folder's table. Its matches stay in "
        f"{SUITES_FOLDER}/{name}, and count again when you name it with the others."
        for name in earlier.suites
        if name not in names
    ]


@contextmanager
def _naming_suite(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*(f"{problem} (suite {name})" for problem in error.problems)) from None
