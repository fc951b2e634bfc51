"""What `run`, `eval` and `ab` share: loading, tracing, Ctrl-C, and how a stop is told."""

import asyncio
import secrets
import shlex
import signal
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from robotwars_agents.cli.output import INTERRUPTED, STOPPED, say, warn
from robotwars_agents.errors import Stop
from robotwars_agents.match.arena import Arena
from robotwars_agents.models.embedded.weights import DEMONSTRATIONS
from robotwars_agents.models.tuning import tune
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.tracing.spans import Tracing

T = TypeVar("T")

_GRACE_SECONDS = 5


class _Interrupted(Stop):
    def __init__(self) -> None:
        super().__init__("interrupted")


def new_folder() -> Path:
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")


def get_ready(
    arena: Arena,
    what: str,
    players: Iterable[Entrant],
    seed: int | None,
    out: Path,
    load: Callable[..., None],
) -> None:
    arena.listed.vouch()
    models = list(dict.fromkeys(player.model for player in players if player.kind == "warrior"))
    drawn = "" if seed is None else f", seed {seed}"
    say(f"{what}{' on ' * bool(models)}{', '.join(models)}{drawn}, recorded in {out}")
    if small := [model for model in models if model in DEMONSTRATIONS]:
        say(f"{small[0]} is a demonstration; choose a stronger one with --model PROVIDER/MODEL")
    try:
        load(progress=True)
    except KeyboardInterrupt:
        arena.halt.stop(_Interrupted())


def attend(arena: Arena, play: Callable[[Tracing], Awaitable[T]]) -> T:
    from robotwars_agents.tracing.export import Export

    with closing(Export(warn)) as export:
        return asyncio.run(_until_interrupted(arena, lambda: play(export.tracer)))


def tell_of_stop(arena: Arena, out: Path, players: Iterable[Entrant], flags: str = "") -> int:
    stop = arena.halt.reason
    remedy = f" {stop.remedy}" if stop and stop.remedy else ""
    files = dict.fromkeys(player.source for player in players if player.kind == "file")
    folders = dict.fromkeys(str(Path(file).parent) for file in files)
    bots = "".join(f" --bots {shlex.quote(folder)}" for folder in folders)
    say(f"stopped: {stop}")
    say(f"Carry on with: rwars-agents resume {shlex.quote(str(out))}{bots}{flags}{remedy}")
    return INTERRUPTED if isinstance(stop, _Interrupted) else STOPPED


async def _until_interrupted(arena: Arena, play: Callable[[], Awaitable[T]]) -> T:
    from langsmith import tracing_context

    loop, halt = asyncio.get_running_loop(), arena.halt
    tune(loop)

    def interrupt() -> None:
        if halt.reason:
            halt.abandon()
            return
        halt.stop(_Interrupted())
        loop.call_later(_GRACE_SECONDS, halt.abandon)
        if halt.calls_in_flight:
            say(f"Waiting up to {_GRACE_SECONDS} s for replies under way; Ctrl-C again gives up.")

    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(s, lambda *_: loop.call_soon_threadsafe(interrupt)) for s in signals]
    try:
        # Left on by a variable meant for another program, LangSmith would be sent the match.
        with tracing_context(enabled=False):
            return await play()
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
