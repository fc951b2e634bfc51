"""Reads the options that every kind of run has: its models, its game and its entrants."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from robotwars_agents.errors import USES_FLAGS, InputError, Warn, option, suggestion
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.league import StoredLeague
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import find_game, load_game
from robotwars_agents.match.lines import Resumed, Setup
from robotwars_agents.match.migration.folders import kept_reask, kept_rules
from robotwars_agents.match.setup import new_conditions, new_setup, settings_as_json
from robotwars_agents.match.spending import with_caps_of
from robotwars_agents.models.config.models_file import ModelsFile
from robotwars_agents.models.limits import DEFAULT_CAP, Limits
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import (
    EvaluateOptions,
    GameOptions,
    GameSettings,
    MatchOptions,
    PlayOptions,
)
from robotwars_agents.players.entrant import EntrantContext, Entrants, Location, Model, Specs
from robotwars_agents.players.kinds import as_list
from robotwars_agents.players.objects import is_runnable
from robotwars_agents.players.roster import for_one_match, read_entrants
from robotwars_agents.players.texts.prompts import rules_text


def check_keywords(options: Mapping[str, Any], shape: type) -> None:
    """Raises InputError for a keyword that is not in this set of options."""
    unknown = options.keys() - shape.__annotations__.keys()
    if unknown:
        name = min(unknown)
        hint = suggestion(name, sorted(shape.__annotations__), "keywords")
        is_own_game = find_game(options.get("game")).source
        own = " (your own game's settings go in settings={...})" if is_own_game else ""
        raise InputError(f"there is no keyword and no setting {name!r}{own}; {hint}")


def check_dry_run(options: Mapping[str, Any], dry_run: bool) -> None:
    """Raises InputError for an option that only a dry run takes."""
    for name in "pilot", "reply_tokens":
        if options.get(name) is not None and not dry_run:
            raise InputError(f"{option(name)} is for a dry run; add {option('dry_run')}")


def out_of(options: PlayOptions) -> Path | None:
    """The output folder, if one was given."""
    return path_of(options.get("out"))


def read_pool(
    options: MatchOptions,
    warn: Warn,
    stored: Experiment | StoredLeague | Resumed | None = None,
    awaited: bool = False,
) -> ModelPool:
    """Checks the limits and reads the models file.

    `stored` supplies any that were left out, and the output folder any cap that was.
    """
    limits = stored.limits if stored else Limits()
    recorded_file = stored.models_file if stored else None
    if out := out_of(cast(PlayOptions, options)):
        limits = with_caps_of(out, limits)
    if cast(EvaluateOptions, options).get("add") and limits.has_default_cap:
        limits = limits.updated({"default_cap": DEFAULT_CAP})  # It counts from the addition on.
    models_file = ModelsFile.for_resume(path_of(options.get("models")), recorded_file)
    return ModelPool(limits.updated(options), models_file, warn, awaited=awaited)


def read_game(options: GameOptions) -> AnyGame:
    """The game, with its settings checked."""
    settings = {key: value for key, value in options.items() if key in GameSettings.__annotations__}
    return load_game(options.get("game"), {**options.get("settings", {}), **settings})


def read_context(
    options: MatchOptions, pool: ModelPool, earlier: Experiment | Setup | None = None
) -> EntrantContext:
    """What a run's entrants are read with. `earlier` is what its folder already holds."""
    game = read_game(options)
    model = options.get("model")
    rules_file = path_of(options.get("rules"))
    if isinstance(model, str) and not model.strip():
        raise InputError(f"{option('model')} is empty; give PROVIDER/MODEL, or leave it out")
    if not (isinstance(model, str | None) or is_runnable(model)):
        raise InputError(f"model should be PROVIDER/MODEL or a runnable, not {model!r:.60}")
    if rules_file:
        rules_text(game, rules_file)  # A bad file is refused even if only bots play.
    for problem in game.unused_members:
        pool.warn(problem)
    reask = options.get("reask")
    if reask is None and earlier:
        reask = kept_reask(earlier)
    version = cast(EvaluateOptions, options).get("agent_version")
    context = EntrantContext(
        game,
        pool,
        cast("Model | None", model),
        rules_file,
        reask=reask,
        agent_version=None if version is None else str(version),
    )
    if not earlier or rules_file:
        return context
    if (earlier.game, earlier.settings) != (game.name, settings_as_json(game)):
        return context
    return replace(context, fixed_rules=kept_rules(earlier))


def read_match(entrants: Entrants, options: MatchOptions, context: EntrantContext) -> Setup:
    """The set-up of one new match."""
    game = context.game
    conditions = new_conditions(game, context.pool, options.get("seed"), context.reask)
    players = read_entrants(for_one_match(with_bots(entrants, options), game), context)
    if len(players) < 2:
        flag = "-w " if USES_FLAGS.get() else ""
        first_bot = next(iter(game.builtin_bots))
        example = f"{flag}bot:{first_bot}"
        raise InputError(
            f"{option('entrants')}: a match needs at least two entrants, not {len(players)}; "
            f"add one, such as {example}"
        )
    return new_setup(conditions, game, players, conditions.seed)


def with_bots(entrants: Entrants, options: MatchOptions) -> "Specs | None":
    """The entrants, and each of `bots` as `bot:PATH`, even one that looks like a bot's name."""
    specs = as_list(entrants)
    places = cast(Iterable[Location], as_list(options.get("bots")) or ())
    bots = [f"bot:{Path(place)}{os.sep}" for place in places]
    if not bots:
        return specs
    if isinstance(specs, Mapping):
        raise InputError("bots: with entrants by id, enter each as bot:PATH instead")
    return [*specs, *bots] if specs else bots


def path_of(location: Location | None) -> Path | None:
    """A path, if one was given."""
    return Path(os.path.expanduser(location)) if location else None  # noqa: PTH111
