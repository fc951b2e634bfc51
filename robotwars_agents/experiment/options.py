"""The options of every kind of run. Keywords and flags both arrive here, under the same names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
from os import fspath
from pathlib import Path
from typing import Any, Literal, cast

from robotwars_agents.errors import InputError, Warn, nearest, option
from robotwars_agents.experiment.baseline import read_baseline
from robotwars_agents.experiment.kinds import SUITE_FORMATS, Tournament
from robotwars_agents.experiment.planning import Planner
from robotwars_agents.experiment.replacing import check_replacement, uncounted
from robotwars_agents.experiment.result_files import finished_entrants
from robotwars_agents.experiment.spec import Experiment, Requirement, stored_experiment
from robotwars_agents.experiment.suite import Suite, load_suite
from robotwars_agents.games import GameSettings
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import GameSpec, find_game, load_game, recorded_game
from robotwars_agents.match.lines import Resumed
from robotwars_agents.match.plan import Plan
from robotwars_agents.match.spending import spent_in, stored_caps
from robotwars_agents.models.limits import CAPS, Limits, Spend
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.grid import MODEL, Grid
from robotwars_agents.players.specs import Entrants, Location, Model, Spec, as_list, with_bots

_FIXED_BY_THE_FOLDER = (
    *("suite", "settings", "seed", "reask", "matches", "against", "fail_under"),
    *("baseline", "require", "margin", *GameSettings.__annotations__),
)


class GameOptions(GameSettings, total=False):
    """The keywords of `Match`. docs/api.md describes these and all the others."""

    game: GameSpec
    settings: Mapping[str, object]
    seed: int | None


class MatchOptions(GameOptions, total=False):
    """The keywords that every function takes."""

    model: "Model | Sequence[Model] | None"  # Only `evaluate` takes several.
    models: Location | None
    rules: Location | None
    bots: Location | Iterable[Location] | None
    reask: int
    timeout: float
    on_timeout: Literal["stop", "forfeit"]
    retry_for: float
    concurrency: int
    max_cost: float | None
    max_calls: int | None


class PlayOptions(MatchOptions, total=False):
    """The keywords of `play`."""

    out: Location | None


class ToolOptions(MatchOptions, total=False):
    """The keywords of `match_tool`."""

    suite: Location | None
    matches: int | None
    against: Entrants


class _BackendOptions(PlayOptions, total=False):
    workers: int | None
    cluster: str | None
    cache: Location | None
    pilot: int | None
    reply_tokens: int | None
    margin: float
    require: Requirement | None


class EvaluateOptions(ToolOptions, _BackendOptions, total=False):
    """The keywords of `evaluate`."""

    fail_under: float | None
    vary: Mapping[str, Sequence[Any]] | None
    add: bool
    baseline: Location | None


class CompareOptions(_BackendOptions, total=False):
    """The keywords of `compare`."""

    suite: Location | None
    against: Entrants
    rules_b: Location | None
    max_pairs: int
    fail_if_worse: bool


class ImproveOptions(PlayOptions, total=False):
    """The keywords of `improve`."""

    coach: "Model | None"
    suite: Location | None
    against: Entrants
    margin: float
    max_pairs: int
    reply_tokens: int | None


def check_keywords(options: Mapping[str, Any], shape: type) -> None:
    """Raises InputError for a keyword that is not in this set of options."""
    for name in options.keys() - shape.__annotations__.keys():
        known = nearest(name, shape.__annotations__)
        own = " Your own game's settings go in settings={...}." * bool(
            find_game(options.get("game")).source
        )
        raise InputError(
            f"there is no keyword and no setting {name!r}; did you mean {known!r}?{own}"
        )


def check_dry_run(options: Mapping[str, Any], dry_run: bool) -> None:
    """Raises InputError for an option that only a dry run takes."""
    for name in "pilot", "reply_tokens":
        if options.get(name) is not None and not dry_run:
            raise InputError(f"{option(name)} is for a dry run; add {option('dry_run')}")


def out_of(options: PlayOptions) -> Path | None:
    """The output folder, if one was given."""
    return _path(options.get("out"))


def read_pool(
    options: MatchOptions,
    warn: Warn,
    stored: Experiment | Resumed | None = None,
    awaited: bool = False,
) -> ModelPool:
    """Checks the limits and reads the models file.

    `stored` supplies any that were left out, and the output folder any cap that was.
    """
    limits, recorded = (stored.limits, stored.models_file) if stored else (Limits(), None)
    if out := out_of(cast(PlayOptions, options)):
        limits = limits.updated({k: inf if v is None else v for k, v in stored_caps(out).items()})
    models_file = ModelsFile.for_resume(_path(options.get("models")), recorded)
    return ModelPool(limits.updated(options), models_file, warn, awaited=awaited)


def read_game(options: GameOptions) -> AnyGame:
    """The game, with its settings checked."""
    settings = {key: value for key, value in options.items() if key in GameSettings.__annotations__}
    return load_game(options.get("game"), {**options.get("settings", {}), **settings})


def read_plan(entrants: Entrants, options: MatchOptions, pool: ModelPool) -> Plan:
    """Checks the options that say what is played."""
    return Plan(
        game=read_game(options),
        pool=pool,
        entrants=with_bots(as_list(entrants), as_list(options.get("bots")) or ()),  # type: ignore[arg-type]
        model=options.get("model"),  # type: ignore[arg-type]
        rules=_path(options.get("rules")),
        seed=options.get("seed"),
        reask=options.get("reask", 0),
    )


def read_evaluation(entrants: Entrants, options: EvaluateOptions, pool: ModelPool) -> Experiment:
    """The design of an evaluation: its suite's, except where the options say otherwise."""
    earlier = stored_experiment(out_of(options))
    if options.get("add"):
        return _read_addition(entrants, options, pool, earlier)
    suite = load_suite(fspath(options.get("suite") or ""), options.get("game"))
    planner = Planner(
        _sweep(entrants, suite, options, pool), as_list(options.get("against")), earlier
    )
    test = {key: options.get(key) for key in ("margin", "require")}
    design = planner.evaluation(suite, options.get("matches"), options.get("fail_under"), **test)
    if earlier and (out := out_of(options)):
        check_replacement(design, earlier, out)
        given = {cap: options.get(cap) is not None for cap in CAPS}
        design.uncounted = uncounted(
            earlier, Spend(), calls=given["max_calls"], cost=given["max_cost"]
        )
    if not (baseline := _path(options.get("baseline"))):
        if design.require:
            raise InputError(f"{option('require')} needs {option('baseline')}, to compare with")
        return design
    if design.kind == Tournament.name:
        raise InputError(
            f"{option('baseline')}: in a tournament the opponents change; use a gauntlet"
        )
    baseline = baseline.parent if baseline.is_file() else baseline
    if (out := out_of(options)) and out.resolve() == baseline.resolve():
        raise InputError(f"{option('out')} would replace the baseline; choose another folder")
    design.baseline = read_baseline(baseline, design)
    for name in (each.player.id for each in design.entrants):
        if name not in design.baseline.scores:
            if design.require:
                raise InputError(
                    f"{name}: is not in the baseline, so it cannot meet {option('require')}"
                )
            design.notes.append(f"{name} is not in the baseline, and is compared with nothing.")
    design.notes += (
        f"{name} is in the baseline, but is not entered." for name in design.baseline.missing
    )
    return design


