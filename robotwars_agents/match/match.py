"""One match from its set-up, or from its record, to its result."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Self

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import Json, Outcome
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.driver import MatchDriver
from robotwars_agents.match.lines import (
    Answered,
    Failed,
    Finished,
    Line,
    Resumed,
    Setup,
    Stepped,
    Stopped,
)
from robotwars_agents.match.loop import play_in_loop
from robotwars_agents.match.players import create_pilots
from robotwars_agents.match.record import Record, refuse_other_runs
from robotwars_agents.match.replay import Replay, Replayed
from robotwars_agents.match.result import Result, Tally
from robotwars_agents.match.trace import MatchTrace
from robotwars_agents.models.client import ModelClient
from robotwars_agents.tracing.spans import Tracing

_INSTANT = "bot", "script"  # the kinds of player that decide at once


class RecordedMatch:
    """A match with its record open. Get one from `open`, and `play` it once its models load."""

    def __init__(
        self, setup: Setup, record: Record, client: ModelClient, control: RunControl
    ) -> None:
        self.setup, self._record, self._control = setup, record, control
        self.game, self.position, self.steps = setup.load_game(), setup.start, 0
        self.tally = Tally(setup)
        self._pilots = create_pilots(setup, self.game, client, control.ask)
        self._memories: dict[str, Json] = {}
        self._pending: dict[str, list[Answered]] = {}
        self._last_step: Stepped | None = None
        self._is_closed, self._limits = False, client.pool.limits
        self._observed: dict[str, Json] = {}
        # The lines since the last step.
        self._answers: dict[str, list[Answered]] = defaultdict(list)
        self._failures: list[Failed] = []

    @classmethod
    @asynccontextmanager
    async def open(
        cls, setup: Setup, record: Record, client: ModelClient, control: RunControl, *, resume: bool
    ) -> AsyncIterator[Self]:
        """Begins the match, or with `resume` goes on from where its record ends.

        A resumed match takes only its players' code and objects from `setup`: no record has those.
        """
        with record.writing():
            if resume:
                replay = Replay(record)
                for recorded, player in zip(replay.setup.players, setup.players, strict=True):
                    recorded.given = player.given
                match, pool = cls(replay.setup, record, client, control), client.pool
                await asyncio.to_thread(match._catch_up, replay)
                if not match.outcome:
                    match._write(Resumed(limits=pool.limits, models_file=pool.models_file.alias))
            else:
                if record.folder:
                    refuse_other_runs(record.folder)
                match = cls(setup, record, client, control)
                match._write(setup)
            yield match

    @property
    def outcome(self) -> Outcome | None:
        return self.setup.outcome(self.game, self.position, self._last_step)

    async def play(self, tracing: Tracing) -> Result:
        """Plays until the match ends or its run is stopped, and records which."""
        if self.outcome:
            return self._conclude()
        with (
            tracing(self.setup.id, self._record.write_trace) as tracer,
            MatchTrace(tracer, self.setup).match() as trace,
            ExitStack() as held,
        ):
            for pilot in self._pilots.values():
                held.callback(pilot.close)
            parts = self._pilots, self._pending, self._write, trace, self._control, self._last_step
            driver = MatchDriver(self.setup, self.game, *parts, self._observed)
            only_bots = all(player.kind in (*_INSTANT, "file") for player in self.setup.players)
            play = play_in_loop if only_bots else _play_graph
            self.position = await play(driver, self.steps, self.position, self._memories)
            self._last_step = driver.last_step
            result = self._conclude()
            trace.ended(result)
        return result

    def _conclude(self) -> Result:
        outcome, reason = self.outcome, str(self._control.stop.reason)
        if not self._is_closed:
            with suppress(Stop):  # On a full disk, the steps alone still say how the match stands.
                self._write(Finished.of(outcome) if outcome else Stopped(reason=reason))
        return self.tally.result(outcome, self._record.folder, reason)

    def _catch_up(self, replay: Replay) -> None:
        for step in replay:
            self._control.on_step(step)
            for player, observation in step.observations.items():
                self._memories[player] = self._pilots[player].remember(
                    step.line.step, observation, self._memories.get(player), step.answers[player]
                )
        self.position, self.steps, self._is_closed = replay.position, replay.steps, replay.closed
        self._pending, self.tally, self._last_step = replay.pending, replay.tally, replay.last_step
        self._answers.update({player: [*answers] for player, answers in replay.pending.items()})

    def _write(self, line: Line) -> None:
        if line.type == "step":
            seen = {player: self._observed[player] for player in line.decisions}
            self._control.on_step(Replayed(line, seen, self._answers, self._failures, self._limits))
            self._answers, self._failures = defaultdict(list), []
        self._record.write(line)
        self.tally.add(line)
        if line.type == "reply":
            self._answers[line.player].append(line)
        elif line.type == "failure":
            self._failures.append(line)


async def _play_graph(
    driver: MatchDriver, steps: int, position: Json, memories: dict[str, Json]
) -> Json:
    from robotwars_agents.match.graph import MatchState, build_graph  # It takes a second to import.

    state = MatchState(steps=steps, position=position, memories=memories, moves={}, asking=[])
    bots = {player.id for player in driver.setup.players if player.kind in _INSTANT}
    # Every game ends by its own rules, so LangGraph's recursion limit is not needed.
    graph = build_graph(driver, list(driver.pilots), bots)
    final = await graph.ainvoke(state, {"recursion_limit": sys.maxsize})
    if "__interrupt__" in final:
        driver.control.stop.set(Stop("a player called interrupt(), which needs match_graph"))
    return final["position"]
