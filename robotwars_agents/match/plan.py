"""Checks what a user asked for and turns it into a match's set-up."""

import secrets
from collections.abc import Set
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from robotwars_agents.errors import USES_FLAGS, InputError, option
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import check_player_count
from robotwars_agents.match.lines import FORMAT, MAX_REASK, Conditions, Setup
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import Grid
from robotwars_agents.players.objects import is_runnable
from robotwars_agents.players.prompts import Edition, rules_text
from robotwars_agents.players.roster import EntrantLoader, FolderModels, shipped_roster
from robotwars_agents.players.specs import Model, Specs

MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Plan:
    """The checked options that every kind of run has, before its entrants are read."""

    game: AnyGame
    pool: ModelPool
    entrants: "Specs | None" = None  # None stands for the shipped roster.
    model: "Model | None" = None
    rules: Path | None = None
    seed: int | None = None
    reask: int = 0
    edition: Edition | None = None  # of every warrior's prompts; by default, each model's own
    with_params: bool = True  # It is off in a folder that began before any were passed on.
    with_guard: bool = True  # It is off for puzzles, whose wrong answers must be open.
    grid: Grid = field(default_factory=Grid)
    folder_models: FolderModels | None = None  # for an entrant that is added to an evaluation

    def __post_init__(self) -> None:
        seed, reask, model = self.seed, self.reask, self.model
        if not (isinstance(reask, int) and 0 <= reask <= MAX_REASK):
            raise InputError(f"{option('reask')} should be from 0 to {MAX_REASK}, not {reask!r}")
        check_seed(seed)
        if not (isinstance(model, str | None) or is_runnable(model)):
            raise InputError(f"model should be PROVIDER/MODEL or a runnable, not {model!r:.60}")
        if isinstance(model, str) and not model.strip():
            raise InputError(f"{option('model')} is empty; give PROVIDER/MODEL, or leave it out")

    def continuing(self, earlier: Conditions, players: list[Entrant]) -> "Plan":
        """The plan for a run that these players have begun, whose prompts must stay the same."""
        is_format_1 = any(player.kind == "warrior" and player.params is None for player in players)
        game = copy(self.game)
        game.prompt_version = earlier.prompt_version
        return replace(self, game=game, with_params=not is_format_1)

    def rules_texts(self) -> dict[Edition, str]:
        """The rules in each edition. A file of the user's is both."""
        return {each: rules_text(self.game, self.rules, each) for each in get_args(Edition)}

    def players(self) -> list[Entrant]:
        """Reads the entrants. Raises one InputError with every problem in them."""
        players, problems = self.read_entrants(skip=True)
        if problems:
            raise InputError(*problems)
        return players

    def read_entrants(self, *, skip: bool) -> tuple[list[Entrant], list[str]]:
        specs = [shipped_roster(type(self.game))] if self.entrants is None else self.entrants
        how = self.edition, self.with_params, self.with_guard, self.grid, self.folder_models
        loader = EntrantLoader(self.game, self.rules_texts(), self.model, self.pool, *how)
        return loader.load(specs, skip=skip)

    def conditions(self) -> Conditions:
        """What the record will say of this plan. A seed is drawn if none was given."""
        return Conditions(
            release=release(),
            game=self.game.name,
            game_source=self.game.source and self.game.source.fingerprint,
            game_version=self.game.version,
            grammar_version=self.game.grammar_version,
            prompt_version=self.game.prompt_version,
            settings=_as_json(self.game.settings),
            seed=secrets.randbelow(1_000_000_000) if self.seed is None else self.seed,
            reask=self.reask,
            limits=self.pool.limits,
            models_file=self.pool.models_file.alias,
        )

    def for_one_match(self) -> "Plan":
        """The plan with the shipped roster repeated, if the game needs more than its two."""
        if self.entrants is not None or self.game.min_players == 2:
            return self
        files = cycle(sorted(shipped_roster(type(self.game)).glob("*.md")))
        return replace(self, entrants=list(islice(files, self.game.min_players)))

    def set_up(self) -> Setup:
        if len(players := self.for_one_match().players()) < 2:
            raise InputError(
                f"{option('entrants')}: a match needs at least two entrants, not {len(players)}; "
                f"add one, such as {'-w ' * USES_FLAGS.get()}bot:"
                + next(iter(self.game.builtin_bots))
            )
        conditions = self.conditions()
        return new_setup(conditions, self.game, players, conditions.seed)


def _as_json(settings: BaseModel) -> dict[str, Any]:
    """A set is sorted, since its order differs between processes and would change a match's key."""
    return {
        key: sorted(value, key=repr) if isinstance(getattr(settings, key, None), Set) else value
        for key, value in settings.model_dump(mode="json").items()
    }


def check_seed(seed: object) -> None:
    """Raises InputError unless this is a seed or None."""
    if seed is not None and not (isinstance(seed, int) and abs(seed) <= MAX_SEED):
        raise InputError(f"{option('seed')} should be a whole number up to {MAX_SEED}")


def new_setup(conditions: Conditions, game: AnyGame, players: list[Entrant], seed: int) -> Setup:
    """The set-up of a new match, with an id of its own."""
    check_player_count(game, len(players))
    shared: dict[str, Any] = {name: getattr(conditions, name) for name in Conditions.model_fields}
    shared.update(format=FORMAT, release=release(), seed=seed)
    return Setup(
        **shared,
        id=secrets.token_hex(16),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        players=players,
        start=game.start([player.id for player in players], seed),
    )


@cache
def release() -> str:
    """The installed version of this package."""
    return version("robotwars-agents")
