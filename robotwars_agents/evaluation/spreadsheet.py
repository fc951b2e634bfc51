"""`results.csv` and `summary.json`. Both are derived, and replaced whole at the end of each run."""

import csv
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.scorecard import REASONS
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.match.record import unwritable
from robotwars_agents.match.result import Standing

TABLE_FILE, SUMMARY_FILE = "results.csv", "summary.json"

_MATCH = ("round", "match", "seed", "status", "ending", "turns", "counted")
_PLAYER = ("player", "seat", "role", "won", "turns_survived")


class Spreadsheet:
    def __init__(self, folder: Path, figures: Sequence[Figure]) -> None:
        self._folder = folder
        self._figures = [figure for figure in figures if figure is not INVALID]
        self._part = folder / f"{TABLE_FILE}.part"
        self._failure: OSError | None = None
        standing = [field.name for field in fields(Standing)]
        header = [*_MATCH, *_PLAYER, *standing, *REASONS, *(f.name for f in self._figures)]
        self._write("w", [header])

    def add(self, match: Played, *, counted: bool) -> None:
        fixture, result = match.fixture, match.result
        facts = (
            fixture.round,
            match.folder,
            fixture.seed,
            result.status,
            result.ending,
            result.turns,
        )
        rows = [
            [
                *(*facts, int(counted), player.name, player.seat),
                *("entrant" if player.scored else "opponent", int(player.won)),
                *(player.turns_survived, *asdict(player.standing).values()),
                *(int(player.counts.get(reason, 0)) for reason in REASONS),
                *(figure.of(player.counts) for figure in self._figures),
            ]
            for player in match.players
        ]
        self._write("a", rows)

    def publish(self, report: Report) -> None:
        summary = self._folder / f"{SUMMARY_FILE}.part"
        try:
            if self._failure:
                raise self._failure
            summary.write_text(json.dumps(asdict(report), indent=2) + "\n")
            for part in summary, self._part:
                part.replace(part.with_suffix(""))
        except OSError as error:
            raise unwritable(self._part.with_suffix(""), error) from None

    def withdraw(self) -> None:
        """Removes the last run's files, which a crash would leave to be taken for this run's."""
        for name in TABLE_FILE, SUMMARY_FILE:
            (self._folder / name).unlink(missing_ok=True)

    def discard(self) -> None:
        with suppress(OSError):
            self._part.unlink(missing_ok=True)

    def _write(self, mode: str, rows: Sequence[Sequence[object]]) -> None:
        try:
            # The byte order mark is how Excel knows UTF-8.
            with self._part.open(mode, encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
                writer.writerows([map(_inert, row) for row in rows])
        except OSError as error:  # Raised later: matches that are under way must not be cut short.
            self._failure = error


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@\uff1d\uff0b"))
    return f"'{cell}" if starts_formula else cell
