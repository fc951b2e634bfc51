"""Makes the conditions and the set-up of a new match."""

import secrets
from collections.abc import Set
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from numbers import Integral
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import check_player_count
from robotwars_agents.match.lines import MAX_REASK, Conditions, Setup
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import Entrant

MAX_SEED = 2**63 - 1


def new_conditions(
    game: AnyGame, pool: ModelPool, seed: int | None, reask: int | None
) -> Conditions:
    """What a record will say of these options. A seed is drawn if none was given."""
    return Conditions(
        release=release(),
        game=game.name,
        game_source=game.source.fingerprint if game.source else None,
        game_version=game.version,
        settings=settings_as_json(game),
        seed=chosen_seed(seed),
        reask=checked_reask(reask),
        limits=pool.limits,
        models_file=pool.models_file.alias,
    )


def settings_as_json(game: AnyGame) -> dict[str, Any]:
    """A game's settings as a record stores them."""
    stored: dict[str, Any] = game.settings.model_dump(mode="json")
    for key, value in stored.items():
        # A set is sorted, since its order differs between processes and would change a match's key.
        if isinstance(getattr(game.settings, key, None), Set):
            stored[key] = sorted(value, key=repr)
    return stored


def checked_reask(reask: int | None) -> int | None:
    """Raises InputError for a number of retries that is out of range."""
    if reask is None:
        return None
    if not (isinstance(reask, int) and 0 <= reask <= MAX_REASK):
        raise InputError(f"{option('reask')} should be from 0 to {MAX_REASK}, not {reask!r}")
    return reask


def chosen_seed(seed: object) -> int:
    """The given seed, or a new one for None. Raises InputError if it is not a valid seed."""
    if seed is None:
        return secrets.randbelow(1_000_000_000)
    if not (isinstance(seed, Integral) and abs(int(seed)) <= MAX_SEED):  # NumPy's are Integral.
        raise InputError(f"{option('seed')} should be a whole number up to {MAX_SEED}")
    return int(seed)


def new_setup(conditions: Conditions, game: AnyGame, players: list[Entrant], seed: int) -> Setup:
    """The set-up of a new match, with an id of its own and today's grammar and prompts."""
    check_player_count(game, len(players))
    kept = Conditions.model_fields.keys() - {"grammar_version", "prompt_version"}
    shared: dict[str, Any] = {name: getattr(conditions, name) for name in kept}
    shared.update(release=release(), seed=seed)
    return Setup(
        **shared,
        id=secrets.token_hex(16),
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        players=players,
        start=game.start([player.id for player in players], seed),
    )


@cache
def release() -> str:
    """The installed version of this package."""
    return version("robotwars-agents")
