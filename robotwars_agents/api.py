"""The commands as Python functions. Bad input raises InputError, before any model is called."""

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, overload

from anyio.from_thread import start_blocking_portal

from robotwars_agents.errors import InputError
from robotwars_agents.evaluation.comparison import Comparison
from robotwars_agents.evaluation.estimate import Estimate
from robotwars_agents.evaluation.leaderboard import Evaluation
from robotwars_agents.games import GameSettings, environment
from robotwars_agents.harness.harness import Caller, Harness
from robotwars_agents.harness.options import (
    CompareOptions,
    EvaluateOptions,
    MatchOptions,
    PlayOptions,
    ToolOptions,
    check_keywords,
)
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.result import Result
from robotwars_agents.pilots.specs import Entrants, Spec
from robotwars_agents.views.terminal_player import TerminalPlayer

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool
    from langgraph.types import Checkpointer

    from robotwars_agents.embedding.graph import MatchGraph

T = TypeVar("T")
_No = Literal[False]
_Yes = Literal[True]


def play(entrants: Entrants = None, **options: Unpack[PlayOptions]) -> Result:
    """Play one match, as `rwars-agents run` does, or carry it on if `out` already holds it."""
    return _blocking(_play, entrants, options)


async def aplay(entrants: Entrants = None, **options: Unpack[PlayOptions]) -> Result:
    """`play`, on your event loop."""
    return await _play("awaiting", entrants, options)


@overload
def evaluate(
    entrants: Entrants = None, *, dry_run: _No = False, **options: Unpack[EvaluateOptions]
) -> Evaluation: ...
@overload
def evaluate(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[EvaluateOptions]
) -> Estimate: ...
def evaluate(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[EvaluateOptions]
) -> Any:
    """Score entrants, as `rwars-agents eval` does. `dry_run` gives the most that it could cost."""
    return _blocking(_evaluate, entrants, options, dry_run)


@overload
async def aevaluate(
    entrants: Entrants = None, *, dry_run: _No = False, **options: Unpack[EvaluateOptions]
) -> Evaluation: ...
@overload
async def aevaluate(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[EvaluateOptions]
) -> Estimate: ...
async def aevaluate(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[EvaluateOptions]
) -> Any:
    """`evaluate`, on your event loop."""
    return await _evaluate("awaiting", entrants, options, dry_run)


@overload
def compare(
    a: Spec, b: Spec, *, dry_run: _No = False, **options: Unpack[CompareOptions]
) -> Comparison: ...
@overload
def compare(a: Spec, b: Spec, *, dry_run: _Yes, **options: Unpack[CompareOptions]) -> Estimate: ...
def compare(a: Spec, b: Spec, *, dry_run: bool = False, **options: Unpack[CompareOptions]) -> Any:
    """Say which is better, as `rwars-agents ab` does. `dry_run` gives the most it could cost."""
    return _blocking(_compare, a, b, options, dry_run)


@overload
async def acompare(
    a: Spec, b: Spec, *, dry_run: _No = False, **options: Unpack[CompareOptions]
) -> Comparison: ...
@overload
async def acompare(
    a: Spec, b: Spec, *, dry_run: _Yes, **options: Unpack[CompareOptions]
) -> Estimate: ...
async def acompare(
    a: Spec, b: Spec, *, dry_run: bool = False, **options: Unpack[CompareOptions]
) -> Any:
    """`compare`, on your event loop."""
    return await _compare("awaiting", a, b, options, dry_run)


def match_graph(
    entrants: Entrants = None,
    *,
    checkpointer: "Checkpointer" = None,
    **options: Unpack[MatchOptions],
) -> "MatchGraph":
    """A compiled LangGraph graph that takes `{"seed": 7}` and gives `{"result": {...}}`.

    It writes no record: a checkpointer, its own or its parent's, is what lets it resume.
    """
    from robotwars_agents.embedding.graph import MatchBuilder
    from robotwars_agents.embedding.hosted_run import HostedConfig

    if "out" in options:
        raise InputError("match_graph writes no record; give it a checkpointer, or use play")
    check_keywords(options, MatchOptions)
    return MatchBuilder(HostedConfig(entrants, options)).compile(checkpointer)


def match_tool(**options: Unpack[ToolOptions]) -> "BaseTool":
    """A LangChain tool that evaluates a personality given as text.

    The agent chooses its opponents from `against`, or else from the suite's.
    """
    from robotwars_agents.embedding.tool import trial_tool

    check_keywords(options, ToolOptions)
    return trial_tool(options)


def parallel_env(
    players: int = 2, *, render_mode: None = None, **settings: Unpack[GameSettings]
) -> Any:
    """The default game as a PettingZoo `ParallelEnv`. Needs the `pettingzoo` extra."""
    if render_mode is not None:
        raise InputError("render_mode should be None, since the environment draws nothing")
    return environment(players, settings)


async def _play(caller: Caller, entrants: Entrants, options: PlayOptions) -> Result:
    check_keywords(options, PlayOptions)
    person = TerminalPlayer(sys.stdout)  # It stays silent unless a `human` is entered.
    async with Harness(options, caller) as harness:
        return await harness.play(entrants, options, RunControl(person.on_progress, person.ask))


async def _evaluate(
    caller: Caller, entrants: Entrants, options: EvaluateOptions, dry_run: bool
) -> Any:
    check_keywords(options, EvaluateOptions)
    async with Harness(options, caller) as harness:
        return await harness.evaluate(entrants, options, RunControl(), dry_run)


async def _compare(caller: Caller, a: Spec, b: Spec, options: CompareOptions, dry_run: bool) -> Any:
    check_keywords(options, CompareOptions)
    async with Harness(options, caller) as harness:
        return await harness.compare(a, b, options, RunControl(), dry_run)


def _blocking(work: Callable[..., Awaitable[T]], *arguments: object) -> T:
    """Runs on a loop in another thread, since this thread may have one, as a notebook's does."""
    with start_blocking_portal() as portal:
        return portal.call(work, "blocking", *arguments)
