"""The commands as Python functions. Bad input raises InputError, before any model is called."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from robotwars_agents.errors import InputError, Warn
from robotwars_agents.evaluation.design import MARGIN, MAX_PAIRS, Design
from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.evaluation.suite import load_suite
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import FileRecord, open_record
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result
from robotwars_agents.match.setup import Plan
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.roster import Spec, Specs
from robotwars_agents.tracing.spans import host_tracing

if TYPE_CHECKING:
    from robotwars_agents.evaluation.comparison import Comparison
    from robotwars_agents.evaluation.leaderboard import Evaluation
    from robotwars_agents.evaluation.report import Report

T = TypeVar("T")

_log = logging.getLogger("robotwars_agents")
_log.addHandler(logging.NullHandler())


def play(entrants: Specs | None = None, *, out: Spec | None = None, **options: Any) -> Result:
    """Play one match. Takes what `aplay` does."""
    return _wait_for(aplay(entrants, out=out, **options))


async def aplay(
    entrants: Specs | None = None, *, out: Spec | None = None, **options: Any
) -> Result:
    """Play one match, or carry it on if `out` already holds it.

    `options` are the flags of `rwars-agents run`, such as `model`, `seed` and `max_cost`, and the
    game's settings, such as `max_turns`.
    """
    folder, warn = _path(out), cache(_log.warning)
    earlier = Replay(FileRecord(folder)).setup if folder and FileRecord(folder).exists() else None
    if earlier and options.get("seed") is None:
        options["seed"] = earlier.seed
    plan, limits = _plan(entrants, options, warn)
    setup, record = plan.set_up(limits, warn), open_record(folder)
    if earlier and _identity(earlier) != _identity(setup):
        raise InputError(f"{folder}: holds a different match; choose another `out`")

    @contextmanager
    def opening(arena: Arena) -> Iterator[Callable[[], Awaitable[Result]]]:
        if not earlier:
            arena.admit(setup.players, limits, plan.listed)
        with Match.reopen(record, arena) if earlier else Match.begin(setup, record, arena) as match:
            if earlier:
                match.readmit(limits.model_dump(), _path(plan.listed.location))
            yield lambda: match.play(host_tracing, Watcher())

    return await _in_arena(opening, warn)


def evaluate(
    entrants: Specs | None = None,
    *,
    suite: Spec | None = None,
    matches: int | None = None,
    against: Sequence[Spec] | None = None,
    fail_under: float | None = None,
    out: Spec | None = None,
    **options: Any,
) -> "Evaluation":
    """Score entrants, as `rwars-agents eval` does, reusing any matches in `out`."""
    chosen, warn = load_suite(fspath(suite) if suite else None), cache(_log.warning)
    plan, limits = _plan(entrants, {"game": chosen.game, **chosen.settings, **options}, warn)
    design = Planner(plan, limits, _listed(against), warn).evaluation(chosen, matches, fail_under)
    return cast("Evaluation", _run(design, plan, _path(out), warn))


def compare(
    a: Spec,
    b: Spec,
    *,
    against: Sequence[Spec] | None = None,
    rules_b: Spec | None = None,
    margin: float = MARGIN,
    max_pairs: int = MAX_PAIRS,
    fail_if_worse: bool = False,
    out: Spec | None = None,
    **options: Any,
) -> "Comparison":
    """Say which is better, as `rwars-agents ab` does, reusing any pairs in `out`."""
    warn = cache(_log.warning)
    plan, limits = _plan(None, options, warn)
    design = Planner(plan, limits, _listed(against), warn).comparison(
        a, b, _path(rules_b), _path(out), max_pairs, margin, fail_if_worse
    )
    return cast("Comparison", _run(design, plan, _path(out), warn))


def _plan(entrants: Specs | None, options: dict[str, Any], warn: Warn) -> tuple[Plan, Limits]:
    """Whatever is left of `options` after the flags is taken for the game's settings."""
    take = options.pop
    limits = Limits().but({name: take(name) for name in Limits.model_fields if name in options})
    listed, rules = ModelsFile(_path(take("models", None)), warn), _path(take("rules", None))
    model, seed, reask = take("model", None), take("seed", None), take("reask", 0)
    game = load_game(take("game", None), options)
    return Plan(game, listed, _listed(entrants), model, rules, seed, reask), limits


def _run(design: Design, plan: Plan, out: Path | None, warn: Warn) -> "Report":
    from robotwars_agents.evaluation.runner import Runner

    @contextmanager
    def opening(arena: Arena) -> Iterator[Callable[[], Awaitable["Report"]]]:
        with Runner.open(design, out, arena, lambda: plan.listed) as runner:
            yield lambda: runner.play(host_tracing, lambda: None)

    return _wait_for(_in_arena(opening, warn))


async def _in_arena(
    opening: Callable[[Arena], AbstractContextManager[Callable[[], Awaitable[T]]]], warn: Warn
) -> T:
    with Arena(warn) as arena, ExitStack() as held:
        # Reading records and loading models would block the host's event loop.
        play = await asyncio.to_thread(lambda: held.enter_context(opening(arena)))
        await asyncio.to_thread(arena.load, progress=False)
        try:
            return await play()
        finally:
            await arena.disconnect()


def _wait_for(work: Coroutine[None, None, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # As in a notebook. Loops cannot nest, so this one gets a thread of its own.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, asyncio.run, work).result()
    return asyncio.run(work)


def _path(path: Spec | None) -> Path | None:
    return Path(path) if path else None


def _listed(specs: Any) -> Any:
    return [specs] if isinstance(specs, str | PathLike) else specs


def _identity(setup: Setup) -> object:
    players = [player.model_dump(exclude={"source", "description"}) for player in setup.players]
    return setup.game, setup.settings, setup.seed, setup.reask, players
