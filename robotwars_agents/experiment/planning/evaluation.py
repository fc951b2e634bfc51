"""Turns what a user asked `eval` for into an Experiment. A suite supplies what was left out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.planning.baseline import attach_baseline
from robotwars_agents.experiment.planning.experiments import (
    make_playable,
    naming_options,
    read_opponents,
    shared_fields,
    suite_context,
)
from robotwars_agents.experiment.planning.options import out_of, path_of, with_bots
from robotwars_agents.experiment.planning.replacing import (
    check_replacement,
    ranked_entrants,
    uncounted,
    with_newcomers,
)
from robotwars_agents.experiment.planning.suite import Suite
from robotwars_agents.experiment.planning.suite_choice import evaluation_suite
from robotwars_agents.experiment.spec import (
    Experiment,
    Gates,
    KeyedEntrant,
    keyed,
    stored_experiment,
)
from robotwars_agents.games.registry import find_game, recorded_game
from robotwars_agents.match.spending import spent_in
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import EvaluateOptions, GameSettings, MatchOptions
from robotwars_agents.players.entrant import EntrantContext, Entrants, Model
from robotwars_agents.players.grid import MODEL, WARRIOR, Grid
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.warrior import is_constrained

_FIXED_BY_THE_FOLDER = (
    "suite",
    "settings",
    "seed",
    "reask",
    "matches",
    "against",
    "fail_under",
    "baseline",
    "require",
    "margin",
    *GameSettings.__annotations__,
)


def read_evaluation(entrants: Entrants, options: EvaluateOptions, pool: ModelPool) -> Experiment:
    """The experiment that scores these entrants, or that adds them to the one in `out`."""
    out = out_of(options)
    earlier = stored_experiment(out)
    if options.get("add"):
        return _read_addition(entrants, options, pool, earlier)
    suite = evaluation_suite(options, earlier)
    grid, model = _read_grid(suite, options)
    context = suite_context(suite, options | {"model": model}, pool, earlier)
    entered = keyed(read_entrants(with_bots(entrants, options), context, grid), context)
    if suite.format == "tournament" and len(entered) < 2:
        raise InputError(f"{option('entrants')}: too few entrants for a tournament; add one")
    matches = options.get("matches")
    gates = suite.gates.model_dump()
    if options.get("fail_under") is not None:
        gates["min_score"] = options["fail_under"]
    opponents = read_opponents(suite, options.get("against"), context, entered)
    seed = suite.seed if options.get("seed") is None else options["seed"]
    with naming_options(min_score="fail_under"):
        experiment = Experiment(
            **shared_fields(suite, options, context, seed),
            kind="gauntlet" if suite.format == "ladder" else suite.format,
            matches=suite.matches_in(context.game) if matches is None else matches,
            entrants=entered,
            opponents=opponents,
            seats=min(suite.seats or context.game.min_players, max(2, len(entered))),
            gates=Gates.model_validate(gates),
            overrides_models=model is not None or bool(grid.models),
        )
    make_playable(experiment, context.game, earlier)
    if experiment.is_ladder and (gates["min_score"] is not None or options.get("baseline")):
        raise InputError(
            "on a ladder each entrant meets rungs near its own level, so a score can meet no gate "
            f"or baseline; use a gauntlet, with {option('against', 'bot:level-5')} for example"
        )
    _check_grid(grid, entered, context)
    experiment.notes += _evaluation_notes(experiment, options, context, grid)
    if earlier and out:
        check_replacement(experiment, earlier, out)
        # A cap that is given now counts all that the folder has spent.
        experiment.uncounted = uncounted(
            earlier,
            Spend(),
            calls=options.get("max_calls") is not None,
            cost=options.get("max_cost") is not None,
        )
    attach_baseline(experiment, path_of(options.get("baseline")), out)
    return experiment


def _evaluation_notes(
    experiment: Experiment, options: EvaluateOptions, context: EntrantContext, grid: Grid
) -> Iterator[str]:
    prompted = prompted_among(each.player for each in experiment.entrants)
    if len(set(map(is_constrained, prompted))) > 1:
        brief = "" if context.edition else " and the brief prompt"
        yield f"Only the embedded models get a grammar{brief}."
    if grid.models and len(prompted_among(experiment.players)) > len(prompted):
        yield "The opponents are not part of the sweep, and play on their own models."
    if experiment.puzzles and options.get("seed") is not None:
        yield f"{option('seed')} changes nothing: each puzzle has its own seed."
    if experiment.matches < len(experiment.opponents) and not experiment.is_ladder:
        met = f"the first {experiment.matches} of the {len(experiment.opponents)} opponents"
        yield f"Each entrant meets only {met}; raise {option('matches')}."


def _read_grid(
    suite: Suite, options: EvaluateOptions, named: Collection[str] = ()
) -> "tuple[Grid, Model | None]":
    """A sweep's grid, and the model if only one is given.

    A single model is a factor of the grid only if `named` includes the model.
    """
    given: Any = suite.model if options.get("model") is None else options["model"]
    models = list(given) if isinstance(given, list | tuple) else [given]
    vary = options.get("vary") or {}
    if not isinstance(vary, Mapping):
        raise InputError("vary should be a dict of lists, such as {'temperature': [0, 1]}")
    values = {**suite.vary, **vary}
    if len(models) > 1 or MODEL in named:
        return Grid(models, values, named), None
    model = models[0] if models else None
    return Grid((), values, named), model


def _check_grid(grid: Grid, entrants: list[KeyedEntrant], context: EntrantContext) -> None:
    """Refuses a sweep that would pay for the same player twice, or that has no warrior to vary."""
    in_grid = prompted_among(each.player for each in entrants)
    if (grid.models or grid.values) and not in_grid:
        raise InputError("a sweep needs a warrior to vary; enter a warrior file")
    first_ids: dict[tuple[str, str], str] = {}  # by warrior and key
    for player in in_grid:
        if not player.factors:
            continue
        [alone] = keyed([player], context)  # Keyed together, twins would get different keys.
        twin = first_ids.setdefault((player.factors[WARRIOR], alone.key), player.id)
        if twin != player.id:
            raise InputError(
                f"{option('vary')}: {twin} and {player.id} would send the same requests; "
                "vary only what the warrior and its model use"
            )


def _read_addition(
    entrants: Entrants, options: EvaluateOptions, pool: ModelPool, earlier: Experiment | None
) -> Experiment:
    """The folder's experiment with these entrants added to it."""
    out = out_of(options)
    if not (out and earlier and (entrants or options.get("bots"))) or earlier.stops_at_verdict:
        raise InputError(
            f"{option('add')} needs an entrant, and an evaluation's folder as {option('out')}"
        )
    _refuse_fixed_options(options, earlier)
    earlier.require_same_game()
    kept = ranked_entrants(earlier, out)
    if not kept:
        raise InputError(
            f"{option('add')}: that evaluation is not finished; resume it first, or repeat its "
            "command with the newcomer among the entrants and a higher cap"
        )
    suite = Suite(game=earlier.game, settings=earlier.settings)
    grid, model = _read_grid(suite, options, named=_varied_factors(earlier))
    own: MatchOptions = {"game": recorded_game(earlier.game, earlier.game_source), "model": model}
    context = _as_in_folder(suite_context(suite, options | own, pool, earlier), earlier, kept)
    newcomers = keyed(read_entrants(with_bots(entrants, options), context, grid), context)
    _check_grid(grid, newcomers, context)
    experiment = with_newcomers(earlier, kept, newcomers, pool)
    earlier_keys = {each.key for each in earlier.entrants}
    if any(each.key not in earlier_keys for each in experiment.entrants):
        # A cap that is given for a newcomer counts only its calls. One that the folder has stays.
        calls = options.get("max_calls") is not None or earlier.limits.max_calls is None
        cost = options.get("max_cost") is not None or earlier.limits.max_cost is None
        experiment.uncounted = uncounted(earlier, spent_in(out), calls=calls, cost=cost)
    return experiment


