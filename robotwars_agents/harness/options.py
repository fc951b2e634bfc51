"""The options of every kind of run. Keywords and flags both arrive here, under the same names."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from robotwars_agents.errors import InputError, Warn, nearest
from robotwars_agents.games import GameSettings, load_game
from robotwars_agents.match.plan import Plan
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.specs import Entrants, Location, Model, as_list, with_bots


class MatchOptions(GameSettings, total=False):
    """The keywords that every function takes. docs/api.md describes them."""

    game: str | None
    settings: Mapping[str, object]
    seed: int | None
    model: "Model | None"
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


class EvaluateOptions(ToolOptions, _BackendOptions, total=False):
    """The keywords of `evaluate`."""

    fail_under: float | None


class CompareOptions(_BackendOptions, total=False):
    """The keywords of `compare`."""

    against: Entrants
    rules_b: Location | None
    margin: float
    max_pairs: int
    fail_if_worse: bool


def check_keywords(options: Mapping[str, Any], shape: type) -> None:
    """Raises InputError for a keyword that is not in this set of options."""
    for name in options.keys() - shape.__annotations__.keys():
        known = nearest(name, shape.__annotations__)
        raise InputError(f"there is no keyword and no setting {name!r}; did you mean {known!r}?")


def as_path(location: Location | None) -> Path | None:
    """A path option as a Path. An empty one counts as not given."""
    return Path(location) if location else None


def read_plan(
    entrants: Entrants, options: MatchOptions, models_file: ModelsFile, limits: Limits, warn: Warn
) -> Plan:
    """Checks the options that say what is played."""
    settings = {key: value for key, value in options.items() if key in GameSettings.__annotations__}
    return Plan(
        game=load_game(options.get("game"), {**options.get("settings", {}), **settings}),
        models_file=models_file,
        limits=limits,
        warn=warn,
        entrants=with_bots(as_list(entrants), as_list(options.get("bots")) or ()),  # type: ignore[arg-type]
        model=options.get("model"),
        rules=as_path(options.get("rules")),
        seed=options.get("seed"),
        reask=options.get("reask", 0),
    )
