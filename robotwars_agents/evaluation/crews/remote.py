"""Matches played by workers, each with its share of every cap and rate limit."""

import asyncio
import secrets
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.evaluation.crews.protocol import Executor, Spent, Worker, WorkerLost
from robotwars_agents.evaluation.crews.shift import Brief, Files, News
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.files.json_lines import Appender
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.record import RECORD_FILE, unwritable
from robotwars_agents.match.setup import release
from robotwars_agents.models.limits import OverBudget
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.prompting import prompts
from robotwars_agents.tracing.spans import Tracing

_SECONDS_BETWEEN_NEWS = 1
_LAST_CHANCE_SECONDS = 5  # for a worker to hand in its matches once their calls are given up


@dataclass(eq=False)
class _Hand:
    number: int
    call: Worker
    seats: int = 0
    playing: int = 0
    spent: Spent = (0, 0)
    is_lost: bool = False
    used_up: OverBudget | None = None  # its share of a cap


@dataclass
class _Errand:
    """One match, as it passes from worker to worker."""

    fixture: Fixture
    folder: Path | None
    played: Played | None = None
    record: bytes = b""  # so far, where there is no folder to hold it


class RemoteCrew:
    def __init__(self, arena: Arena, executor: Executor, traced: bool) -> None:
        self._halt, self._warn = arena.halt, arena.warn
        self._executor, self._traced = executor, traced
        self._hands: list[_Hand] = []
        self._before: Spent = (0, 0)
        self._closing, self._room = threading.Event(), asyncio.Condition()

    @property
    def at_once(self) -> int:
        return max(1, sum(hand.seats for hand in self._hands))

    @property
    def spent(self) -> Spent:
        calls, costs = zip(self._before, *(hand.spent for hand in self._hands), strict=True)
        return sum(calls), sum(costs)

    def admit(self, design: Design, listed: ModelsFile, spent: Spent) -> None:
        for player in design.players:
            if player.is_object:
                raise InputError(f"{player.name}: a Python object can play only in this process")
            if (
                player.kind == "file"
                and player.given
                and player.given.has_helpers
                and not self._executor.shares_disk
            ):
                raise InputError(
                    f"{player.source}: a cluster is sent this file, but not what it imports"
                )
        # Each worker must get at least one of whatever there is a limit on.
        limits = design.limits
        calls_left = (
            sys.maxsize if limits.max_calls is None else max(1, limits.max_calls - spent[0])
        )
        workers = self._executor.start(
            min(limits.concurrency, listed.fewest_parallel or sys.maxsize, calls_left)
        )
        shift, self._before = secrets.token_hex(8), spent
        self._hands = [_Hand(n, partial(worker, shift)) for n, worker in enumerate(workers)]
        wording = prompts.wording(load_game(design.game, design.settings))

        def begin(hand: _Hand) -> None:
            share = len(workers), hand.number
            brief = Brief(
                design,
                release(),
                wording,
                listed.share(len(workers)),
                limits.share(*share),
                limits.not_for(*share, spent),
                self._traced,
                self._executor.patience,
            )
            # One more than it can play, so that it never waits for the next to arrive.
            hand.seats = 1 + hand.call("begin", brief)
            threading.Thread(target=self._keep_in_touch, args=(hand,), daemon=True).start()

        try:
            self._on_all(begin)
        except InputError as error:
            raise InputError(f"a worker: {error}") from None

    def load(self, *, progress: bool) -> None:
        self._on_all(lambda hand: hand.call("load"))

    async def play(self, fixture: Fixture, folder: Path | None, tracing: Tracing) -> Played | None:
        errand = _Errand(fixture, folder)
        while hand := await self._free_hand():
            try:
                await self._in_time(partial(self._play_on, hand, errand))
                break
            except OverBudget as stop:  # Another worker may have some of its share left.
                hand.used_up = stop
            except WorkerLost:
                self._lose(hand)
            except Stop as stop:
                self._halt.stop(stop)
            finally:
                hand.playing -= 1
                async with self._room:
                    self._room.notify_all()
        return errand.played

    def close(self) -> None:
        self._closing.set()
        try:
            if not self._halt.is_abandoned:
                self._on_all(lambda hand: list(map(self._warn, hand.call("end"))))
        finally:
            self._executor.close()

    async def _free_hand(self) -> _Hand | None:
        async with self._room:
            while not self._halt.reason:
                if not (left := [h for h in self._hands if not (h.is_lost or h.used_up)]):
                    caps = (hand.used_up for hand in self._hands if hand.used_up)
                    self._halt.stop(next(caps, Stop("every worker was lost")))
                elif (hand := min(left, key=lambda h: h.playing / h.seats)).playing < hand.seats:
                    hand.playing += 1
                    return hand
                else:
                    await self._room.wait()
        return None

    async def _in_time(self, work: Callable[[], None]) -> None:
        task, last_chance = asyncio.ensure_future(in_own_thread(work)), None
        try:
            while not (await asyncio.wait([task], timeout=1))[0]:
                if self._halt.is_abandoned:
                    last_chance = last_chance or time.monotonic() + _LAST_CHANCE_SECONDS
                    if time.monotonic() > last_chance:
                        return
            task.result()
        finally:
            task.cancel()

    def _play_on(self, hand: _Hand, errand: _Errand) -> None:
        """Raises whatever stopped the worker, if the match is left unfinished."""
        folder, played = errand.folder, None
        errand.played = None if folder else errand.played  # The folder may come to hold more.
        if folder and self._executor.shares_disk:
            played = hand.call("play", errand.fixture, folder)
        else:
            if folder and (stored := folder / RECORD_FILE).is_file():
                errand.record = stored.read_bytes()
            played, files = hand.call("play_and_send", errand.fixture, errand.record)
            errand.record = files.get(RECORD_FILE, b"")
            if folder:
                _store(files, folder)
        if played:
            errand.played = replace(
                played, result=replace(played.result, out=folder and str(folder))
            )
        if not (played and played.finished) and (stop := self._hear(hand).stop):
            raise stop

    def _keep_in_touch(self, hand: _Hand) -> None:
        """Passes on a stop at once, and shows the worker that the evaluation is still there."""
        told, due = None, 0.0
        while not (self._closing.wait(0.05) or hand.is_lost):
            orders = self._halt.reason, self._halt.is_abandoned
            if orders != told or time.monotonic() > due:
                with suppress(WorkerLost):  # Its matches find that out for themselves.
                    self._hear(hand)
                told, due = orders, time.monotonic() + _SECONDS_BETWEEN_NEWS

    def _hear(self, hand: _Hand) -> News:
        stop = self._halt.reason and Stop(str(self._halt.reason))
        news: News = hand.call("news", stop, self._halt.is_abandoned)
        hand.spent = news.spent
        for warning in news.warnings:
            self._warn(warning)
        return news

    def _lose(self, hand: _Hand) -> None:
        if not (hand.is_lost or self._closing.is_set()):
            self._warn(f"worker {hand.number + 1} was lost; the others take over its matches")
        hand.is_lost = True

    def _on_all(self, work: Callable[[_Hand], Any]) -> None:
        def attempt(hand: _Hand) -> None:
            try:
                work(hand)
            except WorkerLost:
                self._lose(hand)

        threads = ThreadPoolExecutor(len(self._hands) or 1)
        try:
            list(threads.map(attempt, [hand for hand in self._hands if not hand.is_lost]))
        finally:
            threads.shutdown(wait=False)  # Ctrl-C must not have to wait for them.


def _store(files: Files, folder: Path) -> None:
    """The record comes back whole, and replaces ours in one step. The trace is only added to."""
    try:
        for name, content in sorted(files.items(), key=lambda file: file[0] == RECORD_FILE):
            folder.mkdir(parents=True, exist_ok=True)
            if name == RECORD_FILE:
                (part := folder / f"{name}.part").write_bytes(content)
                part.replace(folder / name)
            elif content:
                with closing(Appender(folder / Path(name).name)) as lines:
                    lines.append_json(content.removesuffix(b"\n"))
    except OSError as error:
        raise unwritable(folder, error) from None
