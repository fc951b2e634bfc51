"""The commands as Python functions. Bad input raises InputError, before any model is called."""

import logging
import os
import sys
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, TypeVarTuple, Unpack, overload

from anyio.from_thread import start_blocking_portal

from robotwars_agents.errors import InputError, log
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.explanation import Explanation, explain_folder
from robotwars_agents.experiment.harness import Caller, Harness
from robotwars_agents.experiment.planning.options import check_keywords
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.league import League
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.games import environment
from robotwars_agents.games.protocol import MAX_PLAYERS
from robotwars_agents.games.registry import GameSpec, load_game, reading_with
from robotwars_agents.improvement import run as improvement
from robotwars_agents.improvement.result import Improvement
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.result import Result
from robotwars_agents.options import (
    CompareOptions,
    EvaluateOptions,
    GameSettings,
    ImproveOptions,
    MatchOptions,
    PlayOptions,
    ScoringOptions,
    ToolOptions,
)
from robotwars_agents.players.bots.builtin import builtin_bot
from robotwars_agents.players.entrant import Entrants, Location, Spec
from robotwars_agents.report.export.decisions import Form
from robotwars_agents.report.export.selection import Selection
from robotwars_agents.report.export.writing import export_folders
from robotwars_agents.report.terminal.player import TerminalPlayer
from robotwars_agents.report.wording.estimates import budget_in_words

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool
    from langgraph.types import Checkpointer

    from robotwars_agents.integrations.graph import MatchGraph

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_No = Literal[False]
_Yes = Literal[True]
_Suites = list[str] | list[Path] | list[Location] | tuple[Location, ...]


@overload
def play(
    entrants: Entrants = None, *, dry_run: _No = False, **options: Unpack[PlayOptions]
) -> Result: ...
@overload
def play(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[PlayOptions]
) -> Estimate: ...
def play(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[PlayOptions]
) -> Any:
    """Play one match, as `rwars-agents run` does, or carry it on if `out` already holds it."""
    return _blocking(_play, entrants, options, dry_run, "blocking")


@overload
async def aplay(
    entrants: Entrants = None, *, dry_run: _No = False, **options: Unpack[PlayOptions]
) -> Result: ...
@overload
async def aplay(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[PlayOptions]
) -> Estimate: ...
async def aplay(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[PlayOptions]
) -> Any:
    """`play`, on your event loop."""
    return await _play(entrants, options, dry_run, "awaiting")


@overload
def evaluate(
    entrants: Entrants = None,
    *,
    suite: Location | None = None,
    dry_run: _No = False,
    **options: Unpack[ScoringOptions],
) -> Evaluation: ...
@overload
def evaluate(
    entrants: Entrants = None,
    *,
    suite: _Suites,
    dry_run: _No = False,
    **options: Unpack[ScoringOptions],
) -> League: ...
@overload
def evaluate(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[EvaluateOptions]
) -> Estimate: ...
def evaluate(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[EvaluateOptions]
) -> Any:
    """Score entrants, as `rwars-agents eval` does. `dry_run` says what it would cost instead.

    With a list of suites, they share the caps and the folder, and the result is a League.
    """
    return _blocking(_evaluate, entrants, options, dry_run, "blocking")


@overload
async def aevaluate(
    entrants: Entrants = None,
    *,
    suite: Location | None = None,
    dry_run: _No = False,
    **options: Unpack[ScoringOptions],
) -> Evaluation: ...
@overload
async def aevaluate(
    entrants: Entrants = None,
    *,
    suite: _Suites,
    dry_run: _No = False,
    **options: Unpack[ScoringOptions],
) -> League: ...
@overload
async def aevaluate(
    entrants: Entrants = None, *, dry_run: _Yes, **options: Unpack[EvaluateOptions]
) -> Estimate: ...
async def aevaluate(
    entrants: Entrants = None, *, dry_run: bool = False, **options: Unpack[EvaluateOptions]
) -> Any:
    """`evaluate`, on your event loop."""
    return await _evaluate(entrants, options, dry_run, "awaiting")


@overload
def compare(
    a: Spec, b: Spec, *, dry_run: _No = False, **options: Unpack[CompareOptions]
) -> Comparison: ...
@overload
def compare(a: Spec, b: Spec, *, dry_run: _Yes, **options: Unpack[CompareOptions]) -> Estimate: ...
def compare(a: Spec, b: Spec, *, dry_run: bool = False, **options: Unpack[CompareOptions]) -> Any:
    """Say which is better, as `rwars-agents ab` does. `dry_run` says what it would cost."""
    return _blocking(_compare, a, b, options, dry_run, "blocking")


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
    return await _compare(a, b, options, dry_run, "awaiting")


@overload
def improve(
    warrior: Spec, *, dry_run: _No = False, **options: Unpack[ImproveOptions]
) -> Improvement: ...
@overload
def improve(warrior: Spec, *, dry_run: _Yes, **options: Unpack[ImproveOptions]) -> Estimate: ...
def improve(warrior: Spec, *, dry_run: bool = False, **options: Unpack[ImproveOptions]) -> Any:
    """Search for a better personality, as `rwars-agents improve` does."""
    return _blocking(_improve, warrior, options, dry_run, "blocking")


