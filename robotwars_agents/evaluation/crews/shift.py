"""A worker's part in one evaluation, on the one event loop that the worker keeps for life."""

import asyncio
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.evaluation.crews.local import LocalCrew
from robotwars_agents.evaluation.crews.protocol import Spent, WorkerLost
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.files.json_lines import whole_lines
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.record import RECORD_FILE
from robotwars_agents.match.setup import release
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.bot_files import failure_to_load
from robotwars_agents.prompting import prompts
from robotwars_agents.tracing.spans import TRACE_FILE, Tracing, host_tracing

_shifts: dict[str, "Shift"] = {}


@dataclass(frozen=True)
class Brief:
    design: Design
    release: str
    wording: list[str]
    listed: ModelsFile  # with this worker's share of each rate limit
    limits: Limits  # and of the calls in flight
    spent: Spent  # all of each cap that is not this worker's to spend
    traced: bool
    patience: float  # the seconds without news after which the evaluation is taken to be gone


@dataclass(frozen=True)
class News:
    spent: Spent  # in this shift
    lines: dict[str, bytes]  # by match, what the runner lacks of its record
    warnings: list[str]
    stop: Stop | None


def call(shift: str, method: str, *arguments: Any) -> Future[Any]:
    """What an executor runs on a worker. It may be called from any thread."""

    async def run() -> Any:
        if method == "begin":
            _shifts[shift] = Shift(shift)
        if shift not in _shifts:  # It was restarted on its old address, or gave up waiting.
            raise WorkerLost
        return await getattr(_shifts[shift], method)(*arguments)

    return asyncio.run_coroutine_threadsafe(run(), loop())


@cache
def loop() -> asyncio.AbstractEventLoop:
    made = asyncio.new_event_loop()
    threading.Thread(target=made.run_forever, daemon=True).start()
    return made


class Shift:
    def __init__(self, name: str) -> None:
        self._name, self._held = name, ExitStack()
        self._warnings: dict[str, None] = {}
        self._arena = self._held.enter_context(Arena(self._warnings.setdefault))
        self._crew = LocalCrew(self._arena)
        self._tracing: Tracing = host_tracing
        self._before: Spent = (0, 0)
        self._playing, self._heard = 0, time.monotonic()
        self._scratch: dict[str, Path] = {}
        self._watch: asyncio.Task[None] | None = None

    async def begin(self, brief: Brief) -> int:
        """Gives how many matches it can play at once."""
        await asyncio.to_thread(self._admit, brief)
        self._heard, self._watch = (
            time.monotonic(),
            asyncio.create_task(self._end_if_forgotten(brief.patience)),
        )
        return self._crew.at_once

    async def load(self) -> None:
        await asyncio.to_thread(self._crew.load, progress=False)

    async def play(self, fixture: Fixture, folder: Path) -> Played | None:
        if self._arena.halt.reason:
            return None
        self._playing += 1
        try:
            return await self._crew.play(fixture, folder, self._tracing)
        finally:
            self._playing -= 1

    async def play_and_send(
        self, fixture: Fixture, record: bytes
    ) -> tuple[Played | None, bytes, bytes]:
        """For a worker that cannot see the folder. Gives the record's new lines, and the trace."""
        with TemporaryDirectory(prefix="robotwars-") as scratch:
            path = self._scratch[fixture.key] = Path(scratch, RECORD_FILE)
            try:
                path.write_bytes(record)  # noqa: ASYNC240
                played = await self.play(fixture, path.parent)
            finally:
                del self._scratch[fixture.key]
            return played, _lines(path, len(record)), _lines(path.with_name(TRACE_FILE))

    async def news(self, stop: Stop | None, is_abandoned: bool, known: Mapping[str, int]) -> News:
        """`known` says how many bytes of each record the runner has."""
        halt, self._heard = self._arena.halt, time.monotonic()
        if stop:
            halt.stop(stop)
        if is_abandoned:
            halt.abandon()
        (calls, cost), (calls_before, cost_before) = self._crew.spent, self._before
        lines = {
            key: _lines(path, known[key]) for key, path in self._scratch.items() if key in known
        }
        spent = calls - calls_before, cost - cost_before
        return News(spent, lines, list(self._warnings), halt.reason)

    async def end(self) -> list[str]:
        del _shifts[self._name]
        await self.news(Stop("the evaluation has ended"), True, {})
        while self._playing:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await asyncio.to_thread(self._held.close)
        return list(self._warnings)

    def _admit(self, brief: Brief) -> None:
        design = brief.design
        if brief.release != release():
            raise InputError(f"has robotwars-agents {release()}, not {brief.release}; install that")
        game = load_game(design.game, design.settings)
        if brief.wording != prompts.wording(game):
            raise InputError("has other report templates than these; install the same package")
        # Found only in play, a missing library would count as that bot's invalid replies.
        for source, file in {p.source: p.given for p in design.players if p.kind == "file"}.items():
            if failure := failure_to_load(file, game, design.limits.timeout):
                raise InputError(f"{source}: {failure}")
        self._crew.admit(design, brief.listed, brief.spent, brief.limits)
        self._before = brief.spent
        if brief.traced:
            from robotwars_agents.tracing.export import Export

            self._tracing = self._held.enter_context(closing(Export(self._arena.warn))).tracer

    async def _end_if_forgotten(self, patience: float) -> None:
        while self._name in _shifts and time.monotonic() - self._heard < patience:  # noqa: ASYNC110
            await asyncio.sleep(1)
        if self._name in _shifts:
            await self.end()


def _lines(path: Path, offset: int = 0) -> bytes:
    return b"".join(whole_lines(path, offset)) if path.exists() else b""
