"""The MCP server's output folder: its runs' ids, and the one budget that they share."""

import asyncio
import os
import re
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from robotwars_agents.errors import Warn
from robotwars_agents.experiment.planning.options import read_pool
from robotwars_agents.files.lock import is_locked
from robotwars_agents.integrations.trials import TrialPlanner
from robotwars_agents.match.record import RUN_FILES, unwritable
from robotwars_agents.match.spending import run_id, spent_in, stored_caps
from robotwars_agents.models.costs.limiter import Limiter
from robotwars_agents.models.limits import CAPS, DEFAULT_CAP
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.prompted import models_of
from robotwars_agents.players.roster import prepare_all

_DEFAULT_MAX_COST = 5.0  # dollars
_DEFAULT_MAX_CALLS = 5000
_SECONDS_BETWEEN_COUNTS = 0.25
_RUN_ID = re.compile("(match|trial|comparison)-[0-9]+")


def caps_for(options: Any, warn: Warn) -> dict[str, Any]:
    """The caps that were given, else those that the folder's runs last had, else the default."""
    stored = _latest_caps(Path(options["out"]))
    caps = {name: options.get(name, stored.get(name)) for name in CAPS}
    if any(cap is not None for cap in caps.values()):
        if caps["max_cost"] is None and stored.get("default_cap", DEFAULT_CAP) is None:
            caps["max_cost"] = inf  # The user removed it.
        return caps
    return _default_caps(options, warn)


def _latest_caps(out: Path) -> dict[str, Any]:
    """The caps of the folder's latest run that has any."""
    runs = sorted(_runs_in(out), key=lambda run: run.stat().st_mtime)
    for run in reversed(runs):
        if caps := stored_caps(run):
            return caps
    return {}


def _default_caps(options: Any, warn: Warn) -> dict[str, Any]:
    """A cap on calls, and one on cost too if every model has a price."""
    pool = read_pool(options, warn)
    players = TrialPlanner(options, pool).sample.players
    prepare_all(players, pool)
    endpoints = [pool.endpoints.get(model) for model in models_of(players)]
    is_priced = all(each and all(route.priced for route in each.routes) for each in endpoints)
    return {"max_cost": _DEFAULT_MAX_COST if is_priced else None, "max_calls": _DEFAULT_MAX_CALLS}


class ServerFolder:
    """The folder of a server's runs. Other servers may have used it before, or be using it now."""

    def __init__(self, path: Path, limiter: Limiter) -> None:
        self.path = path
        self._limiter = limiter
        self.ids: list[str] = []  # of this server's runs
        self._ended: set[Path] = set()  # other servers' runs that will spend no more

    async def new_id(self, kind: str) -> str:
        """Gives the id of a new run, and makes a folder of that name."""
        await self._count_others()
        number = 1
        while True:
            name = f"{kind}-{number}"
            if name not in self.ids and _make_if_new(self.path / name):
                self.ids.append(name)
                return name
            number += 1

    async def follow_others(self) -> None:
        """Keeps counting what other servers spend, until it is cancelled."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_COUNTS)
            await self._count_others()

    async def _count_others(self) -> None:
        for run in _runs_in(self.path):
            if run.name not in self.ids and run not in self._ended:
                has_begun = any((run / name).exists() for name in RUN_FILES)
                if has_begun and not is_locked(run):
                    self._ended.add(run)
                spent = await in_own_thread(partial(spent_in, run))
                self._limiter.count_recorded(run_id(run), spent)


def _runs_in(out: Path) -> list[Path]:
    """The runs of this server and of any other that has had the same folder."""
    return [path for path in out.glob("*-*") if _RUN_ID.fullmatch(path.name)]


def _make_if_new(folder: Path) -> bool:
    """Makes a folder if it is new. Of two processes that try at once, only one succeeds."""
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        if os.path.lexists(folder):
            return False
        raise unwritable(folder, error) from None
    return True
