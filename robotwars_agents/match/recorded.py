"""A match that keeps a record: from its set-up, or from that record, to its result."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Self

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import Json
from robotwars_agents.match.cap_to_finish import to_finish_match
from robotwars_agents.match.commentary import clear_status
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.driver import MatchDriver, create_players
from robotwars_agents.match.lines import Resumed, Setup, last_line
from robotwars_agents.match.migration.entrants import fill_in_params
from robotwars_agents.match.record import Record, refuse_other_runs
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result
from robotwars_agents.match.state import MatchState
from robotwars_agents.match.trace import MatchTrace
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.config.models_file import ModelsFile
from robotwars_agents.players.entrant import Entrant, hand_over_code
from robotwars_agents.players.warrior import warriors_among
from robotwars_agents.tracing.langsmith import without_langsmith
from robotwars_agents.tracing.spans import Tracing

MeasureLuck = Callable[[Record], Awaitable[float | None]]


class RecordedMatch:
    """A match with its record open. Get one from `open`, and `play` it once its models load."""

    def __init__(
        self, state: MatchState, record: Record, client: ModelClient, control: RunControl
    ) -> None:
        self.state = state
        self._record = record
        self._control = control
        self._pool = client.pool
        self._players = create_players(state.setup, state.game, client, control.ask)
        self._memories: dict[str, Json] = {}

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        setup: Setup,
        record: Record,
        client: ModelClient,
        control: RunControl,
        *,
        resume: bool,
        notes: Sequence[str] = (),
    ) -> AsyncIterator[Self]:
        """Begins the match, or with `resume` goes on from where its record ends.

        A resumed match takes only its players' code and objects from `setup`: no record has those.
        `notes` say how it goes on in another way than it began.
        """
        with record.writing():
            if resume:
                yield await cls._resume(setup, record, client, control, notes)
            else:
                yield cls._begin(setup, record, client, control)

    @classmethod
    def _begin(cls, setup: Setup, record: Record, client: ModelClient, control: RunControl) -> Self:
        if record.folder:
            refuse_other_runs(record.folder)
        match = cls(MatchState(setup, setup.load_game()), record, client, control)
        record.write(setup)
        return match

    @classmethod
    async def _resume(
        cls,
        setup: Setup,
        record: Record,
        client: ModelClient,
        control: RunControl,
        notes: Sequence[str],
    ) -> Self:
        replay = Replay(record)
        hand_over_code(setup.players, replay.setup.players)
        match = cls(replay, record, client, control)
        await asyncio.to_thread(match._catch_up, replay)
        if not replay.outcome:
            resumed = Resumed(
                limits=client.pool.limits,
                models_file=client.pool.models_file.alias,
                notes=[*replay.setup.version_notes(), *notes],
            )
            record.write(resumed)
            replay.add(resumed)
            if record.folder:
                clear_status(record.folder)
        return match

    async def play(self, tracing: Tracing, measure_luck: MeasureLuck) -> Result:
        """Plays until the match ends or its run is stopped, and records which."""
        state = self.state
        record = self._record
        if state.outcome:
            return await self._conclude(measure_luck)
        with (
            tracing(state.setup.id, record.write_trace) as tracer,
            MatchTrace(tracer, state.setup).match() as trace,
            ExitStack() as held,
        ):
            for player in self._players.values():
                held.callback(player.close)
            driver = MatchDriver(state, self._players, record.write, trace, self._control)
            if any(entrant.needs_graph for entrant in state.setup.players):
                await self._run_graph(driver)
            else:
                await asyncio.sleep(0)  # Many short matches in a row must not hold up Ctrl-C.
                await driver.advance({}, self._memories, with_nodes=())
            result = await self._conclude(measure_luck)
            trace.ended(result)
        return result

    async def _run_graph(self, driver: MatchDriver) -> None:
        # LangGraph takes a second to import.
        from robotwars_agents.match.graph import build_graph, graph_state

        # A node would cost more than the decision of a player that is instant.
        with_nodes = [player.id for player in self.state.setup.players if not player.is_instant]
        graph = build_graph(driver, with_nodes)
        # Every game ends by its own rules, so LangGraph's recursion limit is not needed.
        with without_langsmith():
            final = await graph.ainvoke(
                graph_state(self.state, self._memories), {"recursion_limit": sys.maxsize}
            )
        if "__interrupt__" in final:
            self._control.stop.set(
                Stop("a player called interrupt(), which works only inside match_graph")
            )

    async def _conclude(self, measure_luck: MeasureLuck) -> Result:
        state = self.state
        signal = self._control.stop
        if not state.setup.scored:  # An evaluation needs a cap that finishes all its matches.
            signal.reason = to_finish_match(signal.reason, state, self._pool)
        stop = signal.reason
        if not state.finished:
            luck = None
            if state.outcome and state.setup.value_function:
                luck = await measure_luck(self._record)
            with suppress(Stop):  # On a full disk, the steps alone still say how the match stands.
                line = last_line(state.outcome, stop, luck)
                self._record.write(line)
                state.add(line)
        return state.tally.result(state.outcome, self._record.folder, str(stop))

    def _catch_up(self, replay: Replay) -> None:
        """Replays the recorded steps, and rebuilds each player's memory from them."""
        for step in replay:
            self._control.on_step(step)
            for player, observation in step.observations.items():
                self._memories[player] = self._players[player].remember(
                    step.line.step,
                    observation,
                    self._memories.get(player),
                    step.answers[player],
                    step.line.decisions[player],
                )


def follow_routes(recorded: Sequence[Entrant], models_file: ModelsFile) -> list[str]:
    """Gives recorded entrants today's addresses and prices, and returns notes for the result."""
    notes = fill_in_params(recorded, models_file)
    for warrior in warriors_among(recorded):
        warrior.follow_route(models_file)
    return notes
