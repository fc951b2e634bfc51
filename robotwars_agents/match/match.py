"""One match from its set-up, or from its record, to its result."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from opentelemetry.trace import Tracer

from robotwars_agents.errors import InputError, Stop, Warn
from robotwars_agents.games import load_game
from robotwars_agents.games.protocol import Json
from robotwars_agents.match.lines import Answered, Finished, Line, Resumed, Setup, Stopped
from robotwars_agents.match.match_trace import MatchTrace
from robotwars_agents.match.record import RecordWriter, has_record
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result, Tally
from robotwars_agents.match.table import Table
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.halt import Halt
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.bot import BotPilot
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.model import ModelPilot
from robotwars_agents.pilots.protocol import Pilot


class Match:
    """Get one from `begin` or `reopen`, then `load` and `play` it."""

    def __init__(self, setup: Setup, out: Path | None, warn: Warn) -> None:
        self.setup, self.out = setup, out
        self.game = load_game(setup.game, setup.settings)
        self.position: Json = setup.start
        self.halt = Halt()
        self.listed = ModelsFile(None, warn)
        self._client = ModelClient(self.halt, warn)
        self._pilots = {player.id: self._pilot(player, warn) for player in setup.players}
        self._steps = 0
        self._memories: dict[str, Json] = {}
        self._paid_for: dict[str, list[Answered]] = {}
        self._tally = Tally(setup)
        self._record: RecordWriter | None = None
        self._closed = False

    @classmethod
    @contextmanager
    def begin(
        cls, setup: Setup, listed: ModelsFile, out: Path | None, warn: Warn
    ) -> Iterator[Self]:
        match = cls(setup, out, warn)
        match._enlist(setup, listed)
        with ExitStack() as cleanup:
            cleanup.callback(match._client.close)
            if out:
                match._record = RecordWriter(out)
                cleanup.callback(match._record.close)
                if has_record(out):
                    raise InputError(
                        f"--out {out}: already holds a match; choose another folder, "
                        f"or carry that one on with: rwars-agents resume {out}"
                    )
            match._write(setup)
            yield match

    @classmethod
    @contextmanager
    def reopen(
        cls, out: Path, limits: Mapping[str, object], models: Path | None, warn: Warn
    ) -> Iterator[Self]:
        """`limits` and `models` replace those on which the match last ran."""
        match = cls(Replay(out).setup, out, warn)  # Read again below, once nobody can add to it.
        with ExitStack() as cleanup:
            cleanup.callback(match._client.close)
            match._record = RecordWriter(out)
            cleanup.callback(match._record.close)
            last = match._catch_up(Replay(out))
            if not match.game.outcome(match.position):
                listed = ModelsFile.again(models, last.models_file, warn)
                terms = Resumed(limits=last.limits.but(limits), models_file=listed.location)
                match._enlist(terms, listed)
                match._write(terms)
            yield match

    def load(self, *, progress: bool) -> None:
        """Downloads and starts what the models need. It blocks, so call it outside the loop."""
        try:
            self._client.load(progress=progress)
        except Stop as stop:
            self.halt.stop(stop)

    async def play(self, tracer: Tracer, watcher: Watcher) -> Result:
        from robotwars_agents.match.graph import MatchState, build_graph

        trace = MatchTrace(tracer, self.setup)
        table = Table(
            self.game, self._pilots, self._paid_for, self._write, self.halt, trace, watcher
        )
        state = MatchState(
            steps=self._steps, position=self.position, memories=self._memories, moves=[]
        )
        with trace.match():
            try:
                # Every game ends by its own rules, so LangGraph's guard has nothing to add.
                graph = build_graph(table, list(self._pilots))
                final = await graph.ainvoke(state, {"recursion_limit": sys.maxsize})
            finally:
                await self._client.disconnect()
            self.position = final["position"]
            result = self.conclude()
            trace.ended(result)
        return result

    def conclude(self) -> Result:
        outcome, reason = self.game.outcome(self.position), str(self.halt.reason)
        if not self._closed:
            with suppress(Stop):  # On a full disk: the steps alone say how the match stands.
                self._write(Finished.of(outcome) if outcome else Stopped(reason=reason))
        return self._tally.result(outcome, self.out, reason)

    def _pilot(self, player: Entrant, warn: Warn) -> Pilot:
        setup = self.setup
        if player.kind == "bot":
            return BotPilot(player, self.game, setup.seed)
        return ModelPilot(player, self.game, self._client, setup.id, setup.seed, setup.reask, warn)

    def _enlist(self, terms: Setup | Resumed, listed: ModelsFile) -> None:
        self.listed = listed
        self._client.set_limits(terms.limits)
        for player in self.setup.players:
            if player.kind == "warrior":
                try:
                    self._client.enlist(player.model, listed)
                except InputError as error:
                    raise InputError(f"{player.model_from or player.id}: {error}") from None

    def _catch_up(self, replay: Replay) -> Setup | Resumed:
        for step in replay:
            for player, observation in step.observations.items():
                self._memories[player] = self._pilots[player].remember(
                    step.line.step, observation, self._memories.get(player), step.answers[player]
                )
        self.position, self._steps, self._closed = replay.position, replay.steps, replay.closed
        self._paid_for, self._tally = replay.pending, replay.tally
        self._client.budget.carry_over(*self._tally.spent)
        return replay.terms

    def _write(self, line: Line) -> None:
        if self._record:
            self._record.write(line)
        self._tally.add(line)
