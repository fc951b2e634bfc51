"""Matches played in this process. Every worker plays its share in just this way."""

from pathlib import Path

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.evaluation.crews.protocol import Spent
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import Played, read_match
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import FileRecord, open_record
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.tracing.spans import Tracing

_MOST_MATCHES_AT_ONCE = 64  # Each holds three files open.


class LocalCrew:
    workers = 0

    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    @property
    def at_once(self) -> int:
        # More than can call at once, or the last few matches would have the limit to themselves.
        return min(max(1, 2 * self._arena.client.capacity), _MOST_MATCHES_AT_ONCE)

    @property
    def spent(self) -> Spent:
        return self._arena.client.budget.spent

    def admit(
        self, design: Design, listed: ModelsFile, spent: Spent, limits: Limits | None = None
    ) -> None:
        self._design, self._game = design, load_game(design.game, design.settings)
        self._arena.admit(design.players, limits or design.limits, listed)
        self._arena.client.budget.spent = spent

    def load(self, *, progress: bool) -> None:
        self._arena.load(progress=progress)

    async def play(self, fixture: Fixture, folder: Path | None, tracing: Tracing) -> Played | None:
        arena, record = self._arena, open_record(folder)
        setup, is_begun = (
            fixture.set_up(self._design, self._game),
            folder and FileRecord(folder).exists(),
        )
        try:
            with (
                Match.reopen(record, arena, setup.players)
                if is_begun
                else Match.begin(setup, record, arena) as match
            ):
                if is_begun:
                    match.note_resumption()
                await match.play(tracing, Watcher())
        except (Stop, InputError) as error:  # Such as a full disk.
            arena.halt.stop(Stop(str(error)))
            return None
        return read_match(fixture, record)

    def close(self) -> None:
        pass
