"""Checks what a user asked for and turns it into a match's set-up."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from robotwars_agents.errors import InputError, Warn
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import MAX_REASK, Setup
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.objects import is_runnable
from robotwars_agents.pilots.roster import Recruiter, roster_of
from robotwars_agents.pilots.specs import Model, Specs
from robotwars_agents.prompting.prompts import rules_text

MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Plan:
    game: AnyGame
    listed: ModelsFile
    entrants: "Specs | None" = None  # None is the shipped roster.
    model: "Model | None" = None
    rules: Path | None = None
    seed: int | None = None
    reask: int = 0
    brief: bool = False
    timeout: float = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.reask, int) and 0 <= self.reask <= MAX_REASK):
            raise InputError(f"--reask should be from 0 to {MAX_REASK}, not {self.reask!r}")
        if self.seed is not None and not (
            isinstance(self.seed, int) and abs(self.seed) <= MAX_SEED
        ):
            raise InputError(f"--seed should be a whole number up to {MAX_SEED}")

    def players(self, warn: Warn) -> list[Entrant]:
        players, problems = self.recruit(warn)
        if problems:
            raise InputError(*problems)
        return players

    def recruit(self, warn: Warn, *, skip: bool = True) -> tuple[list[Entrant], list[str]]:
        if not (isinstance(self.model, str | None) or is_runnable(self.model)):
            raise InputError(
                f"model should be PROVIDER/MODEL or a runnable, not {self.model!r:.60}"
            )
        if isinstance(self.model, str) and not self.model.strip():
            raise InputError("--model is empty; give PROVIDER/MODEL, or leave the flag out")
        rules = rules_text(self.game, self.rules)
        specs = [roster_of(self.game.name)] if self.entrants is None else self.entrants
        return Recruiter(
            self.game, rules, self.model, self.listed, warn, self.brief, self.timeout
        ).recruit(specs, skip=skip)

    def chosen_seed(self) -> int:
        return secrets.randbelow(1_000_000_000) if self.seed is None else self.seed

    def set_up(self, limits: Limits, warn: Warn) -> Setup:
        players = self.players(warn)
        if len(players) < 2:
            raise InputError(
                f"--warriors: a match needs at least two entrants, not {len(players)}; "
                f"add one, such as -w bot:{next(iter(self.game.bots))}"
            )
        seed, location = self.chosen_seed(), self.listed.location
        return new_setup(self.game, players, seed, self.reask, limits, location)


def new_setup(
    game: AnyGame,
    players: list[Entrant],
    seed: int,
    reask: int,
    limits: Limits,
    models_file: str | None,
) -> Setup:
    return Setup(
        release=release(),
        id=secrets.token_hex(16),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        game=game.name,
        game_version=game.version,
        settings=game.settings.model_dump(mode="json"),
        seed=seed,
        reask=reask,
        players=players,
        start=game.start([player.id for player in players], seed),
        limits=limits,
        models_file=models_file,
    )


@cache
def release() -> str:
    return version("robotwars-agents")
