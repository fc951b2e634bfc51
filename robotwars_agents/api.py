"""The commands as Python functions. Bad input raises InputError, before any model is called."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from anyio.from_thread import start_blocking_portal

from robotwars_agents.errors import InputError, Warn, log
from robotwars_agents.evaluation.design import MARGIN, MAX_PAIRS, Design
from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.evaluation.suite import Suite, load_suite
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
from robotwars_agents.pilots.specs import Location, Spec, Specs, listed, with_bots
from robotwars_agents.tracing.spans import host_tracing
from robotwars_agents.views.person import Person, has_person

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool
    from langgraph.types import Checkpointer

    from robotwars_agents.embedding.graph import MatchGraph
    from robotwars_agents.evaluation.comparison import Comparison
    from robotwars_agents.evaluation.leaderboard import Evaluation
    from robotwars_agents.evaluation.report import Report

T = TypeVar("T")


def play(entrants: "Specs | None" = None, *, out: Location | None = None, **options: Any) -> Result:
    """Play one match. Takes what `aplay` does."""
    return _wait_for(partial(_play, entrants, _path(out), options))


async def aplay(
    entrants: "Specs | None" = None, *, out: Location | None = None, **options: Any
) -> Result:
    """Play one match, or carry it on if `out` already holds it.

    `options` are the flags of `rwars-agents run`, such as `model`, `seed` and `max_cost`, and the
    game's settings, such as `max_turns`.
    """
    return await _play(entrants, _path(out), options, True)


def evaluate(
    entrants: "Specs | None" = None,
    *,
    suite: Location | None = None,
    matches: int | None = None,
    against: "Specs | None" = None,
    fail_under: float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: Location | None = None,
    **options: Any,
) -> "Evaluation":
    """Score entrants, as `rwars-agents eval` does, reusing any matches in `out`."""
    planner, chosen = _with_suite(entrants, suite, against, options)
    design = planner.evaluation(chosen, matches, fail_under)
    return cast(
        "Evaluation",
        _wait_for(partial(_run, planner, _path(out), design, workers=workers, cluster=cluster)),
    )


def compare(
    a: "Spec",
    b: "Spec",
    *,
    against: "Specs | None" = None,
    rules_b: Location | None = None,
    margin: float = MARGIN,
    max_pairs: int = MAX_PAIRS,
    fail_if_worse: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: Location | None = None,
    **options: Any,
) -> "Comparison":
    """Say which is better, as `rwars-agents ab` does, reusing any pairs in `out`."""
    warn = cache(log.warning)
    planner = Planner(*_plan(None, options, warn), listed(against), warn)
    design = planner.comparison(a, b, _path(rules_b), _path(out), max_pairs, margin, fail_if_worse)
    return cast(
        "Comparison",
        _wait_for(partial(_run, planner, _path(out), design, workers=workers, cluster=cluster)),
    )


def match_graph(
    entrants: "Specs | None" = None, *, checkpointer: "Checkpointer" = None, **options: Any
) -> "MatchGraph":
    """A compiled LangGraph graph that takes `{"seed": 7}` and gives `{"result": {...}}`.

    `options` are those of `play`. It writes no record: a checkpointer, its own or its parent's,
    is what lets it resume.
    """
    from robotwars_agents.embedding.graph import MatchBuilder
    from robotwars_agents.embedding.sitting import Terms

    if "out" in options:
        raise InputError("match_graph writes no record; give it a checkpointer, or use play")
    warn = cache(log.warning)
    plan, limits = _plan(entrants, options, warn)
    return MatchBuilder(Terms(plan, plan.set_up(limits, warn), warn)).compile(checkpointer)


def match_tool(
    *,
    suite: Location | None = None,
    matches: int | None = None,
    against: "Specs | None" = None,
    **options: Any,
) -> "BaseTool":
    """A LangChain tool that evaluates a personality given as text. Takes what `evaluate` does.

    The agent chooses its opponents from `against`, or else from the suite's.
    """
    from robotwars_agents.embedding.tool import trial_tool

    planner, chosen = _with_suite(None, suite, against, options)
    return trial_tool(planner, chosen, matches, partial(_run, planner, None))


def parallel_env(players: int = 2, *, render_mode: None = None, **settings: Any) -> Any:
    """The default game as a PettingZoo `ParallelEnv`. Needs the `pettingzoo` extra."""
    from robotwars_agents.games import environment

    if render_mode is not None:
        raise InputError("render_mode should be None, since the environment draws nothing")
    return environment(players, settings)


def _plan(entrants: "Specs | None", options: dict[str, Any], warn: Warn) -> tuple[Plan, Limits]:
    """Whatever is left of `options` after the flags is taken for the game's settings."""
    take = options.pop
    limits = Limits().but({name: take(name) for name in Limits.model_fields if name in options})
    models, rules = ModelsFile(_path(take("models", None)), warn), _path(take("rules", None))
    model, seed, reask = take("model", None), take("seed", None), take("reask", 0)
    specs = with_bots(listed(entrants), listed(take("bots", None)) or ())  # type: ignore[arg-type]
    game = load_game(take("game", None), options)
    return Plan(game, models, specs, model, rules, seed, reask, timeout=limits.timeout), limits


