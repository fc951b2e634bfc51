"""Matches played by workers, each with its share of every cap and rate limit."""

import asyncio
import secrets
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.evaluation.crews.errand import Errand
from robotwars_agents.evaluation.crews.protocol import FORESEEN, Executor, Spent, Worker, WorkerLost
from robotwars_agents.evaluation.crews.shift import Brief, News
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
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
    name: str
    call: Worker
    seats: int = 0
    errands: set[Errand] = field(default_factory=set)
    spent: Spent = (0, 0)
    answers_by: float = inf  # or it is taken for lost
    is_lost: bool = False
    used_up: OverBudget | None = None  # its share of a cap


class RemoteCrew:
    def __init__(self, arena: Arena, executor: Executor, traced: bool) -> None:
        self._halt, self._warn = arena.halt, arena.warn
        self._executor, self._traced = executor, traced
        self._hands: list[_Hand] = []
        # Longer than a worker's own patience, so that one that is cut off has stopped by then.
        self._longest_silence = 1.5 * executor.patience
        self._before: Spent = (0, 0)
        self._is_ending = self._was_paused = False
        self._closed, self._room = threading.Event(), asyncio.Condition()

    @property
    def workers(self) -> int:
        return len(self._hands)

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
                    f"{player.source}: a cluster is sent this file, but not what it imports; "
                    "make it one file, or use --workers"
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
        self._hands = [_Hand(name, partial(worker, shift)) for name, worker in workers.items()]
        wording = prompts.wording(load_game(design.game, design.settings))

        def begin(hand: _Hand) -> None:
            share = len(workers), self._hands.index(hand)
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
            threading.Thread(target=self._keep_in_touch, args=(hand,), daemon=True).start()
            # One more than it can play, so that it never waits for the next to arrive.
            hand.seats = 1 + hand.call("begin", brief)

        self._on_all(begin)

    def load(self, *, progress: bool) -> None:
        self._on_all(lambda hand: hand.call("load"))

    async def play(self, fixture: Fixture, folder: Path | None, tracing: Tracing) -> Played | None:
        errand = Errand(fixture, folder)
        while hand := await self._free_hand(errand):
            try:
                await self._in_time(hand, partial(self._play_on, hand, errand))
                break
            except OverBudget as stop:  # Another worker may have some of its share left.
                hand.used_up = stop
            except WorkerLost:
                self._lose(hand)
            except Stop as stop:
                self._halt.stop(stop)
            finally:
                errand.hand_to(None)
                hand.errands.remove(errand)
                async with self._room:
                    self._room.notify_all()
        return errand.played

    def close(self) -> None:
        def end(hand: _Hand) -> None:
            for warning in hand.call("end") if hand.seats else ():
                self._warn(warning)

        self._is_ending = True
        try:
            if not self._halt.is_abandoned:
                self._on_all(end)
        finally:
            self._closed.set()
            self._executor.close()

    async def _free_hand(self, errand: Errand) -> _Hand | None:
        async with self._room:
            while not self._halt.reason:
                left = [hand for hand in self._hands if not (hand.is_lost or hand.used_up)]
                if not left:
                    self._halt.stop(self._why_none_is_left())
                elif free := [hand for hand in left if len(hand.errands) < hand.seats]:
                    hand = min(free, key=lambda hand: len(hand.errands) / hand.seats)
                    errand.hand_to(hand)
                    hand.errands.add(errand)
                    return hand
                else:
                    await self._room.wait()
        return None

    def _why_none_is_left(self) -> Stop:
        caps = [hand.used_up for hand in self._hands if hand.used_up]
        if len(caps) == len(self._hands):
            return caps[0]
        if caps:
            return Stop("all that is left of the cap is a lost worker's share, which resume frees")
        return Stop(self._executor.all_lost)

    async def _in_time(self, hand: _Hand, work: Callable[[], None]) -> None:
        task, last_chance = asyncio.ensure_future(in_own_thread(work)), inf
        try:
            while not await self._is_done_in_a_second(task):
                if self._halt.is_abandoned:
                    last_chance = min(last_chance, time.monotonic() + _LAST_CHANCE_SECONDS)
                if time.monotonic() > last_chance:
                    return
                if time.monotonic() > hand.answers_by:
                    raise WorkerLost
            task.result()
        finally:
            task.cancel()

    async def _is_done_in_a_second(self, task: asyncio.Future[None]) -> bool:
        started = time.monotonic()
        await asyncio.wait([task], timeout=1)
        # A worker last heard from us up to two seconds before this wait began.
        self._was_paused |= time.monotonic() - started > self._executor.patience - 2
        return task.done()

    def _play_on(self, hand: _Hand, errand: Errand) -> None:
        """Raises whatever stopped the worker, if the match is left unfinished."""
        if errand.folder and self._executor.shares_disk:
            played, trace = hand.call("play", errand.fixture, errand.folder), b""
        else:
            begun = errand.read_record()
            played, lines, trace = hand.call("play_and_send", errand.fixture, begun)
            errand.add_to_record(hand, len(begun), lines)
        errand.hand_back(hand, played, trace)
        if not (played and played.finished) and (stop := self._hear(hand).stop):
            raise stop

    def _keep_in_touch(self, hand: _Hand) -> None:
        """Passes on a stop at once, and shows the worker that the evaluation is still there."""
        told, due = None, 0.0
        while not (self._closed.wait(0.05) or hand.is_lost):
            orders = self._halt.reason, self._halt.is_abandoned
            if orders != told or time.monotonic() > due:
                hand.answers_by = time.monotonic() + self._longest_silence
                with suppress(*FORESEEN):  # Its matches find that out for themselves.
                    self._hear(hand)
                hand.answers_by = inf
                told, due = orders, time.monotonic() + _SECONDS_BETWEEN_NEWS

    def _hear(self, hand: _Hand) -> News:
        stop = self._halt.reason and Stop(str(self._halt.reason))
        errands = {errand.fixture.key: errand for errand in hand.errands.copy()}
        known = {key: len(errand.record) for key, errand in errands.items()}
        news: News = hand.call("news", stop, self._halt.is_abandoned, known)
        hand.spent = news.spent
        for warning in news.warnings:
            self._warn(warning)
        for key, lines in news.lines.items():
            errands[key].add_to_record(hand, known[key], lines)
        return news

    def _lose(self, hand: _Hand) -> None:
        if self._was_paused:
            self._halt.stop(Stop("this process was paused for so long that the workers left"))
        elif not (hand.is_lost or self._is_ending):
            self._warn(f"{hand.name} was lost")
        hand.is_lost = True

    def _on_all(self, work: Callable[[_Hand], Any]) -> None:
        async def attempt(hand: _Hand) -> None:
            try:
                await self._in_time(hand, partial(work, hand))
            except WorkerLost:
                self._lose(hand)
            except InputError as error:
                raise InputError(f"on {hand.name}: {error}") from None

        async def together() -> None:
            await asyncio.gather(*(attempt(hand) for hand in self._hands if not hand.is_lost))

        with start_blocking_portal() as portal:
            portal.call(together)
