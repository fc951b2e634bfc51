"""Playing a match from Python."""

import asyncio
import logging
from contextlib import ExitStack
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from opentelemetry import trace

from robotwars_agents.errors import InputError
from robotwars_agents.games import DEFAULT_GAME, load_game
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import has_record, read_record
from robotwars_agents.match.result import Result
from robotwars_agents.match.setup import Plan
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.roster import Specs
from robotwars_agents.tracing.spans import SCOPE

File = str | PathLike[str] | None

_log = logging.getLogger("robotwars_agents")
_log.addHandler(logging.NullHandler())


def play(entrants: Specs | None = None, **options: Any) -> Result:
    """Play one match and return its result. Takes what `aplay` does."""
    return asyncio.run(aplay(entrants, **options))


async def aplay(
    entrants: Specs | None = None,
    *,
    game: str = DEFAULT_GAME,
    model: str | None = None,
    models: File = None,
    rules: File = None,
    seed: int | None = None,
    reask: int = 0,
    out: File = None,
    **settings: Any,
) -> Result:
    """Play one match and return its result.

    The options are those of `rwars-agents run`. `settings` takes the game's own, such as
    `max_turns`, and the limits, such as `timeout` and `max_cost`. If `out` already holds this
    match, it is carried on. Raises InputError for bad input, before any model is called.
    """
    if isinstance(entrants, str | PathLike):
        entrants = [entrants]
    warn = cache(_log.warning)
    limits = {name: settings.pop(name) for name in Limits.model_fields if name in settings}
    folder, models_path, rules_path = (Path(p) if p else None for p in (out, models, rules))
    earlier = read_record(folder)[0] if folder and has_record(folder) else None
    if earlier and seed is None:
        seed = earlier.seed
    listed = ModelsFile(models_path, warn)
    plan = Plan(load_game(game, settings), listed, entrants, model, rules_path, seed, reask)
    setup = plan.set_up(Limits().but(limits), warn)
    if folder and earlier:
        if _identity(earlier) != _identity(setup):
            raise InputError(f"{folder}: holds a different match; choose another `out`")
        opening = Match.reopen(folder, setup.limits.model_dump(), models_path, warn)
    else:
        opening = Match.begin(setup, listed, folder, warn)
    with ExitStack() as held:
        match = await asyncio.to_thread(held.enter_context, opening)
        await asyncio.to_thread(match.load, progress=False)
        return await match.play(trace.get_tracer(SCOPE), Watcher())


def _identity(setup: Setup) -> object:
    players = [player.model_dump(exclude={"source", "description"}) for player in setup.players]
    return setup.game, setup.settings, setup.seed, setup.reask, players