def _with_suite(
    entrants: "Specs | None",
    suite: Location | None,
    against: "Specs | None",
    options: dict[str, Any],
) -> tuple[Planner, Suite]:
    chosen = load_suite(fspath(suite) if suite else None, options.get("game"))
    warn = cache(log.warning)
    plan, limits = _plan(entrants, {**chosen.settings, **options, "game": chosen.game}, warn)
    return Planner(plan, limits, listed(against), warn), chosen


async def _play(
    entrants: "Specs | None", folder: Path | None, options: dict[str, Any], awaited: bool
) -> Result:
    warn = cache(log.warning)

    @contextmanager
    def opening(arena: Arena) -> Iterator[Callable[[], Awaitable[Result]]]:
        record = open_record(folder)
        earlier = Replay(record).setup if folder and FileRecord(folder).exists() else None
        if earlier and options.get("seed") is None:
            options["seed"] = earlier.seed
        plan, limits = _plan(entrants, options, warn)
        setup = plan.set_up(limits, warn)
        different = InputError(f"{folder}: holds a different match; choose another `out`")
        if not earlier:
            arena.admit(setup.players, limits, plan.listed)
        elif _identity(earlier, objects=False) != _identity(setup, objects=False):
            raise different
        with (
            Match.reopen(record, arena, setup.players)
            if earlier
            else Match.begin(setup, record, arena)
        ) as match:
            # An object that stopped the match may have been mended since.
            if earlier and match.outcome and _identity(earlier) != _identity(setup):
                raise different
            if earlier:
                match.readmit(limits.model_dump(), _path(plan.listed.location))
            arena.load(progress=False)
            seated = has_person(setup.players)
            watcher = Person(plan.game, setup.players, sys.stdout) if seated else Watcher()
            yield lambda: match.play(host_tracing, watcher)

    return await _in_arena(opening, Arena(warn, awaited=awaited))


async def _run(
    planner: Planner,
    out: Path | None,
    design: Design,
    awaited: bool,
    *,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Report":
    @contextmanager
    def opening(arena: Arena) -> Iterator[Callable[[], Awaitable["Report"]]]:
        from robotwars_agents.evaluation.crews import hire
        from robotwars_agents.evaluation.runner import Runner

        crew = hire(arena, workers, cluster, traced=False)
        with Runner.open(design, out, arena, crew, lambda: planner.plan.listed) as runner:
            crew.load(progress=False)
            yield lambda: runner.play(host_tracing, lambda: None)

    return await _in_arena(opening, Arena(planner.warn, awaited=awaited))


async def _in_arena(
    opening: Callable[[Arena], AbstractContextManager[Callable[[], Awaitable[T]]]], arena: Arena
) -> T:
    with arena, ExitStack() as held:
        # Reading records and loading models would block the host's event loop.
        play = await asyncio.to_thread(lambda: held.enter_context(opening(arena)))
        return await play()


def _wait_for(work: Callable[[bool], Awaitable[T]]) -> T:
    """On a loop in a thread of its own, since this thread may have one, as a notebook's does."""
    with start_blocking_portal() as portal:
        return portal.call(work, False)


def _path(path: Location | None) -> Path | None:
    return Path(path) if path else None


def _identity(setup: Setup, *, objects: bool = True) -> object:
    cosmetic, of_object = {"source", "description"}, {"model", "served", "fingerprint"}
    players = [
        player.model_dump(
            exclude=cosmetic | of_object if player.is_object and not objects else cosmetic
        )
        for player in setup.players
    ]
    return setup.game, setup.settings, setup.seed, setup.reask, players
