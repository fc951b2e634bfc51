"""One match from its set-up, or from its record, to its result."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.games import load_game
from robotwars_agents.games.protocol import Json, Outcome
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.lines import Answered, Finished, Line, Resumed, Setup, Stopped
from robotwars_agents.match.loop import play_in_turn
from robotwars_agents.match.match_trace import MatchTrace
from robotwars_agents.match.record import EVALUATION_FILE, RECORD_FILE, Record, has_lines
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result, Tally
from robotwars_agents.match.seating import seat_pilots
from robotwars_agents.match.table import Table
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.tracing.spans import Tracing


class Match:
    """Get one from `begin` or `reopen`, then `play` it once its arena is ready."""

    def __init__(self, setup: Setup, record: Record, arena: Arena) -> None:
        self.setup, self._record, self._arena = setup, record, arena
        self.game = load_game(setup.game, setup.settings)
        self.position: Json = setup.start
        self._watcher = Watcher()
        self._pilots = seat_pilots(setup, self.game, arena, lambda asked: self._watcher.ask(asked))
        self.steps = 0
        self._memories: dict[str, Json] = {}
        self._paid_for: dict[str, list[Answered]] = {}
        self._tally = Tally(setup)
        self._terms: Setup | Resumed = setup
        self._closed = False

    @classmethod
    @contextmanager
    def begin(cls, setup: Setup, record: Record, arena: Arena) -> Iterator[Self]:
        match = cls(setup, record, arena)
        with record.held():
            if out := record.folder:
                refuse_overwrite(out, RECORD_FILE, "a match")
                refuse_overwrite(out, EVALUATION_FILE, "an evaluation")
            match._write(setup)
            yield match

    @classmethod
    @contextmanager
    def reopen(
        cls, record: Record, arena: Arena, players: Iterable[Entrant] = ()
    ) -> Iterator[Self]:
        """`players` bring the Python objects that the record could not hold."""
        match = cls(Replay(record).setup, record, arena)
        for recorded, player in zip(match.setup.players, players, strict=False):
            recorded.given = player.given
        with record.held():
            match._catch_up(Replay(record))  # Read afresh, now that nobody can add to it.
            yield match

    def readmit(self, limits: Mapping[str, object], models: Path | None) -> None:
        """Readies the arena for this match alone, on its last terms but for these changes."""
        if not self.outcome:
            listed = ModelsFile.again(models, self._terms.models_file, self._arena.warn)
            self._arena.admit(self.setup.players, self._terms.limits.but(limits), listed)
            self._arena.client.budget.spent = self._tally.spent
            self.note_resumption()

    def note_resumption(self) -> None:
        arena = self._arena
        self._write(Resumed(limits=arena.client.limits, models_file=arena.listed.location))

    @property
    def outcome(self) -> Outcome | None:
        return self.setup.outcome(self.game, self.position)

    async def play(self, tracing: Tracing, watcher: Watcher) -> Result:
        setup, halt, self._watcher = self.setup, self._arena.halt, watcher
        with (
            tracing(setup.id, self._record.folder) as tracer,
            MatchTrace(tracer, setup).match() as trace,
            ExitStack() as held,
        ):
            for pilot in self._pilots.values():
                held.callback(pilot.close)
            table = Table(
                setup, self.game, self._pilots, self._paid_for, self._write, halt, trace, watcher
            )
            only_bots = all(player.kind in ("bot", "file") for player in setup.players)
            play = play_in_turn if only_bots else _play_graph
            self.position = await play(table, self.steps, self.position, self._memories)
            result = self.conclude()
            trace.ended(result)
        return result

    def conclude(self) -> Result:
        outcome, reason = self.outcome, str(self._arena.halt.reason)
        if not self._closed:
            with suppress(Stop):  # On a full disk: the steps alone say how the match stands.
                self._write(Finished.of(outcome) if outcome else Stopped(reason=reason))
        return self._tally.result(outcome, self._record.folder, reason)

    def _catch_up(self, replay: Replay) -> None:
        for step in replay:
            for player, observation in step.observations.items():
                self._memories[player] = self._pilots[player].remember(
                    step.line.step, observation, self._memories.get(player), step.answers[player]
                )
        self.position, self.steps, self._closed = replay.position, replay.steps, replay.closed
        self._paid_for, self._tally, self._terms = replay.pending, replay.tally, replay.terms

    def _write(self, line: Line) -> None:
        self._record.write(line)
        self._tally.add(line)


async def _play_graph(table: Table, steps: int, position: Json, memories: dict[str, Json]) -> Json:
    from robotwars_agents.match.graph import MatchState, build_graph  # A second's import.

    state = MatchState(steps=steps, position=position, memories=memories, moves={}, asking=[])
    # Every game ends by its own rules, so LangGraph's guard has nothing to add.
    bots = {player.id for player in table.setup.players if player.kind == "bot"}
    final = await build_graph(table, list(table.pilots), bots).ainvoke(
        state, {"recursion_limit": sys.maxsize}
    )
    if "__interrupt__" in final:
        table.halt.stop(Stop("a player called interrupt(), which only match_graph can pass on"))
    return final["position"]


def refuse_overwrite(out: Path, name: str, what: str) -> None:
    if has_lines(out / name):
        raise InputError(
            f"--out {out}: already holds {what}; choose another folder, "
            f"or carry that one on with: rwars-agents resume {out}"
        )