def _refuse_fixed_options(options: EvaluateOptions, earlier: Experiment) -> None:
    """Raises InputError for an option that an addition takes from the folder."""
    for key in _FIXED_BY_THE_FOLDER:
        if options.get(key) not in (None, {}):
            raise InputError(f"{option('add')} keeps the folder's {key}; leave that out")
    if options.get("game") and find_game(options["game"]).name != earlier.game:
        raise InputError(f"{option('add')} keeps the folder's game, which is {earlier.game}")


def _as_in_folder(
    context: EntrantContext, earlier: Experiment, kept: list[KeyedEntrant]
) -> EntrantContext:
    """The context in which newcomers are read as the folder's entrants were.

    Raises InputError if they would be given other rules.
    """
    prompted = prompted_among(each.player for each in kept)
    is_full = bool(earlier.puzzles) and all(each.edition == "full" for each in prompted)
    context = replace(
        context,
        edition="full" if is_full else None,
        is_guarded=not earlier.puzzles,
        folder_models=list(dict.fromkeys(each.model for each in prompted)),
        overrides_models=earlier.overrides_models,
    )
    if not all(each.system.startswith(context.rules[each.edition]) for each in prompted):
        raise InputError(
            f"the evaluation's entrants were given other rules; give the same {option('rules')}"
        )
    return context


def _varied_factors(experiment: Experiment) -> set[str]:
    levels: dict[str, set[str]] = defaultdict(set)
    for each in prompted_among(entrant.player for entrant in experiment.entrants):
        for factor, level in each.factors.items():
            levels[factor].add(level)
    return {factor for factor in levels if len(levels[factor]) > 1}
