"""The files that are derived from an evaluation's records. Each run replaces them whole."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from robotwars_agents.errors import Warn
from robotwars_agents.evaluation.design import Design, stored_design
from robotwars_agents.evaluation.kinds import kind_of
from robotwars_agents.evaluation.performance import MatchSummary
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.scorecard import REASONS
from robotwars_agents.evaluation.scoring import UNFINISHED, score_stored
from robotwars_agents.files.lock import locked
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.match.record import EVALUATION_FILE, RECORD_FILE, refuse_overwrite, unwritable
from robotwars_agents.match.result import Standing

# The index saves the viewer from replaying every record: a line for each match, then the report.
_FILES = _TABLE, _SUMMARY, _INDEX = "results.csv", "summary.json", ".index.jsonl"
_MATCH = ("round", "match", "seed", "status", "ending", "turns", "counted")
_PLAYER = ("player", "seat", "role", "won", "turns_survived")


class ResultFiles:
    """Writes them under temporary names as matches are scored, until they are published."""

    def __init__(self, folder: Path, figures: Sequence[Figure]) -> None:
        self._folder = folder
        self._figures = [figure for figure in figures if figure is not INVALID]
        self._failure: OSError | None = None
        self._begin()

    def restart(self) -> None:
        """Also removes the last run's files, which after a crash would pass for this run's."""
        for name in _FILES:
            (self._folder / name).unlink(missing_ok=True)
        self._begin()

    def add(self, match: MatchSummary, counted: bool) -> None:
        scheduled, result = match.scheduled, match.result
        rows = [
            [
                *(scheduled.round, match.folder, scheduled.seed, result.status, result.ending),
                *(result.turns, int(counted), player.name, player.seat),
                *("entrant" if player.scored else "opponent", int(player.won)),
                *(player.turns_survived, *vars(player.standing).values()),
                *(int(player.counts.get(reason, 0)) for reason in REASONS),
                *(figure.of(player.counts) for figure in self._figures),
            ]
            for player in match.players
        ]
        self._append(rows, _index_line(match, counted))

    def publish(self, report: Report, warn: Warn) -> None:
        """Gives the files their real names."""
        self._append([], asdict(report))
        try:
            if self._failure:
                raise self._failure
            self._part(_SUMMARY).write_text(json.dumps(asdict(report), indent=2) + "\n")
            for name in _FILES:
                self._part(name).replace(self._folder / name)
        except OSError as error:
            warn(f"{unwritable(self._folder / _TABLE, error)}, and resume to write it")

    def close(self) -> None:
        """Removes whatever was not published."""
        for name in _FILES:
            with suppress(OSError):
                self._part(name).unlink()

    def _begin(self) -> None:
        self.close()
        standing = [field.name for field in fields(Standing)]
        self._append([[*_MATCH, *_PLAYER, *standing, *REASONS, *(f.name for f in self._figures)]])

    def _part(self, name: str) -> Path:
        return self._folder / f"{name}.part"

    def _append(self, rows: Iterable[Sequence[object]], *lines: object) -> None:
        try:
            # The byte order mark is how Excel knows UTF-8.
            with self._part(_TABLE).open("a", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
                writer.writerows([map(_inert, row) for row in rows])
            with self._part(_INDEX).open("a") as file:
                file.writelines(f"{json.dumps(line)}\n" for line in lines)
        except OSError as error:  # Raised later: matches that are under way must not be cut short.
            self._failure = error


@contextmanager
def opened_folder(design: Design, out: Path) -> Iterator[ResultFiles]:
    """Locks an evaluation's folder, unless it holds another kind of run."""
    with locked(out):
        refuse_overwrite(out / RECORD_FILE, "a match")
        if (earlier := stored_design(out)) and kind_of(earlier).noun != kind_of(design).noun:
            refuse_overwrite(out / EVALUATION_FILE, kind_of(earlier).noun)
        with closing(ResultFiles(out, design.load_game().figures)) as files:
            yield files


def load_scores(design: Design, folder: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A folder's report and a few facts on each match, as JSON: from its index, or its records."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        *matches, report = map(json.loads, (folder / _INDEX).read_bytes().splitlines())
        is_whole = len(matches) == report["matches"] + report["unscored"]
        if is_whole and report == json.loads((folder / _SUMMARY).read_bytes()):
            return report, matches
    matches = []
    scoring = score_stored(design, folder, lambda *match: matches.append(_index_line(*match)))
    return asdict(scoring.report(UNFINISHED)), matches


def _index_line(match: MatchSummary, counted: bool) -> dict[str, Any]:
    return {
        "key": match.scheduled.key,
        "round": match.scheduled.round,
        "turns": match.result.turns,
        "ending": match.result.ending or "unfinished",
        "counted": counted,
        "invalid": sum(player.standing.invalid for player in match.players),
        "players": [
            [player.name, player.standing.score, player.scored] for player in match.players
        ],
    }


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@\uff1d\uff0b"))
    return f"'{cell}" if starts_formula else cell
