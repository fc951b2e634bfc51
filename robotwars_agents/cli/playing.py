"""`run` and `resume`: a match played in front of the user."""

import asyncio
import gc
import secrets
import shlex
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from opentelemetry.trace import Tracer
from rich.console import Console
from rich.live import Live

from robotwars_agents.cli.output import INTERRUPTED, STOPPED, say, warn
from robotwars_agents.cli.results import show_result
from robotwars_agents.errors import Stop
from robotwars_agents.match.match import Match
from robotwars_agents.match.result import Result
from robotwars_agents.match.setup import Plan
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.embedded.weights import DEMONSTRATIONS
from robotwars_agents.models.limits import Limits, OverBudget
from robotwars_agents.views.live import LiveBoard
from robotwars_agents.views.transcript import Transcript

_GRACE_SECONDS = 5


class Interrupted(Stop):
    def __init__(self) -> None:
        super().__init__("interrupted")


def run(plan: Plan, limits: Mapping[str, object], out: Path | None, as_json: bool) -> int:
    setup = plan.set_up(Limits().but(limits), warn)
    out = out or Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    plan.listed.vouch()
    with Match.begin(setup, plan.listed, out, warn) as match:
        return _play(match, out, as_json)


def resume(folder: Path, limits: Mapping[str, object], models: Path | None, as_json: bool) -> int:
    with Match.reopen(folder, limits, models, warn) as match:
        match.listed.vouch()
        return _play(match, folder, as_json)


def _play(match: Match, out: Path, as_json: bool) -> int:
    from robotwars_agents.tracing.export import exporting_tracer

    if match.game.outcome(match.position):
        result = match.conclude()
    else:
        _introduce(match, out)
        try:
            match.load(progress=True)
        except KeyboardInterrupt:
            match.halt.stop(Interrupted())
        gc.freeze()  # Sweeping all that LiteLLM imported would stall the calls in flight.
        with exporting_tracer(out, match.setup.id, warn) as tracer, _view(match, as_json) as view:
            result = asyncio.run(_until_interrupted(match, tracer, view))
    show_result(result, match.game.outcome(match.position), as_json)
    if result.status == "finished":
        return 0
    stop = match.halt.reason
    higher_cap = f" {stop.higher_cap}" if isinstance(stop, OverBudget) else ""
    say(f"stopped: {stop}")
    say(f"Carry on with: rwars-agents resume {shlex.quote(str(out))}{higher_cap}")
    return INTERRUPTED if isinstance(stop, Interrupted) else STOPPED


def _introduce(match: Match, out: Path) -> None:
    players = match.setup.players
    models = list(dict.fromkeys(player.model for player in players if player.kind == "warrior"))
    on_models = f" on {', '.join(models)}" if models else ""
    say(f"{len(players)} players{on_models}, seed {match.setup.seed}, recorded in {out}")
    if small := [model for model in models if model in DEMONSTRATIONS]:
        say(f"{small[0]} is a demonstration; choose a stronger one with --model PROVIDER/MODEL")


@contextmanager
def _view(match: Match, as_json: bool) -> Iterator[Watcher]:
    stream = sys.stderr if as_json else sys.stdout
    console = Console(file=stream)
    if not stream.isatty() or console.is_dumb_terminal:
        yield Transcript(match.game, stream)
        return
    board = LiveBoard(match.game, [player.id for player in match.setup.players], match.position)
    with Live(board, console=console, refresh_per_second=5):
        yield board
        board.asking([])


async def _until_interrupted(match: Match, tracer: Tracer, watcher: Watcher) -> Result:
    from langsmith import tracing_context

    loop, halt = asyncio.get_running_loop(), match.halt

    def interrupt() -> None:
        if halt.reason:
            halt.abandon()
            return
        halt.stop(Interrupted())
        loop.call_later(_GRACE_SECONDS, halt.abandon)
        if halt.calls_in_flight:
            say(f"Waiting up to {_GRACE_SECONDS} s for replies under way; Ctrl-C again gives up.")

    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(s, lambda *_: loop.call_soon_threadsafe(interrupt)) for s in signals]
    try:
        # Left on by a variable meant for another program, LangSmith would be sent the match.
        with tracing_context(enabled=False):
            return await match.play(tracer, watcher)
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
