"""Plays a design's schedule, many matches at once, reusing every record that is already there."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import ceil, inf
from pathlib import Path
from typing import Self

from robotwars_agents.errors import BadRecord, Stop
from robotwars_agents.evaluation import schedule
from robotwars_agents.evaluation.crews.local import LocalCrew
from robotwars_agents.evaluation.crews.protocol import Crew
from robotwars_agents.evaluation.design import Design, store_design, stored_design
from robotwars_agents.evaluation.performance import Played, read_match
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.schedule import MATCHES_FOLDER, Fixture
from robotwars_agents.evaluation.scoring import Scoring
from robotwars_agents.evaluation.spreadsheet import Spreadsheet
from robotwars_agents.files.lock import holding
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import refuse_overwrite
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    RECORD_FILE,
    FileRecord,
)
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.tracing.spans import Tracing

UNFINISHED = "some matches are still to be played"

_MOST_PAIRS_AHEAD = 8  # Pairs begun past a verdict are paid for and never used.


class Runner:
    def __init__(
        self, design: Design, out: Path | None, arena: Arena, crew: Crew | None = None
    ) -> None:
        self.design, self._out, self._arena = design, out, arena
        self.crew = crew or LocalCrew(arena)
        self.game = load_game(design.game, design.settings)
        self._sheet: Spreadsheet | None = None
        self.earlier = self._scoring()  # what the folder already held

    @classmethod
    @contextmanager
    def open(
        cls,
        design: Design,
        out: Path | None,
        arena: Arena,
        crew: Crew,
        listed: Callable[[], ModelsFile],
    ) -> Iterator[Self]:
        """Holds the folder and readies the crew, unless nothing is left to play."""
        runner = cls(design, out, arena, crew)
        with ExitStack() as held:
            if out and out.exists():  # A new one is made only once the models are known good.
                held.enter_context(holding(out))
                runner._refuse_other_work(out)
                runner._start_sheet(out, held)
            if not runner.survey().complete:
                held.callback(crew.close)
                arena.listed = listed()
                design.models_file = arena.listed.location
                crew.admit(design, arena.listed, (runner.earlier.calls, runner.earlier.cost))
            if out and not runner._sheet:
                held.enter_context(holding(out))
                runner._start_sheet(out, held)
            if out:
                store_design(design, out)
            yield runner

    def survey(self) -> Scoring:
        """Scores the records that are there, playing nothing."""
        self.earlier = self._scoring()
        for fixtures in self._rounds(self.earlier):
            self.earlier.add([self.stored(fixture) for fixture in fixtures])
            if not self._has_matches():
                break
        return self.earlier

    def derive(self, folder: Path) -> None:
        """Writes the summary and the table of what is there so far into another folder."""
        self._sheet = Spreadsheet(folder, self.game.figures)
        self._sheet.publish(self.survey().report(UNFINISHED))

    async def play(self, tracing: Tracing, on_finish: Callable[[], None]) -> Report:
        if self.earlier.complete:
            return self._publish(self.earlier)
        at_once = self.crew.at_once
        tables = asyncio.Semaphore(at_once)

        async def settle(fixture: Fixture) -> Played | None:
            async with tables:
                return await self._settle(fixture, tracing, on_finish)

        if self._out:
            self._sheet = Spreadsheet(self._out, self.game.figures)
            self._sheet.withdraw()
        scoring, ahead = self._scoring(), deque[asyncio.Future[list[Played | None]]]()
        try:
            for fixtures in self._rounds(scoring):
                ahead.append(asyncio.gather(*map(settle, fixtures)))
                # Under a cap it starts slowly, or many matches could use it up and none finish.
                limits = self.design.limits
                is_capped = limits.max_cost is not None or limits.max_calls is not None
                so_far = 1 + scoring.finished // len(fixtures) if is_capped else inf
                if len(ahead) >= min(so_far, self._rounds_ahead(at_once, len(fixtures))):
                    self._score(scoring, await ahead.popleft())
            while ahead:
                self._score(scoring, await ahead.popleft())
        finally:  # If this is cancelled, the matches must not play on.
            for unfinished in ahead:
                unfinished.cancel()
            await asyncio.gather(*ahead, return_exceptions=True)
        return self._publish(scoring)

    def _rounds(self, scoring: Scoring) -> Iterator[list[Fixture]]:
        """Past a verdict, only those that were begun: their cost still has to be shown."""
        for fixtures in schedule.rounds(self.design):
            records = filter(None, map(self._file, fixtures))
            if scoring.judge.satisfied and not any(record.exists() for record in records):
                return
            yield fixtures

    def _has_matches(self) -> bool:
        return bool(self._out and (self._out / MATCHES_FOLDER).is_dir())

    def _rounds_ahead(self, at_once: int, round_size: int) -> int:
        if self.design.kind == "ab":
            return min(ceil(at_once / round_size), _MOST_PAIRS_AHEAD)
        return 1 + ceil(4 * at_once / round_size)  # Room to work round one long match.

    def _score(self, scoring: Scoring, matches: list[Played | None]) -> None:
        scoring.add(matches)
        if scoring.judge.satisfied:
            self._arena.halt.stop(Stop("the comparison had its verdict"))

    async def _settle(
        self, fixture: Fixture, tracing: Tracing, on_finish: Callable[[], None]
    ) -> Played | None:
        stored, record = self.stored(fixture), self._file(fixture)
        if self._arena.halt.reason or (stored and stored.finished):
            return stored
        played = await self.crew.play(fixture, record.folder if record else None, tracing)
        if (played := played or self.stored(fixture)) and played.finished:
            on_finish()
        return played

    def _file(self, fixture: Fixture) -> FileRecord | None:
        return FileRecord(self._out / MATCHES_FOLDER / fixture.key) if self._out else None

    def stored(self, fixture: Fixture) -> Played | None:
        record = self._file(fixture)
        try:
            return read_match(fixture, record) if record and record.exists() else None
        except BadRecord as error:
            raise BadRecord(f"{error}; delete that match's folder to play it again") from None

    def _scoring(self) -> Scoring:
        return Scoring(self.design, self.game, self._out, self._sheet)

    def _start_sheet(self, out: Path, held: ExitStack) -> None:
        self._sheet = Spreadsheet(out, self.game.figures)
        held.callback(self._sheet.discard)

    def _publish(self, scoring: Scoring) -> Report:
        report = scoring.report(str(self._arena.halt.reason))
        try:
            if self._sheet:
                self._sheet.publish(report)
        except Stop as stop:
            self._arena.warn(f"{stop}, and resume to write it")
        return report

    def _refuse_other_work(self, out: Path) -> None:
        refuse_overwrite(out, RECORD_FILE, "a match")
        if (earlier := stored_design(out)) and (earlier.kind == "ab") != (self.design.kind == "ab"):
            what = "a comparison" if earlier.kind == "ab" else "an evaluation"
            refuse_overwrite(out, EVALUATION_FILE, what)