@overload
async def aimprove(
    warrior: Spec, *, dry_run: _No = False, **options: Unpack[ImproveOptions]
) -> Improvement: ...
@overload
async def aimprove(
    warrior: Spec, *, dry_run: _Yes, **options: Unpack[ImproveOptions]
) -> Estimate: ...
async def aimprove(
    warrior: Spec, *, dry_run: bool = False, **options: Unpack[ImproveOptions]
) -> Any:
    """`improve`, on your event loop."""
    return await _improve(warrior, options, dry_run, "awaiting")


def explain(folder: Location, *, game: GameSpec = None) -> Explanation:
    """Say how each entrant lost and what it did wrong, as `rwars-agents explain` does."""
    with reading_with(game):
        return explain_folder(Path(folder))


def export(
    folder: Location | Iterable[Location],
    form: Form,
    to: Location,
    *,
    min_score: float | None = None,
    entrant: str | None = None,
    invalid: bool = False,
    brief: bool = False,
    game: GameSpec = None,
) -> None:
    """Write the decisions or the result to a file, as `rwars-agents export` does."""
    chosen = Selection(min_score, entrant, invalid, brief)
    folders = [folder] if isinstance(folder, str | os.PathLike) else folder
    with reading_with(game):
        export_folders(list(map(Path, folders)), form, Path(to), chosen, log.warning)


def match_graph(
    entrants: Entrants = None,
    *,
    checkpointer: "Checkpointer" = None,
    records: Location | None = None,
    **options: Unpack[MatchOptions],
) -> "MatchGraph":
    """A compiled LangGraph graph that takes `{"seed": 7}` and gives `{"result": {...}}`.

    Its input may also have `personalities`, by id. A checkpointer, its own or its parent's, is what
    lets it resume. With `records`, each match also leaves a record in a new folder there.
    """
    from robotwars_agents.integrations.graph import MatchBuilder
    from robotwars_agents.integrations.hosted_config import HostedConfig

    if "out" in options:
        raise InputError("match_graph writes no record to out; give it records, or a checkpointer")
    check_keywords(options, MatchOptions)
    config = HostedConfig(entrants, options, Path(records) if records else None)
    return MatchBuilder(config).compile(checkpointer)


def match_tool(**options: Unpack[ToolOptions]) -> "BaseTool":
    """A LangChain tool that evaluates a personality given as text.

    The agent chooses its opponents from `against`, or else from the suite's.
    """
    from robotwars_agents.integrations.tool import trial_tool

    check_keywords(options, ToolOptions)
    return trial_tool(options)


def parallel_env(
    players: int | None = None,
    *,
    against: str | Iterable[str] = (),
    render_mode: None = None,
    **settings: Unpack[GameSettings],
) -> Any:
    """The default game as a PettingZoo `ParallelEnv`. Needs the `pettingzoo` extra.

    `players` counts your agents: 2, or 1 if `against` seats bots such as `bot:hunter` beside them.
    """
    if render_mode is not None:
        raise InputError("render_mode should be None, since the environment draws nothing")
    game = load_game(None, settings)
    names = [against] if isinstance(against, str) or callable(against) else list(against)
    if not all(isinstance(name, str) for name in names):
        raise InputError("against takes only the game's own bots, such as 'bot:hunter'")
    bots = [builtin_bot(game, str(name).removeprefix("bot:")) for name in names]
    least = 1 if bots else 2
    most = MAX_PLAYERS - len(bots)
    if players is None:
        players = least
    if not (isinstance(players, int) and least <= players <= most):
        raise InputError(f"players should be from {least} to {most}, not {players!r:.40}")
    return environment(game, players, bots)


async def _play(
    entrants: Entrants, options: PlayOptions, dry_run: bool, caller: Caller
) -> Result | Estimate:
    check_keywords(options, PlayOptions)
    async with Harness(options, caller) as harness:
        return await harness.play(entrants, options, _control(), dry_run)


async def _evaluate(
    entrants: Entrants, options: EvaluateOptions, dry_run: bool, caller: Caller
) -> Summary | League | Estimate:
    check_keywords(options, EvaluateOptions)
    async with Harness(options, caller) as harness:
        return await harness.evaluate(entrants, options, _control(), dry_run)


async def _compare(
    a: Spec, b: Spec, options: CompareOptions, dry_run: bool, caller: Caller
) -> Summary | League | Estimate:
    check_keywords(options, CompareOptions)
    async with Harness(options, caller) as harness:
        return await harness.compare(a, b, options, _control(), dry_run)


async def _improve(
    warrior: Spec, options: ImproveOptions, dry_run: bool, caller: Caller
) -> Improvement | Estimate:
    check_keywords(options, ImproveOptions)
    async with Harness(options, caller) as harness:
        return await improvement.improve(harness, warrior, options, _control(), dry_run)


def _control() -> RunControl:
    """The control for a run from Python, which prints nothing unless a `human` is entered."""
    person = TerminalPlayer(sys.stdout)
    control = RunControl(person.on_progress, person.ask)
    if log.isEnabledFor(logging.INFO):
        control.on_budget = lambda budget: log.info(budget_in_words(budget))
    return control


def _blocking(run: Callable[[*Arguments], Awaitable[T]], *arguments: *Arguments) -> T:
    """Awaits `run` on a loop in another thread, since a notebook's thread already has one."""
    with start_blocking_portal() as portal:
        return portal.call(run, *arguments)