def _read_addition(
    entrants: Entrants, options: EvaluateOptions, pool: ModelPool, earlier: Experiment | None
) -> Experiment:
    if not (earlier and earlier.kind in SUITE_FORMATS and (entrants or options.get("bots"))):
        raise InputError(
            f"{option('add')} needs an entrant, and an evaluation's folder as {option('out')}"
        )
    for name in (key for key in _FIXED_BY_THE_FOLDER if options.get(key) not in (None, {})):
        raise InputError(f"{option('add')} keeps the folder's {name}; leave that out")
    if options.get("game") and find_game(options["game"]).name != earlier.game:
        raise InputError(f"{option('add')} keeps the folder's game, which is {earlier.game}")
    options = options | {"game": recorded_game(earlier.game, earlier.game_source)}
    suite = Suite(game=earlier.game, settings=earlier.settings)
    if not (ranked := finished_entrants(out := out_of(options) or Path())):
        raise InputError(f"{option('add')}: that evaluation is not finished; resume it first")
    factors = [getattr(each.player, "factors", {}) for each in earlier.entrants]
    levels = {key: {each.get(key) for each in factors} - {None} for one in factors for key in one}
    plan = _sweep(entrants, suite, options, pool, {key for key in levels if len(levels[key]) > 1})
    design = Planner(plan, None, earlier).addition(earlier, ranked)
    if {each.key for each in design.entrants} - {each.key for each in earlier.entrants}:
        # A cap that is given for a newcomer counts only its calls. One that the folder has stays.
        calls = options.get("max_calls") is not None or earlier.limits.max_calls is None
        cost = options.get("max_cost") is not None or earlier.limits.max_cost is None
        design.uncounted = uncounted(earlier, spent_in(out), calls=calls, cost=cost)
    return design


def _sweep(
    entrants: Entrants,
    suite: Suite,
    options: EvaluateOptions,
    pool: ModelPool,
    named: Collection[str] = (),
) -> Plan:
    """The plan with its grid. A model that is given alone is no part of that, unless `named`."""
    given: Any = suite.model if options.get("model") is None else options["model"]
    models = list(given) if isinstance(given, list | tuple) else [given]
    if not isinstance(vary := options.get("vary") or {}, Mapping):
        raise InputError("vary should be a dict of lists, such as {'temperature': [0, 1]}")
    is_factor = len(models) > 1 or MODEL in named
    grid = Grid(models if is_factor else (), {**suite.vary, **vary}, named)
    one_model: MatchOptions = {"model": models[0] if models and not is_factor else None}
    return replace(read_plan(entrants, within(suite, options) | one_model, pool), grid=grid)


def read_comparison(a: Spec, b: Spec, options: CompareOptions, pool: ModelPool) -> Experiment:
    """The design of a comparison. Without a seed, it keeps the one that `out` already has."""
    name, earlier = options.get("suite"), stored_experiment(out_of(options))
    suite = load_suite(fspath(name), options.get("game")) if name else None
    plan = read_plan(None, within(suite, options) if suite else options, pool)
    plan = replace(plan, seed=earlier.seed) if earlier and plan.seed is None else plan
    test = {key: options.get(key) for key in ("margin", "fail_if_worse", "max_pairs", "require")}
    planner = Planner(plan, as_list(options.get("against")), earlier)
    return planner.comparison(a, b, suite, _path(options.get("rules_b")), **test)


def within(suite: Suite, options: MatchOptions) -> MatchOptions:
    """The options, with the suite's game and any of its settings that they leave out."""
    settings = {**suite.settings, **options.get("settings", {})}
    own: MatchOptions = {"game": options.get("game") or suite.game, "settings": settings}
    return options | own


def _path(location: Location | None) -> Path | None:
    return Path(location) if location else None
